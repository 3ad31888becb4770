import { defineAdapter } from "../../src/contracts/adapter.ts";
import { settings } from "./settings.ts";

export const twitch = defineAdapter({
  type: "twitch",
  textOnly: true,
  guide: {
    title: "Twitch",
    help: "Make an account for the bot, and get its user token with the scopes chat:read and chat:edit. Such a token expires: docs/channels/twitch.md shows how paw can renew it.",
    questions: {
      username: { label: "Login name of the bot" },
      token: { label: "User token" },
      join: { label: "Channels to join", example: "my_channel" },
    },
  },
  settings,
  probe: async (values, context) => (await import("./probe.ts")).probe(values, context),
  load: async (values, context) => (await import("./adapter.ts")).createAdapter(values, context),
});
