import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, secret } from "../../src/contracts/settings.ts";

/** Such an address is often its own password. It is kept as written, since a trailing slash can matter. */
const secretUrl = secret.refine(
  (address) => httpUrl.safeParse(address.reveal()).success,
  "must be a full address that starts with https:// or http://",
);

export const webhook = defineAdapter({
  type: "webhook",
  servesHooks: true,
  guide: {
    title: "A webhook for scripts",
    help: "Callers post to paw's /hooks/webhook with a bearer token that you make up, as with: openssl rand -hex 24",
    questions: { token: { label: "Token" } },
    ownerless: true,
  },
  settings: { token: secret, reply_url: secretUrl.optional() },
  // The token is the gate.
  defaults: { access: "open" },
  load: async ({ token, reply_url }, context) =>
    (await import("./adapter.ts")).createWebhook(token, reply_url, context),
});
