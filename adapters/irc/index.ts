import { defineAdapter } from "../../src/contracts/adapter.ts";
import { settings } from "./settings.ts";

export const irc = defineAdapter({
  type: "irc",
  textOnly: true,
  guide: {
    title: "IRC",
    help: "Register an account for the bot, and one for yourself, usually with NickServ.",
    questions: {
      host: { label: "Server", example: "irc.libera.chat" },
      nick: { label: "Nick" },
      password: { label: "Account password" },
      join: { label: "Channels to join", example: "#my-room" },
    },
  },
  settings,
  probe: async (values, context) => (await import("./probe.ts")).probe(values, context),
  load: async (values, context) => (await import("./adapter.ts")).createAdapter(values, context),
});
