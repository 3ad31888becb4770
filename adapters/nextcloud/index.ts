import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, id, secret } from "../../src/contracts/settings.ts";

export const nextcloud = defineAdapter({
  type: "nextcloud",
  guide: {
    title: "Nextcloud Talk",
    help: "Make an account for paw alone, and an app password under its Settings > Security.",
    questions: {
      url: { label: "Server", example: "https://cloud.example.org" },
      username: { label: "User name" },
      password: { label: "App password" },
    },
  },
  settings: { url: httpUrl, username: id, password: secret },
  probe: async (account, context) => (await import("./probe.ts")).probe(account, context),
  load: async (account, context) => (await import("./adapter.ts")).createAdapter(account, context),
});
