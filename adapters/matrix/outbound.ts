import * as z from "zod";
import type { Adapter, Delivery } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { uploadAhead } from "../../src/contracts/json-api.ts";
import type { Attachment } from "../../src/contracts/message.ts";
import { clip } from "../../src/kit/text.ts";
import { oneAtATime, SECOND } from "../../src/kit/time.ts";
import type { Account } from "./account.ts";
import { AUTOMATED } from "./events.ts";
import { path } from "./homeserver.ts";
import { upload } from "./media.ts";
import type { Part, TextPart } from "./render.ts";

type Outbound = Required<Pick<Adapter<Part>, "send" | "edit" | "typing" | "directChat">>;

export const TYPING_MS = 4 * SECOND;
/** An edit holds its text twice, the second time for clients that cannot show edits. */
const EDIT_FALLBACK_LENGTH = 500;
/** Without this, `@room` or a name in the model's text would ping people. */
const NO_PINGS = { "m.mentions": {} };
const ENCRYPTED = { type: "m.room.encryption", state_key: "", content: { algorithm: "m.megolm.v1.aes-sha2" } };

/** The server answers a repeated `txnId` with the first event's id, and adds nothing to the room. */
export async function sendEvent(
  { server, rooms, encryption }: Account,
  id: string,
  txnId: string,
  content: object,
  signal: AbortSignal,
  { clear = false } = {},
): Promise<string> {
  const room = await rooms.get(id, signal);
  const message = { ...content, ...NO_PINGS };
  const sealed = room.encryption && !clear ? await encryption.encrypt(room, message, signal) : undefined;
  const to = path`/rooms/${id}/send/${sealed ? "m.room.encrypted" : "m.room.message"}/${txnId}`;
  return (await server.put(z.object({ event_id: z.string() }), to, sealed ?? message, signal)).event_id;
}

export function outbound(account: Account): Outbound {
  const { context, server, rooms } = account;
  const inOrder = oneAtATime();

  async function fileContent(file: Attachment, chat: string, signal: AbortSignal): Promise<object> {
    const encrypt = (await rooms.get(chat, signal)).encryption !== undefined;
    const content = await uploadAhead(context.files, file, (bytes) => upload(server, file, bytes, encrypt, signal));
    return { ...content, [AUTOMATED]: true };
  }

  /** A room that they have joined comes before one that they may never look into. */
  async function directRoom(user: string, signal: AbortSignal): Promise<string> {
    const { joined_rooms } = await server.get(JoinedRooms, "/joined_rooms", {}, signal);
    let invitedTo: string | undefined;
    for (const id of joined_rooms) {
      const { direct, members } = await rooms.get(id, signal);
      const member = direct ? members.get(user) : undefined;
      if (member?.joined) return id;
      if (member) invitedTo ??= id;
    }
    if (invitedTo) return invitedTo;
    const { device_id } = await server.identity(signal);
    const initial_state = device_id && !account.encryption.unusable ? [ENCRYPTED] : [];
    const request = { preset: "trusted_private_chat", is_direct: true, invite: [user], initial_state };
    return (await server.post(z.object({ room_id: z.string() }), "/createRoom", request, signal)).room_id;
  }

  return {
    async send(delivery, signal) {
      const { id, to, part } = delivery;
      const content = "file" in part ? await fileContent(part.file, to.chat, signal) : notice(part);
      return sendEvent(account, to.chat, id, { ...content, "m.relates_to": relationOf(delivery) }, signal);
    },

    async edit(ref, { id, to, part }, signal) {
      if ("file" in part) throw new SendError("rejected", "a text cannot be edited into a file");
      const content = {
        msgtype: "m.notice",
        body: `* ${clip(part.body, EDIT_FALLBACK_LENGTH)}`,
        "m.new_content": { ...notice(part), ...NO_PINGS },
        "m.relates_to": { rel_type: "m.replace", event_id: ref },
      };
      await sendEvent(account, to.chat, id, content, signal);
    },

    async typing({ chat }, signal) {
      const { user_id } = await server.identity(signal);
      const body = { typing: true, timeout: TYPING_MS + SECOND };
      await server.put(z.unknown(), path`/rooms/${chat}/typing/${user_id}`, body, signal);
    },

    // One at a time, or two messages for one person would each make a room.
    directChat: (user, signal) => inOrder(() => directRoom(user, signal)),
  };
}

const JoinedRooms = z.object({ joined_rooms: z.array(z.string()) });

/** Bots send notices and never answer them, which keeps them from answering each other. */
const notice = ({ body, html }: TextPart): object => ({
  msgtype: "m.notice",
  body,
  format: "org.matrix.custom.html",
  formatted_body: html,
});

function relationOf({ to: { thread }, replyTo }: Delivery<Part>): object | undefined {
  const reply = { "m.in_reply_to": { event_id: replyTo ?? thread } };
  if (thread) return { rel_type: "m.thread", event_id: thread, is_falling_back: !replyTo, ...reply };
  return replyTo ? reply : undefined;
}
