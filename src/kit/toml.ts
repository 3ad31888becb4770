// The TOML parser keeps no positions, so an error's line is found by reading the headers and keys again.
import { parse, TomlError } from "smol-toml";

export type Path = (string | number)[];

const KEY = String.raw`(?:[\w-]+|"[^"]*"|'[^']*')`;
const DOTTED = String.raw`${KEY}(?:\s*\.\s*${KEY})*`;
const HEADER = new RegExp(String.raw`^\s*\[(\[?)\s*(${DOTTED})\s*\]\]?\s*(?:#.*)?$`);
const ASSIGNMENT = new RegExp(String.raw`^\s*(${DOTTED})\s*=`);

/** Dotted keys nest without limit, and whatever walks the result would run out of stack. */
const MAX_DEPTH = 64;

/** What it throws reads "LINE: cause. Fix." and quotes no value. */
export function parseToml(text: string): Record<string, unknown> {
  const table = parseSyntax(text);
  const path = tooDeep(table, MAX_DEPTH);
  if (!path) return table;
  throw new Error(`${lineFinder(text)(path)}: it is nested more than ${MAX_DEPTH} deep. Use fewer levels.`);
}

function tooDeep(value: unknown, room: number): Path | undefined {
  if (room < 0) return [];
  for (const [key, inner] of typeof value === "object" && value ? Object.entries(value) : []) {
    const rest = tooDeep(inner, room - 1);
    if (rest) return [Array.isArray(value) ? Number(key) : key, ...rest];
  }
  return undefined;
}

function parseSyntax(text: string): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the parser's message quotes the file, secrets and all.
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "") ?? "";
    const line = text.split("\n")[error.line - 1] ?? "";
    const key = line.match(/^\s*([\w.-]+)\s*=/)?.[1];
    throw new Error(`${error.line}: ${key ? `${key}: ` : ""}${cause}. ${syntaxFix(line, cause)}`);
  }
}

function syntaxFix(line: string, cause: string): string {
  if (/[“”‘’„]/.test(line)) return 'Replace the curly quotes with straight ones (").';
  if (/[\u00A0\u200B\u202F\u3000\uFEFF]/.test(line)) return "The line holds an unusual space. Type it again.";
  if (/redefine|already/.test(cause)) return "Each table and key may appear only once.";
  if (/escape/.test(cause)) return "Put text that holds backslashes in 'single quotes'.";
  return 'Write [table] or key = "text", with quotes round text and each bracket closed.';
}

export const keyName = (path: Path): string =>
  path.map((step, at) => (typeof step === "number" ? `[${step}]` : `${at > 0 ? "." : ""}${step}`)).join("");

/** Gives the line that sets a key, or else the one that opens the nearest table around it. It reads the text once. */
export function lineFinder(text: string): (wanted: Path) => number {
  let defined: Definition[] | undefined;
  return (wanted) => {
    defined ??= [...definitions(text)];
    const best = { line: 1, score: 0 };
    for (const { path, line } of defined) {
      const differsAt = path.findIndex((step, at) => step !== wanted[at]);
      // A table around the key beats a neighbour of the key.
      const score = differsAt === -1 ? path.length + 0.5 : differsAt;
      if (score > best.score) Object.assign(best, { line, score });
    }
    return best.line;
  };
}

type Definition = { path: Path; line: number };

function* definitions(text: string): Generator<Definition> {
  const items = new Map<string, number>();
  let table: Path = [];
  let inLongString = false;
  for (const [index, content] of text.split("\n").entries()) {
    const [, isList, header] = (!inLongString && content.match(HEADER)) || [];
    const [, key] = (!inLongString && content.match(ASSIGNMENT)) || [];
    if ((content.match(/"""|'''/g)?.length ?? 0) % 2 === 1) inLongString = !inLongString;
    if (header) {
      const item = items.get(header) ?? 0;
      items.set(header, item + 1);
      table = isList ? [...steps(header), item] : steps(header);
    }
    if (header || key) yield { path: [...table, ...steps(key ?? "")], line: index + 1 };
  }
}

const steps = (dotted: string): string[] =>
  (dotted.match(new RegExp(KEY, "g")) ?? []).slice(0, MAX_DEPTH).map((step) => step.replace(/^["']|["']$/g, ""));
