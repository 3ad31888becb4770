// Secrets that were typed into an address.
import { unescape as percentDecode } from "node:querystring";
import { MASK, SECRET_NAME } from "../src/kit/secret.ts";

/** A whole value, or a flag's. Links in prose are left alone: `?keywords=` there would have a plain word redacted. */
const ADDRESS = /^(?:-[\w-]+=)?\w+:\/\/\S+$/;
const USER = /^((?:-[\w-]+=)?(\w+):\/\/)([^/:@]*)(?::([^/]*))?@/;
const PARAMETER = /([?&]([^=&#]+)=)([^&#]+)/g;

const looksRandom = (value: string): boolean =>
  (value.match(/[a-z\d]{16,}/gi) ?? []).some((run) => /\d/.test(run) && /\D/.test(run));

/** The text, with what `change` makes of each secret in it. */
function replaceSecrets(text: string, change: (secret: string) => string): string {
  const withUser = text.replace(USER, (_, start: string, scheme: string, user: string, password = "") => {
    // On the web, a user with no password is a token. A database's is only a name.
    const isToken = user !== "" && /^(http|ws)s?$/i.test(scheme) && (!password || looksRandom(user));
    return `${start}${isToken ? change(user) : user}${password && `:${change(password)}`}@`;
  });
  if (!ADDRESS.test(text)) return withUser;
  return withUser.replace(PARAMETER, (whole, start: string, name: string, value: string) =>
    SECRET_NAME.test(name) || /^sig(nature)?$/i.test(name) || looksRandom(value) ? start + change(value) : whole,
  );
}

/** Each as it is written, and decoded. */
export function secretsInAddress(text: string): string[] {
  const found: string[] = [];
  replaceSecrets(text, (secret) => {
    found.push(secret, percentDecode(secret));
    return secret;
  });
  return found;
}

/** By their place, so also those that are too short for the redactor. */
export const maskAddress = (text: string): string => replaceSecrets(text, () => MASK);
