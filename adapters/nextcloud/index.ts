import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, id, secret } from "../../src/contracts/settings.ts";

export const nextcloud = defineAdapter({
  type: "nextcloud",
  settings: { url: httpUrl, username: id, password: secret },
  probe: async (account, context) => (await import("./probe.ts")).probe(account, context),
  load: async (account, context) => (await import("./adapter.ts")).createAdapter(account, context),
});
