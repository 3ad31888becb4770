import type { Adapter, AdapterContext } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { uploadAhead } from "../../src/contracts/json-api.ts";
import type { Attachment } from "../../src/contracts/message.ts";
import { oneLine } from "../../src/kit/text.ts";
import { SECOND, sleep } from "../../src/kit/time.ts";
import type { Graph } from "./graph.ts";
import type { Health } from "./health.ts";
import type { Memory } from "./memory.ts";
import type { Part, TextPart } from "./render.ts";

type Outbound = Required<Pick<Adapter<Part>, "send" | "find" | "typing">>;

const MAX_BUTTONS = 3;
const MAX_BUTTON_LENGTH = 20;
const MAX_ROW_LENGTH = 24;
const STATUS_WAIT_MS = 2 * SECOND;
const MEDIA = [
  { type: "image", mimes: /^image\/(jpeg|png)$/, megabytes: 5 },
  { type: "audio", mimes: /^audio\/(aac|amr|mpeg|mp4|ogg)$/, megabytes: 16 },
  { type: "video", mimes: /^video\/(mp4|3gpp)$/, megabytes: 16 },
];
const DOCUMENT = { type: "document", megabytes: 100 };

export function outbound(graph: Graph, files: AdapterContext["files"], memory: Memory, health: Health): Outbound {
  const mediaContent = (file: Attachment, signal: AbortSignal): Promise<object> =>
    uploadAhead(files, file, async (bytes) => {
      const { type, megabytes } = MEDIA.find(({ mimes }) => mimes.test(file.mime)) ?? DOCUMENT;
      if (bytes.length > megabytes * 1024 * 1024) {
        throw new SendError("rejected", `${file.name} is over WhatsApp's ${megabytes} MB limit for ${type} files`);
      }
      // Plain text is the only kind of text that WhatsApp takes.
      const mime = /^text\/|[/+](json|xml|yaml)$/.test(file.mime) ? "text/plain" : file.mime;
      const id = await graph.upload({ name: file.name, mime, bytes }, signal);
      return { type, [type]: type === "document" ? { id, filename: file.name } : { id, voice: file.voice } };
    });

  return {
    async send({ id: delivery, to: { chat }, replyTo, part }, signal) {
      try {
        const content = "file" in part ? await mediaContent(part.file, signal) : textContent(part);
        const context = replyTo ? { message_id: replyTo } : undefined;
        const id = await graph.send(
          { ...recipient(chat), ...content, context, biz_opaque_callback_data: delivery },
          signal,
        );
        const text = "file" in part ? `[file: ${part.file.name}]` : part.text;
        memory.remember(id, { chat, author: "paw", text, attachments: [], delivery });
        return id;
      } catch (error) {
        if (error instanceof SendError && error.kind === "auth") health.checkNow();
        throw error;
      }
    },

    /** A status proves that a send arrived. The lack of one proves nothing. */
    async find({ id }, _since, signal) {
      if (!memory.acceptedAs(id)) await sleep(STATUS_WAIT_MS, signal);
      if (!memory.acceptedAs(id)) throw new SendError("rejected", "WhatsApp cannot be asked what it has sent");
      return memory.acceptedAs(id);
    },

    async typing({ chat }, signal) {
      const message = memory.lastReceivedIn(chat);
      if (message) await graph.showTyping(message, signal);
    },
  };
}

/** A user id such as `US.1349` in `to` would be read as a phone number. */
const recipient = (chat: string): object => ({
  recipient_type: "individual",
  [/^[A-Z]{2}\./.test(chat) ? "recipient" : "to"]: chat,
});

function textContent({ text, choices }: TextPart): object {
  // For a preview WhatsApp fetches the address unasked, with whatever a misled model wrote into it.
  if (!choices) return { type: "text", text: { body: text, preview_url: false } };
  const options = (length: number): { id: string; title: string }[] =>
    choices.map(({ label, value }) => ({ id: value, title: oneLine(label.trim() || value, length) }));
  const buttons = options(MAX_BUTTON_LENGTH);
  // Two buttons cannot have the same title, but two rows can.
  const fitButtons =
    buttons.length <= MAX_BUTTONS && new Set(buttons.map(({ title }) => title)).size === buttons.length;
  const form = fitButtons
    ? { type: "button", action: { buttons: buttons.map((reply) => ({ type: "reply", reply })) } }
    : { type: "list", action: { button: "Choose", sections: [{ rows: options(MAX_ROW_LENGTH) }] } };
  return { type: "interactive", interactive: { ...form, body: { text } } };
}
