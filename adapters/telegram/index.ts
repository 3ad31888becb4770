import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, secret } from "../../src/contracts/settings.ts";

export const telegram = defineAdapter({
  type: "telegram",
  guide: {
    title: "Telegram",
    help: "Send /newbot to @BotFather in Telegram. It answers with a token.",
    questions: { token: { label: "Bot token", variable: "TELEGRAM_BOT_TOKEN" } },
  },
  settings: { token: secret, api_url: httpUrl.default("https://api.telegram.org") },
  detect: { variable: "TELEGRAM_BOT_TOKEN", key: "token" },
  probe: async ({ token, api_url }, context) => (await import("./probe.ts")).probe(token, api_url, context),
  load: async ({ token, api_url }, context) => (await import("./adapter.ts")).createAdapter(token, api_url, context),
});
