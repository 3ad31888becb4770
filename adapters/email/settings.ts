import { accountSettings, line } from "../../src/contracts/mail/account.ts";
import { text, type Values } from "../../src/contracts/settings.ts";

export const settings = {
  ...accountSettings,
  folder: line(300).default("INBOX"),
  trusted_server: text
    .regex(/^[\w.-]+$/, 'must be the first word of an Authentication-Results header, such as "mx.google.com"')
    .optional(),
};

export type Settings = Values<typeof settings>;
