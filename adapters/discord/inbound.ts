import { InteractionType, MessageType } from "discord.js";
import {
  type Address,
  type Attachment,
  type InboundMessage,
  type Quote,
  type Sender,
  secondHand,
} from "../../src/contracts/message.ts";
import type { Content, Embed, Interaction, Message, User } from "./wire.ts";

export interface Bot {
  id: string;
  /** The role that a server makes for a bot. It has the bot's name, so people often mention it by mistake. */
  role?: string;
}

/** `undefined` for paw's own messages and for those with nothing to read, such as "Ann pinned a message". */
export function fromMessage(message: Message, bot: Bot): Omit<InboundMessage, "from"> | undefined {
  const { id, author, type = MessageType.Default, referenced_message: parent } = message;
  if (author.id === bot.id || (type !== MessageType.Default && type !== MessageType.Reply)) return undefined;
  const forwarded = message.message_snapshots[0]?.message;
  const repliesToBot = parent?.author?.id === bot.id;
  const own = attachments(message);
  // "What is this?" in reply to a picture is about that picture.
  const files = own.length > 0 || repliesToBot ? own : secondHand(attachments(forwarded ?? parent));
  const words = wordsOf({ ...message, content: withoutMention(message.content ?? "", bot) });
  // A bare mention is a greeting, and a forward never has words of its own.
  const text = words || (forwarded ? "[forwarded]" : files.length > 0 ? "" : wordsOf(message));
  if (!text && files.length === 0) return undefined;

  const sender = senderOf(author, message.member?.nick);
  const named = message.mentions.some((user) => user.id === bot.id) || message.mention_roles.includes(bot.role ?? "");
  return {
    key: id,
    ref: message.guild_id ? id : undefined,
    // Whoever has a webhook's address can write under its id.
    sender: message.webhook_id ? { ...sender, isBot: true, maxRole: "member" } : sender,
    direct: !message.guild_id,
    mentioned: named || repliesToBot,
    text,
    attachments: files,
    quoted: quoteOf(forwarded ?? parent),
  };
}

/** A slash command as the text that it stands for, or a button press. */
export function fromInteraction(interaction: Interaction, from: Address): InboundMessage | undefined {
  const { id, type, data, member, guild_id } = interaction;
  const user = member?.user ?? interaction.user;
  const choice = type === InteractionType.MessageComponent ? data.custom_id : undefined;
  const isCommand = type === InteractionType.ApplicationCommand && data.name;
  const text = isCommand ? [`/${data.name}`, ...data.options.map(({ value }) => value)].join(" ") : choice;
  if (!user || !text) return undefined;
  const sender = senderOf(user, member?.nick);
  return { key: id, from, sender, direct: !guild_id, mentioned: true, text, attachments: [], choice };
}

const nameOf = ({ id, username, global_name }: User): string => global_name ?? username ?? id;

const senderOf = (user: User, nick: string | undefined): Sender => ({
  id: user.id,
  name: nick ?? nameOf(user),
  isBot: user.bot ?? false,
});

function withoutMention(content: string, { id, role }: Bot): string {
  const mention = `<@(?:!?${id}${role ? `|&${role}` : ""})>`;
  return content.replace(new RegExp(`^\\s*${mention}[,:]? *|${mention} ?`, "g"), "").trim();
}

function quoteOf(content: Content | undefined): Quote | undefined {
  const text = content && wordsOf(content);
  return text ? { author: content.author ? nameOf(content.author) : "someone", text } : undefined;
}

function wordsOf({ content = "", mentions, embeds, sticker_items, poll }: Content): string {
  const named = (written: string, id: string): string => {
    const user = mentions.find((mentioned) => mentioned.id === id);
    return user ? `@${nameOf(user)}` : written;
  };
  return [
    content.replace(/<@!?(\d+)>/g, named).replace(/<a?(:\w+:)\d+>/g, "$1"),
    // The other types are previews of links: a stranger's page, which must not pass for the sender's words.
    ...embeds.filter(({ type = "rich" }) => type === "rich").map(embedText),
    ...sticker_items.map(({ name }) => `[sticker: ${name}]`),
    poll && `[poll: ${poll.question.text} ${poll.answers.map(({ poll_media }) => poll_media.text).join(" / ")}]`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

const embedText = ({ author, title, url, description, fields, footer }: Embed): string =>
  [author?.name, title, url, description, ...fields.map(({ name, value }) => `${name}: ${value}`), footer?.text]
    .filter(Boolean)
    .join("\n");

const attachments = (content: Content | undefined): Attachment[] =>
  (content?.attachments ?? []).map(({ url, filename = "file", content_type, size, waveform }) => ({
    ref: url,
    name: filename,
    mime: content_type?.split(";")[0] ?? "application/octet-stream",
    size,
    voice: waveform ? true : undefined,
  }));
