import {
  ButtonStyle,
  RESTJSONErrorCodes as Code,
  ComponentType,
  MessageFlags,
  type RawFile,
  type RESTPostAPIChannelMessageJSONBody,
  RequestMethod,
  Routes,
  SnowflakeUtil,
} from "discord.js";
import * as z from "zod";
import type { Adapter, AdapterContext } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import type { Address, Attachment, Choice } from "../../src/contracts/message.ts";
import { clip } from "../../src/kit/text.ts";
import { type Client, expected, isRejection } from "./client.ts";
import { BUTTONS_IN_A_ROW, inGroupsOf, type Part, type TextPart } from "./render.ts";
import { Id, Identified, Message } from "./wire.ts";

type Body = RESTPostAPIChannelMessageJSONBody;
type Outbound = Required<Pick<Adapter<Part>, "send" | "edit" | "find" | "typing" | "directChat">>;

/** The most that one request holds. Discord itself refuses what is over a server's own limit, 10 MiB by default. */
const MAX_FILE_BYTES = 25 * 1024 * 1024;
/** A voice message must have one, and the real one would take decoding the sound. */
const LEVEL_WAVEFORM = Buffer.alloc(64, 96).toString("base64");
/** An edit does not inherit this. */
const NO_PINGS: Body = { allowed_mentions: { parse: [] } };

export function outbound(client: Client, files: AdapterContext["files"]): Outbound {
  async function read({ ref, name, mime }: Attachment): Promise<RawFile> {
    const data = await files.read(ref);
    if (!data) throw new SendError("rejected", `${name} is no longer stored`);
    if (data.length > MAX_FILE_BYTES) throw new SendError("rejected", `${name} is over Discord's 25 MiB limit`);
    return { name, data, contentType: mime };
  }

  return {
    async send({ id, to, replyTo, part }, signal) {
      const route = Routes.channelMessages(channelOf(to));
      const uploads = "file" in part ? [await read(part.file)] : undefined;
      const post = async (content: Body): Promise<string> => {
        const body = { ...content, ...NO_PINGS, nonce: id, enforce_nonce: true };
        return expected(Identified, await client.call(RequestMethod.Post, route, { body, files: uploads }, signal)).id;
      };
      const reply = async (content: Body): Promise<string> => {
        if (!replyTo) return post(content);
        // The answer is still due when the question has been deleted, or paw may not point at it.
        return post({ ...content, message_reference: { message_id: replyTo, fail_if_not_exists: false } }).catch(
          (error) =>
            refusedFor(error, Code.CannotReplyWithoutPermissionToReadMessageHistory)
              ? post(content)
              : Promise.reject(error),
        );
      };
      if (!("file" in part)) return written(part, reply);
      const attachment = { id: 0, filename: part.file.name };
      if (!part.file.voice) return reply({ attachments: [attachment] });
      const note = { ...attachment, duration_secs: part.file.seconds, waveform: LEVEL_WAVEFORM };
      // Voice messages take a permission of their own, and a file plays too.
      return reply({ flags: MessageFlags.IsVoiceMessage, attachments: [note] }).catch((error) =>
        isRejection(error) ? reply({ attachments: [attachment] }) : Promise.reject(error),
      );
    },

    async edit(ref, { to, part }, signal) {
      if ("file" in part) throw new SendError("rejected", "a text cannot be edited into a file");
      const route = Routes.channelMessage(channelOf(to), ref);
      // Whatever an edit leaves out stays as it was.
      const blank = { content: "", embeds: [], flags: 0, ...NO_PINGS };
      await written(part, (body) => client.call(RequestMethod.Patch, route, { body: { ...blank, ...body } }, signal));
    },

    /** History does not hold the nonce, so the content has to match. */
    async find({ to, part }, since, signal) {
      const after = String(SnowflakeUtil.generate({ timestamp: since, increment: 0n, workerId: 0n, processId: 0n }));
      const [me, page] = await Promise.all([
        client.get(Routes.user(), Identified, signal),
        client.get(Routes.channelMessages(channelOf(to)), z.array(Message), signal, { after, limit: "100" }),
      ]);
      const found = page.find((message) => message.author.id === me.id && shows(message, part));
      if (found) return found.id;
      // Without Read Message History the list is empty, and Discord may have changed a text or a file's name.
      throw new SendError("rejected", "the channel's history does not show whether the message arrived");
    },

    async typing(to, signal) {
      await client.call(RequestMethod.Post, Routes.channelTyping(channelOf(to)), {}, signal);
    },

    async directChat(user, signal) {
      const body = { recipient_id: checked(user) };
      return expected(Identified, await client.call(RequestMethod.Post, Routes.userChannels(), { body }, signal)).id;
    },
  };
}

/** Writes a part as its embed, or as its text where it has none or paw lacks Embed Links. */
async function written<T>({ content, embed, choices = [] }: TextPart, write: (body: Body) => Promise<T>): Promise<T> {
  const components = buttons(choices);
  try {
    if (embed) return await write({ embeds: [embed], components });
  } catch (error) {
    if (!refusedFor(error, Code.MissingPermissions, Code.CannotSendAnEmptyMessage, Code.InvalidFormBodyOrContentType))
      throw error;
  }
  // For a preview Discord fetches the address unasked, with whatever a misled model wrote into it.
  return write({ content, components, flags: MessageFlags.SuppressEmbeds });
}

const buttons = (choices: Choice[]): Body["components"] =>
  inGroupsOf(BUTTONS_IN_A_ROW, choices).map((row) => ({
    type: ComponentType.ActionRow,
    components: row.map(({ label, value }) => ({
      type: ComponentType.Button,
      style: ButtonStyle.Secondary,
      label: clip(label.trim() || value, 80),
      custom_id: value,
    })),
  }));

function shows({ content, embeds, attachments }: Message, part: Part): boolean {
  if ("file" in part) return attachments[0]?.filename === part.file.name;
  const sameFields = part.embed && JSON.stringify(embeds[0]?.fields) === JSON.stringify(part.embed.fields);
  return sameFields || content === part.content.trim();
}

const refusedFor = (error: unknown, ...codes: number[]): boolean =>
  isRejection(error) && codes.includes(error.code ?? 0);

const channelOf = ({ chat, thread }: Address): string => checked(thread ?? chat);

function checked(id: string): string {
  if (Id.safeParse(id).success) return id;
  throw new SendError("rejected", `"${clip(id, 40)}" is not a Discord id. Turn on Developer Mode and use Copy ID`);
}
