import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, id, secret } from "../../src/contracts/settings.ts";

export const whatsapp = defineAdapter({
  type: "whatsapp",
  servesHooks: true,
  settings: {
    token: secret,
    phone_number_id: id.refine(
      (value) => /^\w+$/.test(value),
      'must be the "Phone number ID" under WhatsApp > API Setup, not the phone number',
    ),
    app_secret: secret,
    verify_token: secret,
    api_url: httpUrl.default("https://graph.facebook.com"),
  },
  probe: async (account, context) => (await import("./probe.ts")).probe(account, context),
  load: async (account, context) => (await import("./adapter.ts")).createAdapter(account, context),
});
