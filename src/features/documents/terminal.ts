// These work while the feature is off too, so that what was written can always be had.
import { writeFile } from "node:fs/promises";
import { CommandError, cannotCreate, EXIT } from "../../contracts/errors.ts";
import type { CliContext, Printed } from "../../contracts/feature.ts";
import { columns } from "../../kit/text.ts";
import { exported } from "./export.ts";
import { Shelf } from "./shelf.ts";
import { FORMATS, MAX_QUERY_LENGTH } from "./types.ts";

export async function list(context: CliContext): Promise<Printed> {
  const words = context.args.join(" ");
  if (words.length > MAX_QUERY_LENGTH)
    throw new CommandError(`Search for at most ${MAX_QUERY_LENGTH} characters.`, EXIT.usage);
  const documents = await new Shelf(context, context.store).list(words);
  const rows = documents.map(({ id, at, title }) => [id, `${new Date(at).toISOString().slice(0, 16)}Z`, title]);
  return {
    text: rows.length > 0 ? columns([["ID", "CHANGED", "TITLE"], ...rows]) : "No documents.",
    data: { documents },
  };
}

export async function save(context: CliContext): Promise<Printed> {
  const [id = "", file] = context.args;
  const wanted = context.flags.format ?? (/\.html?$/i.test(file ?? "") ? "html" : "md");
  const format = FORMATS.find((each) => each === wanted);
  if (!format) throw new CommandError(`--format must be ${FORMATS.join(" or ")}.`, EXIT.usage);
  const found = await new Shelf(context, context.store).read(id);
  const { text } = await exported(found, format);
  // A model wrote this, and must not drive the terminal.
  if (!file) return { text: text.replace(/(?![\n\t])\p{Cc}/gu, "").replace(/\n$/, ""), data: { id, format, text } };
  await writeFile(file, text, { flag: "wx", mode: 0o600 }).catch((error) => {
    throw cannotCreate(file, error);
  });
  return { text: `Wrote ${file}.`, data: { id, format, file } };
}
