import * as z from "zod";
import { OWN_CONVERSATION } from "../../contracts/errand.ts";
import { HttpError } from "../../contracts/errors.ts";
import { type Address, parseAddress } from "../../contracts/message.ts";
import { suggestion } from "../../contracts/settings.ts";
import { oneLine } from "../../kit/text.ts";
import type { Place } from "./types.ts";

const MAX_ID_LENGTH = 1000;

/** A chat's id or an errand's. */
export const conversationName = z
  .string()
  .max(MAX_ID_LENGTH)
  .regex(/^\P{Cc}+$/u, "must be a conversation's id");

export function addressIn(id: string): Address {
  const address = id.length <= MAX_ID_LENGTH ? parseAddress(id) : undefined;
  if (address) return address;
  throw new HttpError(400, "Name the chat as CHANNEL:CHAT, such as telegram:1001, or a thread as CHANNEL:CHAT/THREAD.");
}

export const isErrand = (conversation: string): boolean => conversation.startsWith(OWN_CONVERSATION);

export function requireChannel({ config: { channels } }: Place, name: string): void {
  if (Object.hasOwn(channels, name)) return;
  throw new HttpError(
    404,
    `There is no channel named ${oneLine(name, 100)}. ${suggestion(name, Object.keys(channels))}`,
  );
}
