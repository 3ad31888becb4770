import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, secret } from "../../src/contracts/settings.ts";

export const slack = defineAdapter({
  type: "slack",
  guide: {
    title: "Slack",
    help: "At https://api.slack.com/apps make an app from the manifest in docs/channels/slack.md, and install it.",
    questions: { bot_token: { label: "Bot token (xoxb-…)" }, app_token: { label: "App-level token (xapp-…)" } },
  },
  settings: { bot_token: secret, app_token: secret, api_url: httpUrl.default("https://slack.com/api") },
  probe: async (settings, context) => (await import("./probe.ts")).probe(settings, context),
  load: async (settings, context) => (await import("./adapter.ts")).createAdapter(settings, context),
});
