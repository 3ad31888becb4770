import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, secret } from "../../src/contracts/settings.ts";

export const mattermost = defineAdapter({
  type: "mattermost",
  guide: {
    title: "Mattermost",
    help: "Under Integrations > Bot Accounts add a bot, copy its token, and invite it to the team.",
    questions: { url: { label: "Server", example: "https://chat.example.org" }, token: { label: "Bot token" } },
  },
  settings: { url: httpUrl, token: secret },
  probe: async ({ url, token }, context) => (await import("./probe.ts")).probe(url, token, context),
  load: async ({ url, token }, context) => (await import("./adapter.ts")).createAdapter(url, token, context),
});
