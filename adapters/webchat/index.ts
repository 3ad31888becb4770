import * as z from "zod";
import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl } from "../../src/contracts/settings.ts";

/** As browsers send it: in lower case, without a default port or a trailing slash. */
const origin = httpUrl
  .refine(
    (value) => /^[^/]*\/\/[^/?#*@]+$/.test(value),
    'must be one site, such as "https://example.com", with no path and no wildcard',
  )
  .transform((value) => new URL(value).origin);

export const webchat = defineAdapter({
  type: "webchat",
  textOnly: true,
  servesHooks: true,
  guide: {
    title: "A chat bubble on your site",
    help: "Your pages load paw's /widget.js, and visitors are guests: docs/channels/webchat.md has the script tag.",
    questions: { origins: { label: "Sites that may show it", example: "https://example.org" } },
    ownerless: true,
  },
  settings: { origins: z.array(origin).default([]) },
  defaults: { access: "open" },
  load: async ({ origins }, context) => (await import("./adapter.ts")).createWebchat(origins, context),
});
