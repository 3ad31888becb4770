// The record over HTTP and at the command line.
import { open } from "node:fs/promises";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { CommandError, cannotCreate, EXIT, HttpError } from "../../contracts/errors.ts";
import type { CliContext, Printed } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { columns, oneLine } from "../../kit/text.ts";
import { exported, FORMATS, isFormat } from "./export.ts";
import { type Filter, parseFilter, readPage } from "./query.ts";
import type { AuditPage } from "./types.ts";

type Read = (filter: Filter) => Promise<AuditPage>;

/** A value may have become a secret since its entry was written. */
const redacting =
  ({ store, redact }: Pick<Host, "store" | "redact">): Read =>
  async (filter) => {
    const { entries, next } = await readPage(store, filter);
    return { entries: entries.map((entry) => ({ ...entry, detail: redact(entry.detail) })), next };
  };

export async function respond(host: Host, request: Request): Promise<Response> {
  const { format, ...values } = Object.fromEntries(new URL(request.url).searchParams);
  const filter = parseFilter(values);
  if (typeof filter === "string") throw new HttpError(400, filter);
  const read = redacting(host);
  if (format === undefined) return Response.json(await read(filter));
  if (!isFormat(format)) throw new HttpError(400, "format must be jsonl or csv.");
  const chunks = exported(read, filter, format);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  return new Response(body, {
    headers: { "content-type": FORMATS[format], "content-disposition": `attachment; filename="paw-audit.${format}"` },
  });
}

export async function print(context: CliContext): Promise<Printed> {
  const { flags } = context;
  const filter = parseFilter(flags);
  if (typeof filter === "string") throw new CommandError(`--${filter}`, EXIT.usage);
  const read = redacting(context);
  if (typeof flags.export === "string") return save(flags.export, read, filter);
  const page = await read(filter);
  const rows = page.entries.map(({ at, kind, action, subject, actor, detail }) =>
    [`${new Date(at).toISOString().slice(0, 19)}Z`, kind, action, subject, actor, detail].map((text) =>
      oneLine(text, 80),
    ),
  );
  const table = columns([["TIME", "KIND", "ACTION", "SUBJECT", "ACTOR", "DETAIL"], ...rows]);
  const more = page.next ? `\n\nFor older entries, add --before ${page.next}` : "";
  return { data: page, text: rows.length > 0 ? table + more : "No entries." };
}

async function save(file: string, read: Read, filter: Filter): Promise<Printed> {
  const format = extname(file).slice(1).toLowerCase();
  if (!isFormat(format)) throw new CommandError("--export takes a file name that ends in .jsonl or .csv.", EXIT.usage);
  const handle = await open(file, "wx", 0o600).catch((error) => {
    throw cannotCreate(file, error);
  });
  await pipeline(exported(read, filter, format), handle.createWriteStream());
  return { data: { file }, text: `Wrote ${file}.` };
}
