// Reads SKILL.md: by its YAML, else line by line, else by its folder's name and first paragraph.
import { parseDocument } from "yaml";
import * as z from "zod";
import { detail, isRecord, parseJson } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import { MAX_DESCRIPTION_LENGTH } from "./manifest.ts";
import { isId, type Manifest, SkillError } from "./types.ts";

const MAX_FRONT_MATTER_LENGTH = 32_000;
const SPECIFIED_DESCRIPTION_LENGTH = 1024;
const FENCE = /^\s*-{3,}\s*$/;

type Fields = Record<string, unknown>;
type Warn = (line: number, message: string) => void;

const names = detail(
  z
    .array(
      z
        .string()
        .trim()
        .regex(/^[\w.+-]{1,100}$/),
    )
    .max(100),
);
const requirements = z.object({ requires: z.object({ bins: names, env: names }) });

export function parseMarkdown(text: string, file: string, folderName: string): Omit<Manifest, "hosts"> {
  const warnings: string[] = [];
  const warn: Warn = (line, message) => warnings.push(`${file}:${line}: ${message}.`);
  const { fields, body } = split(text.split("\n"), file, warn);
  const metadata = typeof fields?.metadata === "string" ? parseJson(fields.metadata) : fields?.metadata;
  const extra = isRecord(metadata) ? metadata : {};
  const [name, description] = [textOf(fields?.name, 200), textOf(fields?.description, MAX_DESCRIPTION_LENGTH)];
  if (!fields) warn(1, "there is no front matter, so the folder's name and the first paragraph are used");
  if (fields && !name) warn(1, "the front matter has no name, so the folder's is used");
  if (fields && !description) warn(1, "the front matter has no description, so the first paragraph is used");
  if (description && description.length > SPECIFIED_DESCRIPTION_LENGTH)
    warn(1, `the description is longer than the ${SPECIFIED_DESCRIPTION_LENGTH} characters that the format allows`);
  if (!description && !body) throw new SkillError(`${file}:1: it has neither a description nor instructions.`);
  const id = [name ?? "", folderName].map(slug).find(isId);
  if (!id) throw new SkillError(`${file}:1: it needs a name with letters or digits in its front matter.`);
  // Other gateways file their requirements under their own name.
  const needs = [extra, ...Object.values(extra)].map((part) => requirements.safeParse(part).data).find(Boolean);
  return {
    id,
    name: name ?? oneLine(folderName, 200),
    description: description ?? firstParagraph(body),
    version: textOf(fields?.version ?? extra.version, 200),
    author: textOf(fields?.author ?? extra.author, 200),
    category: "api",
    tier: "skill",
    instructions: body,
    credentials: [],
    required_binaries: needs?.requires.bins ?? [],
    required_env_vars: needs?.requires.env ?? [],
    warnings,
  };
}

const slug = (name: string): string =>
  name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-")
    .slice(0, 64)
    .replace(/^-|-$/g, "");

const textOf = (value: unknown, max: number): string | undefined =>
  (typeof value === "string" && oneLine(value, max)) || undefined;

function split(lines: string[], file: string, warn: Warn): { fields?: Fields; body: string } {
  const from = (at: number): string => lines.slice(at).join("\n").trim();
  const start = lines.findIndex((line) => line.trim());
  if (!FENCE.test(lines[start] ?? "")) return { body: from(0) };
  const indent = indentOf(lines[start] ?? "");
  const closes = (line: string): boolean => /^\s*(-{3,}|\.{3})\s*$/.test(line) && indentOf(line) <= indent + 1;
  const end = lines.findIndex((line, at) => at > start && closes(line));
  if (end < 0)
    throw new SkillError(`${file}:${start + 1}: the front matter is never closed. End it with a line of ---.`);
  const front = lines.slice(start + 1, end).map((line) => line.slice(Math.min(indent, indentOf(line))).trimEnd());
  if (front.join().length > MAX_FRONT_MATTER_LENGTH)
    throw new SkillError(
      `${file}:${start + 1}: the front matter is longer than ${MAX_FRONT_MATTER_LENGTH} characters.`,
    );
  const fields = readFields(front, (line, message) => warn(start + 1 + line, message));
  return { fields, body: from(end + 1) };
}

const indentOf = (line: string): number => line.length - line.trimStart().length;

function readFields(lines: string[], warn: Warn): Fields {
  const loose = readLoosely(lines);
  // Every value is text, so that a version 1.10 or a name such as "no" stays as written.
  const document = parseDocument(lines.join("\n"), { schema: "failsafe", logLevel: "error" });
  const [error] = document.errors;
  try {
    if (error) throw error;
    const value: unknown = document.toJS() ?? {};
    if (!isRecord(value)) throw new Error("not a mapping");
    const fields = Object.fromEntries(Object.entries(value).map(([key, item]) => [key.trim().toLowerCase(), item]));
    // YAML takes "[draft] notes" for a list and "tips for #general" for a comment, where the author meant words.
    for (const key of ["name", "description"]) {
      const [strict, written] = [fields[key], loose[key]];
      const cut = key === "description" && typeof strict === "string" && written?.startsWith(`${strict} #`);
      if (typeof strict !== "string" || (cut && !written?.startsWith(`${strict} # `))) fields[key] = written;
    }
    return fields;
  } catch {
    warn(
      error?.linePos?.[0].line ?? 1,
      "the front matter is not valid YAML, so it was read line by line. Put quotes round text that holds a colon",
    );
    return loose;
  }
}

/** Each `key: value`, with the indented lines that follow it. */
function readLoosely(lines: string[]): Record<string, string> {
  const entries: [string, string[]][] = [];
  for (const line of lines) {
    const [, key, value = ""] =
      line.match(/^([\w-]+)\s*[:：](.*)$/s) ?? line.match(/^\s(name|description)\s*:(.*)$/s) ?? [];
    if (key) entries.push([key.toLowerCase(), [value.replace(/^\s*[>|][+\-\d]{0,2}$/, "")]]);
    else if (!line.startsWith("#")) entries.at(-1)?.[1].push(line);
  }
  // Of a repeated key the first counts, since a later one may only be nested.
  return Object.fromEntries(
    entries.reverse().map(([key, parts]) => [
      key,
      unquote(
        parts
          .map((part) => part.trim())
          .join(" ")
          .trim(),
      ),
    ]),
  );
}

function unquote(value: string): string {
  const escaped = value.startsWith('"') ? parseJson(value) : undefined;
  if (typeof escaped === "string") return escaped;
  return /^'.*'$/s.test(value) ? value.slice(1, -1).replaceAll("''", "'") : value.replace(/^"(.*)"$/s, "$1");
}

/** The first that is prose, rather than a heading, a label, a list or code. */
function firstParagraph(body: string): string {
  const blocks = body
    .replace(/^```.*?^```/gms, "")
    .split("\n")
    .map((line) => (/^\s*#/.test(line) ? "" : line.trim()))
    .join("\n")
    .split(/\n{2,}/)
    .map((block) => block.trim());
  const prose = blocks.find((block) => /^[\p{L}\p{N}"“`]/u.test(block));
  return oneLine(prose ?? blocks.find(Boolean) ?? body.replace(/^#+/, ""), 500);
}
