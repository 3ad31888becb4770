// A conversation is a sender and the Message-ID of a thread's first mail. Nothing about threads is stored.
import { domainOf } from "../../src/contracts/mail/account.ts";
import { messageIds } from "../../src/contracts/mail/compose.ts";
import type { Mail } from "../../src/contracts/mail/read.ts";

const OWN_ID = /^paw\.[a-z\d]+(?:\.([\w-]+))?@/i;
/** A longer one would not fit into an id of paw's. */
const MAX_CARRIED_LENGTH = 120;

/** It carries its thread, for the clients that send In-Reply-To and no References. */
export function ownId(address: string, delivery: string, thread: string | undefined): string {
  if (thread && thread.length > MAX_CARRIED_LENGTH) return `${delivery}@${domainOf(address)}`;
  return `paw.${delivery}${thread ? `.${Buffer.from(thread).toString("base64url")}` : ""}@${domainOf(address)}`;
}

export const answersPaw = ({ follows }: Mail): boolean => OWN_ID.test(follows.at(-1) ?? "");

/** `undefined` for an answer to a mail that paw began, which belongs to the sender's chat itself. */
export function threadOf({ id, follows }: Mail, key: string): string | undefined {
  const own = follows.map((each) => OWN_ID.exec(each)).findLast(Boolean);
  if (!own) return follows[0] ?? id ?? key;
  return own[1] && (messageIds(`<${Buffer.from(own[1], "base64url")}>`)[0] ?? key);
}
