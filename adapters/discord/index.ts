import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, secret } from "../../src/contracts/settings.ts";

export const discord = defineAdapter({
  type: "discord",
  guide: {
    title: "Discord",
    help: "At https://discord.com/developers/applications make an application. Under Bot, switch on Message Content Intent and choose Reset Token. Then add the bot to a server of yours.",
    questions: { token: { label: "Bot token", variable: "DISCORD_BOT_TOKEN" } },
  },
  settings: { token: secret, api_url: httpUrl.default("https://discord.com/api") },
  detect: { variable: "DISCORD_BOT_TOKEN", key: "token" },
  probe: async ({ token, api_url }, context) => (await import("./probe.ts")).probe(token, api_url, context),
  load: async ({ token, api_url }, context) => (await import("./adapter.ts")).createAdapter(token, api_url, context),
});
