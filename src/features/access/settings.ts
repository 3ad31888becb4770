import * as z from "zod";
import type { Configured } from "../../contracts/config.ts";
import { id, oneOf, text } from "../../contracts/settings.ts";

export const USER_FORM = /^[\w-]+:\S.{0,300}$/;

export const channelOf = (user: string): string => user.slice(0, user.indexOf(":"));

export const settings = {
  root: {
    owners: z
      .array(
        id
          .transform((owner) => owner.replace(/\s*:\s*/, ":"))
          .pipe(text.regex(USER_FORM, 'must be CHANNEL:USER, such as "telegram:1001"')),
      )
      .default([]),
  },
  channel: {
    access: oneOf(["pairing", "allowlist", "open"]).default("pairing"),
    allow: z.array(id).default([]),
    allow_chats: z.array(id).default([]),
  },
};

export type AccessConfig = Configured<typeof settings>;
