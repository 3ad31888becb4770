import { createHash } from "node:crypto";
import { InputFile } from "grammy/web";
import type { Adapter, AdapterContext, Delivery } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import type { Address, Attachment } from "../../src/contracts/message.ts";
import { type Client, isBadRequest, type Payload, Refusal } from "./client.ts";
import { type Part, type TextPart, withoutMarkup } from "./render.ts";

type Target = Pick<Payload<"sendMessage">, "chat_id" | "message_thread_id" | "reply_parameters">;
type Text = Pick<Payload<"sendMessage">, "text" | "parse_mode">;
type Outbound = Required<Pick<Adapter<Part>, "send" | "edit" | "preview" | "typing">>;

const MAX_PHOTO_BYTES = 10 * 1024 * 1024;
const MAX_FILE_BYTES = 50 * 1024 * 1024;
const BUTTONS_IN_A_ROW = 3;

export function outbound(client: Client, files: AdapterContext["files"]): Outbound {
  let serverHasDrafts = true;

  /** The reference holds the chat, because a group's messages stay behind when it becomes a supergroup. */
  async function sendTo(target: Target, part: Part, signal: AbortSignal): Promise<string> {
    const sent = await ("file" in part
      ? upload(target, part.file, signal)
      : formatted(part, (text) => client.call("sendMessage", { ...target, ...text, ...trimmings(part) }, signal)));
    return `${target.chat_id}:${sent.message_id}`;
  }

  async function upload(target: Target, file: Attachment, signal: AbortSignal): Promise<{ message_id: number }> {
    const bytes = await files.read(file.ref);
    if (!bytes) throw new SendError("rejected", `${file.name} is no longer stored`);
    if (bytes.length > MAX_FILE_BYTES) throw new SendError("rejected", `${file.name} is over Telegram's 50 MB limit`);
    // grammY writes the name into a header without quotes.
    const input = (): InputFile => new InputFile(bytes, file.name.replace(/[^\p{L}\p{M}\p{N}.-]/gu, "_"));
    try {
      if (/^image\/(jpeg|png|webp)$/.test(file.mime) && bytes.length <= MAX_PHOTO_BYTES) {
        return await client.call("sendPhoto", { ...target, photo: input() }, signal);
      }
      if (file.mime === "audio/ogg") {
        const duration = file.seconds && Math.ceil(file.seconds);
        return await client.call("sendVoice", { ...target, voice: input(), duration }, signal);
      }
    } catch (error) {
      // A picture of odd proportions, or a user who takes no voice messages.
      if (!isBadRequest(error)) throw error;
    }
    return client.call("sendDocument", { ...target, document: input() }, signal);
  }

  return {
    async send(delivery, signal) {
      try {
        return await sendTo({ ...placeOf(delivery.to), ...replying(delivery) }, delivery.part, signal);
      } catch (error) {
        if (!isBadRequest(error) || !error.movedTo) throw error;
        return sendTo({ chat_id: error.movedTo }, delivery.part, signal);
      }
    },

    async edit(ref, { part }, signal) {
      if ("file" in part) throw new SendError("rejected", "a text cannot be edited into a file");
      const [chat = "", id] = ref.split(":");
      const message = { chat_id: chatId(chat), message_id: Number(id), ...trimmings(part) };
      try {
        await formatted(part, (text) => client.call("editMessageText", { ...message, ...text }, signal));
      } catch (error) {
        if (!isBadRequest(error, /not modified/i)) throw error;
      }
    },

    async preview({ id, to, part }, signal) {
      const chat_id = Number(to.chat);
      // Only private chats have drafts, and only their ids are positive.
      if (!serverHasDrafts || !(chat_id > 0) || "file" in part) return false;
      const draft = { ...placeOf(to), chat_id, draft_id: draftId(id) };
      try {
        return await formatted(part, (text) => client.call("sendMessageDraft", { ...draft, ...text }, signal));
      } catch (error) {
        if (error instanceof Refusal && error.status === 404) serverHasDrafts = false;
        if (!serverHasDrafts || isBadRequest(error)) return false;
        throw error;
      }
    },

    async typing(to, signal) {
      await client.call("sendChatAction", { ...placeOf(to), action: "typing" }, signal);
    },
  };
}

/** Sends a part as HTML, and once more as plain text if Telegram objects to the markup. */
async function formatted<T>({ html }: TextPart, send: (text: Text) => Promise<T>): Promise<T> {
  try {
    return await send({ text: html, parse_mode: "HTML" });
  } catch (error) {
    if (!isBadRequest(error, /entit|parse|url/i)) throw error;
    return send({ text: withoutMarkup(html) });
  }
}

function trimmings({
  choices = [],
}: TextPart): Pick<Payload<"editMessageText">, "link_preview_options" | "reply_markup"> {
  const buttons = choices.map(({ label, value }) => ({ text: label, callback_data: value }));
  const rows = buttons.length <= BUTTONS_IN_A_ROW ? [buttons] : buttons.map((button) => [button]);
  return {
    // For a preview Telegram fetches the address unasked, with whatever a misled model wrote into it.
    link_preview_options: { is_disabled: true },
    reply_markup: buttons.length > 0 ? { inline_keyboard: rows } : undefined,
  };
}

/** A chat is a number, or a public channel's `@name`. */
const chatId = (chat: string): number | string => (/^-?\d+$/.test(chat) ? Number(chat) : chat);

const placeOf = ({ chat, thread }: Address): Target => ({
  chat_id: chatId(chat),
  message_thread_id: thread === undefined ? undefined : Number(thread),
});

/** The answer is still due when the question has been deleted. */
const replying = ({ replyTo }: Delivery<Part>): Partial<Target> =>
  replyTo ? { reply_parameters: { message_id: Number(replyTo), allow_sending_without_reply: true } } : {};

/** Any number but zero, and the same for each draft of one answer. */
const draftId = (id: string): number => createHash("sha256").update(id).digest().readUIntBE(0, 3) + 1;
