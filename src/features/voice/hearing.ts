import { DeniedError } from "../../contracts/errors.ts";
import type { Seams } from "../../contracts/feature.ts";
import { type Attachment, finalMessage } from "../../contracts/message.ts";
import type { Turn } from "../../contracts/turn.ts";
import { TooLargeError } from "../../kit/response.ts";
import { clip, storable } from "../../kit/text.ts";
import { MINUTE, withDeadline } from "../../kit/time.ts";
import { fence } from "../injection/api.ts";
import type { Transcriber } from "./engines.ts";
import { MAX_GUEST_BYTES, MAX_RECORDINGS, MAX_SOUND_BYTES, MAX_TRANSCRIPT_LENGTH } from "./limits.ts";
import { report } from "./notices.ts";
import type { VoiceHost } from "./settings.ts";
import { identify, isRecording } from "./sound.ts";

const FAILED = "I could not transcribe that voice message";
const UNHEARD = "[A recording came with this, and could not be transcribed. The sender has been told.]";

/** What the model reads, or else what the sender is told. */
type Hearing = { text: string; fenced?: true } | { notice: string };

/** Puts the words of a message's recordings in their place. */
export function hearing(host: VoiceHost, transcribe: Transcriber): Seams["read"] {
  async function hear(file: Attachment, turn: Turn, signal: AbortSignal): Promise<Hearing> {
    const maxBytes = turn.caller.role === "guest" ? MAX_GUEST_BYTES : MAX_SOUND_BYTES;
    try {
      const { channel } = turn.message.from;
      const bytes = await withDeadline(MINUTE, signal, (limited) => host.download(channel, file, maxBytes, limited));
      const sound = identify(bytes, file.mime);
      if (!sound) return { notice: `${FAILED}: it is in no format that I know. Ogg, MP3, M4A, WAV and FLAC work.` };
      const words = storable(await transcribe(sound, turn, signal)).trim();
      return words ? labelled(file, host.redact(words)) : { notice: `${FAILED}: I heard no words in it.` };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof DeniedError) return { notice: `${FAILED}. ${error.message}` };
      if (error instanceof TooLargeError) return { notice: `${FAILED}: it is too long. Send a shorter one.` };
      const cause = report(host, turn, "A recording was not transcribed", error);
      return { notice: `${FAILED}. Try again, or type it.${cause ? `\n\n${cause}` : ""}` };
    }
  }

  return async (input, turn, signal) => {
    const { attachments, from, ref } = turn.message;
    const recordings = attachments.filter(isRecording);
    if (recordings.length === 0) return input;
    const hearings: Hearing[] = [];
    for (const file of recordings.slice(0, MAX_RECORDINGS)) hearings.push(await hear(file, turn, signal));
    if (recordings.length > MAX_RECORDINGS)
      hearings.push({ notice: `I transcribe only the first ${MAX_RECORDINGS} recordings of a message.` });

    const notice = [...new Set(hearings.flatMap((one) => ("notice" in one ? one.notice : [])))].join("\n\n");
    const heardNothing = hearings.every((one) => "notice" in one);
    if (heardNothing && !input.text.trim() && recordings.length === attachments.length) throw new DeniedError(notice);
    if (notice) await host.store.write((tx) => host.send(tx, finalMessage(from, notice, { replyTo: ref })));
    return {
      ...input,
      text: [input.text, ...hearings.map((one) => ("text" in one ? one.text : UNHEARD))].filter(Boolean).join("\n\n"),
      distrust: input.distrust ?? (hearings.some((one) => "fenced" in one) ? "outside" : undefined),
      taken: [...(input.taken ?? []), ...recordings.map((file) => file.ref)],
    };
  };
}

/** Only a voice note is the sender's own word. Anyone may be speaking in a file, or in a note that was passed on. */
function labelled({ voice, name }: Attachment, words: string): Hearing {
  const marker = words.length > MAX_TRANSCRIPT_LENGTH ? `\n[Truncated at ${MAX_TRANSCRIPT_LENGTH} characters.]` : "";
  const transcript = clip(words, MAX_TRANSCRIPT_LENGTH) + marker;
  if (voice) return { text: `[Voice note, transcribed]\n${transcript}` };
  return { text: `[The attached recording ${JSON.stringify(name)}, transcribed]\n${fence(transcript)}`, fenced: true };
}
