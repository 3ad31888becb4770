// What little paw knows of sound files.
import type { Attachment } from "../../contracts/message.ts";

export interface Format {
  extension: string;
  mime: string;
  /** ffmpeg's name for it. Left to guess, ffmpeg would follow a playlist to other files. */
  demuxer: string;
}

export interface Sound {
  bytes: Uint8Array;
  format: Format;
}

export const OGG: Format = { extension: "ogg", mime: "audio/ogg", demuxer: "ogg" };
export const WAV: Format = { extension: "wav", mime: "audio/wav", demuxer: "wav" };

const KNOWN: [Format, start: RegExp, label: RegExp][] = [
  [OGG, /^OggS/, /ogg|opus/],
  [WAV, /^RIFF.{4}WAVE/s, /wav/],
  [{ extension: "webm", mime: "audio/webm", demuxer: "matroska" }, /^.E\xdf\xa3/s, /webm/],
  [{ extension: "m4a", mime: "audio/mp4", demuxer: "mov" }, /^.{4}ftyp/s, /mp4|m4a/],
  [{ extension: "flac", mime: "audio/flac", demuxer: "flac" }, /^fLaC/, /flac/],
  [{ extension: "amr", mime: "audio/amr", demuxer: "amr" }, /^#!AMR/, /amr/],
  [{ extension: "aac", mime: "audio/aac", demuxer: "aac" }, /^\xff[\xf0\xf1\xf8\xf9]/, /aac/],
  [{ extension: "mp3", mime: "audio/mpeg", demuxer: "mp3" }, /^(ID3|\xff[\xe0-\xff])/, /mpeg$|mp3/],
];

const SOUND_NAME = /\.(og[ag]|opus|wav|m4a|flac|amr|aac|mp3)$/i;
const OPUS_RATE = 48_000;
const OGG_PAGE_HEADER = 27;
/** 16 kbit/s, about the least that voice notes use. */
const LEAST_BYTES_A_SECOND = 2000;
/** A telephone's quality. */
const LEAST_WAV_BYTES_A_SECOND = 16_000;

const view = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Some platforms know a file only by its name. */
export const isRecording = ({ voice, mime, name }: Attachment): boolean =>
  voice ?? (/^audio\/|^application\/ogg/i.test(mime) || SOUND_NAME.test(name));

/** By its bytes, and failing that by the type that it came with. */
export function identify(bytes: Uint8Array, mime = ""): Sound | undefined {
  const head = view(bytes).toString("latin1", 0, 16);
  const [format] =
    KNOWN.find(([, start]) => start.test(head)) ??
    KNOWN.find(([, , label]) => mime.startsWith("audio/") && label.test(mime)) ??
    [];
  return format && bytes.length > 0 ? { bytes, format } : undefined;
}

/** From its size alone, since its headers say what the sender likes. It errs on the long side. */
export const guessSeconds = ({ bytes, format }: Sound): number =>
  Math.ceil(bytes.length / (format === WAV ? LEAST_WAV_BYTES_A_SECOND : LEAST_BYTES_A_SECOND));

/** How long an Ogg Opus file plays, or `undefined` for any other. */
export function opusSeconds({ bytes, format }: Sound): number | undefined {
  const file = view(bytes);
  if (format !== OGG || !file.subarray(0, 64).includes("OpusHead")) return undefined;
  let samples = 0;
  for (let page = 0; page + OGG_PAGE_HEADER <= file.length && file.toString("latin1", page, page + 4) === "OggS"; ) {
    samples = Math.max(samples, Number(file.readBigInt64LE(page + 6)));
    const table = page + OGG_PAGE_HEADER;
    const sizes = file.subarray(table, table + file.readUInt8(table - 1));
    page = sizes.reduce((end, size) => end + size, table + sizes.length);
  }
  return samples > 0 ? Math.ceil((samples / OPUS_RATE) * 10) / 10 : undefined;
}

/** Puts a header on bare samples of 16 bits and one channel. */
export function wavOf(samples: Uint8Array, rate: number): Sound {
  const header = Buffer.from("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x02\0\x10\0data....", "latin1");
  header.writeUInt32LE(header.length - 8 + samples.length, 4);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * 2, 28);
  header.writeUInt32LE(samples.length, 40);
  return { bytes: Buffer.concat([header, samples]), format: WAV };
}
