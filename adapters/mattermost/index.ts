import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, secret } from "../../src/contracts/settings.ts";

export const mattermost = defineAdapter({
  type: "mattermost",
  settings: { url: httpUrl, token: secret },
  probe: async ({ url, token }, context) => (await import("./probe.ts")).probe(url, token, context),
  load: async ({ url, token }, context) => (await import("./adapter.ts")).createAdapter(url, token, context),
});
