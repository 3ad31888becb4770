import { isDeepStrictEqual } from "node:util";
import { patch } from "@decimalturn/toml-patch";
import { stringify } from "smol-toml";
import type { ConfigEdit } from "../src/contracts/config.ts";
import { CommandError } from "../src/contracts/errors.ts";
import { isRecord } from "../src/kit/parse.ts";
import { keyName, parseToml } from "../src/kit/toml.ts";

type Table = Record<string, unknown>;

/** The text with these keys changed. All else stays as it was written; a removed key takes its own comment along. */
export function withEdits(text: string, edits: ConfigEdit[]): string {
  const edited = edits.reduce(withEdit, text.replaceAll("\r\n", "\n"));
  return text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}

function withEdit(text: string, edit: ConfigEdit): string {
  // The round trip leaves out what TOML cannot hold, such as a key whose value is undefined.
  const wanted = parseToml(stringify(changed(parseToml(text), edit.path, edit.value)));
  for (const write of [() => text, () => appended(text, edit), () => patch(text, wanted)]) {
    try {
      const written = write();
      if (isDeepStrictEqual(parseToml(written), wanted)) return written;
    } catch {
      // This way of writing it does not suit the file, so the next is tried.
    }
  }
  throw new CommandError(`${keyName(edit.path)} cannot be changed in place. Edit the config file by hand.`);
}

/** A new table goes at the end under a header of its own, as a person would write it. */
function appended(text: string, { path, value }: ConfigEdit): string {
  const addition = stringify(changed({}, path, value)).trim();
  return addition.startsWith("[") ? `${[text.trimEnd(), addition].filter(Boolean).join("\n\n")}\n` : text;
}

function changed(table: Table, [key = "", ...rest]: string[], value: unknown): Table {
  if (rest.length === 0) return { ...table, [key]: value };
  const inner = Object.hasOwn(table, key) ? table[key] : undefined;
  if (!isRecord(inner) && value === undefined) return table;
  return { ...table, [key]: changed(isRecord(inner) ? inner : {}, rest, value) };
}
