import * as z from "zod";
import type { Configured } from "../../contracts/config.ts";
import { httpUrl, oneOf, secret, table, text } from "../../contracts/settings.ts";
import { isAddressRange } from "../../kit/address-range.ts";
import { parseSite } from "../../kit/site.ts";

const privateEntry = text.refine(
  (entry) => isAddressRange(entry) || parseSite(entry),
  'must be HOST, HOST:PORT or a range, such as "127.0.0.1:5678" or "192.168.1.0/24"',
);

const domain = text.transform((entry, context) => {
  const site = parseSite(entry.replace(/^\*?\./, ""));
  if (site && site.port === undefined) return site.host;
  context.addIssue('must be a domain alone, such as "example.org". It covers its subdomains');
  return z.NEVER;
});

export const settings = {
  network: {
    allow_private: z.array(privateEntry).default([]),
    allow_domains: z.array(domain).default([]),
    deny_domains: z.array(domain).default([]),
  },
  root: {
    search: table({
      engine: oneOf(["duckduckgo", "searxng", "brave"]).default("duckduckgo"),
      url: httpUrl.optional(),
      api_key: secret.optional(),
    }),
  },
};

export type NetworkRules = Configured<typeof settings>["network"];
export type SearchSettings = Configured<typeof settings>["search"];
