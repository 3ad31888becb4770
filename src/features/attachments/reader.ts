import type { Host } from "../../contracts/host.ts";
import type { Attachment, InboundMessage } from "../../contracts/message.ts";
import type { Input } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { TooLargeError } from "../../kit/response.ts";
import { Slots } from "../../kit/slots.ts";
import { clip, oneLine, storable } from "../../kit/text.ts";
import { withDeadline } from "../../kit/time.ts";
import { fence } from "../injection/api.ts";
import { UnreadableError } from "./conversion.ts";
import { Converter } from "./converter.ts";
import { fitImage, type Picture } from "./image.ts";
import { DOWNLOAD_MS, FILES_AT_ONCE, MAX_CHARACTERS, MAX_FILE_BYTES } from "./limits.ts";
import { sniff } from "./sniff.ts";

const MAX_MIME_LENGTH = 100;

/** What one file adds to its message. Only an image that is shown has no text. */
type Reading = { text: string; fenced?: true } | { picture: Picture; name: string };

export class AttachmentReader {
  readonly #converter = new Converter();

  constructor(private readonly host: Host) {}

  /** A file that cannot be read becomes a note that says why, so the caption and the other files always get through. */
  async read(input: Input, { from, attachments: all }: InboundMessage, signal: AbortSignal): Promise<Input> {
    const attachments = all.filter(({ ref }) => !input.taken?.includes(ref));
    const slots = new Slots(FILES_AT_ONCE);
    const characters = Math.floor(MAX_CHARACTERS / attachments.length);
    const readOne = async (file: Attachment): Promise<Reading> => {
      try {
        return await this.#readFile(from.channel, file, characters, signal);
      } catch (error) {
        signal.throwIfAborted();
        return { text: `[${label(file)} was not read: ${this.#reason(file, error)}. Tell the sender.]` };
      }
    };
    const readings = await Promise.all(attachments.map((file) => slots.run(() => readOne(file))));
    const texts = readings.flatMap((reading) => ("text" in reading ? reading.text : []));
    return {
      text: storable([input.text, ...texts].filter(Boolean).join("\n\n")),
      images: [...input.images, ...(await this.#save(readings.filter((reading) => "picture" in reading)))],
      distrust: input.distrust ?? (readings.some((reading) => "fenced" in reading) ? "outside" : undefined),
    };
  }

  async #readFile(channel: string, file: Attachment, characters: number, signal: AbortSignal): Promise<Reading> {
    if (file.mime.startsWith("audio/")) return reference(file);
    const bytes = await withDeadline(DOWNLOAD_MS, signal, (deadline) =>
      this.host.download(channel, file, MAX_FILE_BYTES, deadline),
    );
    const found = sniff(bytes, characters);
    switch (found.kind) {
      case "image":
        return { picture: await fitImage({ bytes, mime: found.mime }, this.#converter, signal), name: file.name };
      case "pdf": {
        const text = await this.#converter.convert({ type: "pdf", bytes, characters }, signal);
        if (text.length === 0)
          throw new UnreadableError("it holds no text, so it may be a scan. Pictures of it would work");
        return quoted(file, new TextDecoder().decode(text));
      }
      case "text": {
        const marker = found.text.length > characters ? `\n[Truncated at ${characters} characters.]` : "";
        return quoted(file, clip(found.text, characters) + marker);
      }
      case "other":
        if (file.mime.startsWith("text/")) throw new UnreadableError("it is not text in UTF-8. Save it as that");
        if (file.mime.startsWith("image/")) throw new UnreadableError("it is not a JPEG, PNG, GIF or WebP image");
        return reference(file);
    }
  }

  #reason(file: Attachment, error: unknown): string {
    const detail = error instanceof UnreadableError ? (error.cause ?? error) : error;
    this.host.log.warn(`the attachment ${file.name} was not read: ${errorMessage(detail)}`);
    if (error instanceof UnreadableError || error instanceof TooLargeError) return error.message;
    return "it could not be fetched or opened. Sending it again may work";
  }

  async #save(images: { picture: Picture; name: string }[]): Promise<Attachment[]> {
    if (images.length === 0) return [];
    return this.host.store.write(async (tx) => {
      const saved: Attachment[] = [];
      for (const { picture, name } of images) {
        const { bytes, mime } = picture;
        saved.push({ ref: await this.host.files.save(tx, bytes), name, mime, size: bytes.length });
      }
      return saved;
    });
  }
}

const label = ({ name, mime }: Attachment): string =>
  `The attached file ${JSON.stringify(name)} (${oneLine(mime, MAX_MIME_LENGTH)})`;

const reference = (file: Attachment): Reading => ({ text: `[${label(file)} is of a kind that cannot be shown here.]` });

const quoted = (file: Attachment, content: string): Reading => ({
  text: `[${label(file)} follows.]\n${fence(content.trimEnd())}`,
  fenced: true,
});
