import { lstat } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import { type Effects, type ToolContext, type ToolResult, wantsBareData } from "../../contracts/tool.ts";
import { page } from "../../kit/passage.ts";
import { isInside } from "../../kit/paths.ts";
import { escapeMarkdown, oneLine, plural } from "../../kit/text.ts";
import { atEntry, entriesOf, inFolder, MIB, makeFolder, readEntry, reasonFor } from "./folder.ts";
import { Keeper } from "./keeper.ts";
import { Reach } from "./reach.ts";
import { edit, textOf } from "./text.ts";
import { MAX_FILE_BYTES, NOTHING } from "./version.ts";

const MAX_LISTED = 500;
const MAX_SORTED = 20_000;
const TOO_LARGE = `The limit for a file is ${MAX_FILE_BYTES / MIB} MiB.`;

/** The types that platforms show in place. The rest go as plain downloads. */
const MIME_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".pdf": "application/pdf",
  ".mp3": "audio/mpeg",
  ".ogg": "audio/ogg",
  ".wav": "audio/wav",
  ".mp4": "video/mp4",
  ".txt": "text/plain",
  ".md": "text/markdown",
  ".csv": "text/csv",
  ".json": "application/json",
};

interface Place {
  reach: Reach;
  real: string;
}

/** The work behind the file tools. */
export class Desk {
  readonly keeper: Keeper;
  /** A call goes to the very place that the guards judged, wherever its path leads by then. */
  readonly #assessed = new WeakMap<ToolContext, Place>();

  constructor(private readonly host: Host) {
    this.keeper = new Keeper(host);
  }

  async assess(path: string, context: ToolContext): Promise<Partial<Effects>> {
    const reach = await Reach.of(this.host, context.turn.agent);
    const real = await explained(path, reach.locate(path));
    this.#assessed.set(context, { reach, real });
    return { scope: real, beyondWorkspace: !isInside(reach.workspace, real) };
  }

  read(context: ToolContext, offset = 1, limit = Number.POSITIVE_INFINITY): Promise<ToolResult> {
    // Redacted first, since a cut through a secret would leave a part that is not recognised.
    return this.#at(context, async ({ real }) => {
      const text = this.host.redact(textOf(await contentOf(real)));
      const whole = wantsBareData(context.turn) && offset === 1 && limit === Number.POSITIVE_INFINITY;
      return { text: whole ? text : page(text, offset, limit) };
    });
  }

  write(context: ToolContext, content: string): Promise<ToolResult> {
    return this.#at(context, async ({ reach, real }) => {
      const bytes = withinLimit(Buffer.from(content));
      await this.keeper.write(context.turn, real, () => bytes);
      return { text: `Wrote ${plural(bytes.length, "byte")} to ${reach.nameOf(real)}.` };
    });
  }

  edit(context: ToolContext, before: string, after: string): Promise<ToolResult> {
    return this.#at(context, async ({ reach, real }) => {
      await this.keeper.write(context.turn, real, (old) => {
        if (old === NOTHING) throw new Error("There is no such file. write_file makes one.");
        if (!old.bytes) throw new Error(TOO_LARGE);
        return withinLimit(edit(old.bytes, before, after));
      });
      return { text: `Edited ${reach.nameOf(real)}.` };
    });
  }

  list(context: ToolContext): Promise<ToolResult> {
    return this.#at(context, ({ reach, real }) =>
      inFolder(real, async (pinned) => {
        const names = (await entriesOf(pinned, MAX_SORTED)).map(({ name }) => name);
        const open = names.filter((name) => reach.allows(join(real, name))).sort();
        const lines = await Promise.all(open.slice(0, MAX_LISTED).map((name) => describe(pinned, name)));
        const atLeast = names.length === MAX_SORTED ? "at least " : "";
        if (open.length > MAX_LISTED) lines.push(`[Truncated: ${atLeast}${open.length - MAX_LISTED} more.]`);
        return { text: lines.join("\n") || "(The folder is empty.)" };
      }),
    );
  }

  send(context: ToolContext, caption?: string): Promise<ToolResult> {
    const { host } = this;
    const { id: turn, message } = context.turn;
    return this.#at(context, async ({ real }) => {
      const bytes = await contentOf(real);
      if (bytes.length === 0) throw new Error("It is empty, and chats take no empty files.");
      const text = bytes.toString();
      if (host.redact(text) !== text) throw new Error("It holds one of paw's secrets, so it is not sent.");
      const name = host.redact(oneLine(basename(real), 255));
      const file = { name, mime: MIME_TYPES[extname(name).toLowerCase()] ?? "application/octet-stream" };
      return {
        text: `Queued ${name} for delivery.`,
        said: caption,
        sends: true,
        async commit(tx) {
          const attachments = [{ ...file, size: bytes.length, ref: await host.files.save(tx, bytes) }];
          await host.send(tx, finalMessage(message.from, caption || escapeMarkdown(name), { turn, attachments }));
        },
      };
    });
  }

  async #at(context: ToolContext, work: (place: Place) => Promise<ToolResult>): Promise<ToolResult> {
    const place = this.#assessed.get(context);
    if (!place) throw new Error("The call was not assessed.");
    const { reach, real } = place;
    if (isInside(reach.workspace, real)) await explained("The workspace", makeFolder(reach.workspace, 0o700));
    return explained(reach.nameOf(real), work(place));
  }
}

const explained = <T>(name: string, work: Promise<T>): Promise<T> =>
  work.catch((cause) => {
    throw new Error(`${name}: ${reasonFor(cause)}`, { cause });
  });

const contentOf = (real: string): Promise<Buffer> => atEntry(real, (entry) => readEntry(entry, MAX_FILE_BYTES));

function withinLimit(bytes: Buffer): Buffer {
  if (bytes.length > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
  return bytes;
}

async function describe(pinned: string, name: string): Promise<string> {
  const shown = /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
  const stats = await lstat(join(pinned, name)).catch(() => undefined);
  if (!stats) return shown;
  if (stats.isDirectory()) return `${shown}/`;
  return `${shown} (${stats.isFile() ? plural(stats.size, "byte") : stats.isSymbolicLink() ? "link" : "special"})`;
}
