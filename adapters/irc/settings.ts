import * as z from "zod";
import { integer, secret, text, type Values } from "../../src/contracts/settings.ts";
import { Secret } from "../../src/kit/secret.ts";

/** A key is held apart, so that it is redacted and the channel's name is not. */
const room = text
  .regex(/^[#&][^\s,\p{Cc}]{0,63}( [^\s,\p{Cc}]+)?$/u, 'must be a channel, such as "#room" or "#room key"')
  .transform((entry) => {
    const [name = entry, key] = entry.split(" ");
    return key ? { name, key: new Secret(key) } : name;
  });

export const settings = {
  host: text.regex(/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i, 'must be a bare name, such as "irc.libera.chat"'),
  port: integer(1, 65_535).optional(),
  tls: z.boolean().default(true),
  nick: text.regex(
    /^[a-z[-`{-}][\w[-`{-}-]{0,29}$/i,
    "must start with a letter, and hold up to 30 letters, digits or _-[]{}|",
  ),
  join: z.array(room).default([]),
  password: secret.optional(),
  account: text.regex(/^[^\s\p{Cc}]+$/u, "must be one word").optional(),
  server_password: secret.optional(),
};

export type Settings = Values<typeof settings>;
