import { defineAdapter } from "../../src/contracts/adapter.ts";
import { settings } from "./settings.ts";

export const email = defineAdapter({
  type: "email",
  guide: {
    title: "Email",
    help: "Make a mailbox for paw alone, and an app password. Send it a mail, and find Authentication-Results among that mail's headers.",
    questions: {
      address: { label: "Its address", example: "paw@example.org" },
      password: { label: "App password" },
      imap: { label: "IMAP server", example: "imap.example.org" },
      smtp: { label: "SMTP server", example: "smtp.example.org:587" },
      trusted_server: { label: "First word of Authentication-Results", example: "mx.google.com", needed: true },
    },
  },
  settings,
  userId: (written) => (/^[^@:]+@/.test(written) ? written.toLowerCase() : written),
  probe: async (values, context) => (await import("./probe.ts")).probe(values, context),
  load: async (values, context) => (await import("./adapter.ts")).createAdapter(values, context),
});
