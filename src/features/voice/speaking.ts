import type { ChatCommand } from "../../contracts/command.ts";
import type { FeatureParts } from "../../contracts/feature.ts";
import { finalMessage, type InboundMessage } from "../../contracts/message.ts";
import type { Json, Reader, Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import type { Speaker } from "./engines.ts";
import { report } from "./notices.ts";
import { findChat, saveChat } from "./records.ts";
import { MODES, type Mode, type VoiceHost } from "./settings.ts";
import { isRecording, opusSeconds, type Sound } from "./sound.ts";
import { speakable } from "./speakable.ts";

const JOB = "voice.speak";

const STATES: Record<Mode, string> = {
  auto: "I answer a voice note with a voice note, as well as in text.",
  on: "I speak every reply, as well as writing it.",
  off: "I answer in text only.",
};

/** Where a platform marks no voice notes, a recording by itself counts as one. */
const wasSpoken = ({ attachments, text }: InboundMessage): boolean =>
  attachments.some((file) => file.voice || (text === "" && isRecording(file)));

/** Speech is a job that follows the written reply, so that it can neither delay nor lose it. */
export function speaking(host: VoiceHost, speak: Speaker): Pick<FeatureParts, "afterTurn" | "jobs" | "commands"> {
  const modeOf = async (reader: Reader, { conversation }: Turn): Promise<Mode> =>
    (await findChat(reader, conversation))?.replies ?? host.config.voice.replies;

  const isTextOnly = ({ message: { from } }: Turn): boolean =>
    host.kinds.adapters.some(({ type, textOnly }) => textOnly && type === host.config.channels[from.channel]?.type);

  /** `undefined` once the conversation has been erased. */
  const replyOf = async (reader: Reader, turn: Turn): Promise<string | undefined> =>
    (await host.conversations.saidIn(reader, turn)).findLast(({ user }) => user === undefined)?.text;

  async function send(tx: Tx, turn: Turn, sound: Sound): Promise<void> {
    if ((await replyOf(tx, turn)) === undefined) return;
    const { bytes, format } = sound;
    const seconds = opusSeconds(sound);
    const ref = await host.files.save(tx, bytes);
    const file = { ref, name: `reply.${format.extension}`, mime: format.mime, size: bytes.length };
    const attachments = [seconds ? { ...file, voice: true as const, seconds } : file];
    await host.send(tx, finalMessage(turn.message.from, "", { turn: turn.id, attachments }));
    await saveChat(tx, turn.conversation, "spoken", turn.id);
  }

  async function run(payload: Json, signal: AbortSignal): Promise<void> {
    const turn: Turn = JSON.parse(String(payload));
    const { store, redact } = host;
    if ((await findChat(store, turn.conversation))?.spoken === turn.id || (await modeOf(store, turn)) === "off") return;
    // Taking out the markup can put a secret together, as well as take one apart.
    const text = redact(speakable(redact((await replyOf(store, turn)) ?? "")));
    if (text === "") return;
    // A failure is not tried again: each attempt may be paid for, and the answer is there in writing.
    const sound = await speak(text, turn, signal).catch(async (error: unknown) => {
      signal.throwIfAborted();
      const cause = report(host, turn, "A reply was not spoken", error);
      if (!cause) return;
      const notice = finalMessage(turn.message.from, `I could not speak that reply: ${cause}`);
      await store.write((tx) => host.send(tx, notice));
    });
    if (sound) await store.write((tx) => send(tx, turn, sound));
  }

  const command: ChatCommand = {
    name: "voice",
    description: "Choose when replies are spoken",
    role: "member",
    groupRole: "owner",
    async inTurn({ argument, turn }, tx) {
      if (isTextOnly(turn)) return "This channel cannot carry sound.";
      const mode = MODES.find((word) => word === argument.trim().toLowerCase());
      if (!mode) return `${STATES[await modeOf(tx, turn)]} Change that with /voice and one of: ${MODES.join(", ")}.`;
      await saveChat(tx, turn.conversation, "replies", mode);
      return STATES[mode];
    },
  };

  return {
    commands: [command],
    jobs: [{ name: JOB, run }],
    async afterTurn(turn, tx) {
      if (turn.errand || isTextOnly(turn)) return;
      const mode = await modeOf(tx, turn);
      if (mode === "off" || (mode === "auto" && !wasSpoken(turn.message))) return;
      const payload = JSON.stringify({
        ...turn,
        message: { ...turn.message, text: "", attachments: [], quoted: undefined },
      });
      await host.queueJob(tx, { name: JOB, lane: `voice:${turn.conversation}`, payload });
    },
  };
}
