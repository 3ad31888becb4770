import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, id, secret } from "../../src/contracts/settings.ts";

export const whatsapp = defineAdapter({
  type: "whatsapp",
  servesHooks: true,
  guide: {
    title: "WhatsApp",
    help: "Add WhatsApp to a business app at https://developers.facebook.com/apps. Meta must reach paw's /hooks/whatsapp over public HTTPS: see docs/channels/whatsapp.md.",
    questions: {
      token: { label: "Access token" },
      phone_number_id: { label: "Phone number ID" },
      app_secret: { label: "App secret" },
      verify_token: { label: "Verify token, which you make up and give to Meta too" },
    },
  },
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
