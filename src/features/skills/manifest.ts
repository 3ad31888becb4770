// Reads pawz-skill.toml.
import * as z from "zod";
import { nearest } from "../../contracts/settings.ts";
import { FIELD_TYPES, WIDGET_TYPES } from "../../contracts/widget.ts";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../kit/time.ts";
import { keyName, lineFinder, type Path, parseToml } from "../../kit/toml.ts";
import { CATEGORIES, isId, type Manifest, SkillError } from "./types.ts";

export const MAX_DESCRIPTION_LENGTH = 2000;
const MAX_ITEMS = 100;
const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY };

const expected = (what: string): { error(issue: { input?: unknown }): string } => ({
  error: ({ input }) => (input === undefined ? "is missing" : `must be ${what}`),
});
const string = z.string(expected("text in quotes")).trim();
const line = (max = 200): z.ZodType<string> => string.transform((value) => oneLine(value, max));
const filled = (max = 200): z.ZodType<string> => line(max).refine(Boolean, "must not be empty");
const word = string
  .normalize("NFC")
  .refine((value) => isId(value) && !value.includes("."), "must be up to 64 letters, digits, - and _");
const variable = string.regex(/^[A-Za-z_]\w{0,99}$/, "must be letters, digits and _, such as API_KEY");
const choice = <const T extends readonly [string, ...string[]]>(choices: T): z.ZodType<T[number]> =>
  string.toLowerCase().pipe(z.enum(choices, expected(`one of ${choices.join(", ")}`)));
const list = <T>(item: z.ZodType<T>, form = "a list in [brackets]"): z.ZodType<T[]> =>
  z.array(item, expected(form)).max(MAX_ITEMS, `may have ${MAX_ITEMS} items`).default([]);
const table = <S extends z.core.$ZodShape>(shape: S): z.ZodObject<S> => z.object(shape, expected("a [table]"));
const TABLES = "a table in [[double brackets]]";

const schema = z.object({
  skill: table({
    id: word,
    name: filled(),
    version: filled(),
    author: filled(),
    category: filled(),
    description: filled(MAX_DESCRIPTION_LENGTH),
    icon: line().optional(),
    install_hint: line(MAX_DESCRIPTION_LENGTH).optional(),
    required_binaries: list(filled()),
    required_env_vars: list(variable),
  }),
  credentials: list(
    table({
      key: variable,
      label: filled(),
      required: z.boolean(expected("true or false, without quotes")).default(false),
      description: line(MAX_DESCRIPTION_LENGTH).optional(),
      placeholder: line().optional(),
    }),
    TABLES,
  ),
  instructions: table({ text: string }).optional(),
  widget: table({
    type: choice(WIDGET_TYPES),
    title: filled(),
    refresh: string.optional(),
    fields: list(table({ key: filled(), label: filled(), type: choice(FIELD_TYPES) }), TABLES),
  }).optional(),
  view: table({
    label: filled(),
    id: line().optional(),
    icon: line().optional(),
    layout: choice(["widget", "storage"]).default("widget"),
  }).optional(),
  storage: table({
    namespace: filled(),
    tables: z.array(filled(), expected("a list in [brackets]")).max(MAX_ITEMS, `may have ${MAX_ITEMS} items`),
  }).optional(),
  mcp: table({
    command: string.default(""),
    args: list(z.string(expected("text in quotes"))),
    env: z.record(z.string(), z.string(expected("text in quotes")), expected("a table")).default({}),
    url: string
      .refine((url) => !url || (/^https?:/i.test(url) && URL.canParse(url)), "must start with https:// or http://")
      .default(""),
    transport: line().optional(),
  })
    .refine(({ command, url }) => command || url, "needs a command or a url")
    .optional(),
});

type Read = z.output<typeof schema>;
type Note = (path: Path, message: string) => void;

/** `file` names it in messages. `publish` also applies the hub's rules. */
export function parseManifest(text: string, file: string, publish = false): Omit<Manifest, "hosts"> {
  const [errors, warnings]: [string[], string[]] = [[], []];
  const lineOf = lineFinder(text);
  const into =
    (notes: string[]): Note =>
    (path, message) => {
      if (notes.length < MAX_ITEMS) notes.push(`${file}:${lineOf(path)}: ${oneLine(keyName(path), 100)} ${message}.`);
    };
  const [fail, warn] = [into(errors), into(warnings)];
  const written = toml(text, file);
  const { data, error } = schema.safeParse(written);
  for (const { path, message } of error?.issues ?? [])
    fail(
      path.filter((step) => typeof step !== "symbol"),
      message,
    );
  for (const [at, { key }] of data?.credentials.entries() ?? []) {
    if (data?.credentials.findIndex((other) => other.key === key) !== at)
      fail(["credentials", at, "key"], "is declared twice");
  }
  if (data && publish) checkForHub(data.skill, fail);
  if (!data || errors.length > 0) throw new SkillError(errors.join("\n"));
  noteUnknown(written, data, [], warn);

  const { skill, credentials, widget, view, storage, mcp } = data;
  const category = CATEGORIES.find((known) => known === skill.category.toLowerCase());
  if (!category) warn(["skill", "category"], "is not a known category, so it counts as api");
  return {
    ...skill,
    category: category ?? "api",
    tier: view ? "extension" : credentials.length > 0 ? "integration" : "skill",
    instructions: data.instructions?.text ?? "",
    credentials,
    widget: widget && {
      type: widget.type,
      title: widget.title,
      refresh_ms: interval(widget.refresh, warn),
      fields: widget.fields,
    },
    view: view && { ...view, id: view.id || skill.id },
    storage,
    mcp: mcp && serverOf(mcp),
    warnings,
  };
}

function toml(text: string, file: string): Record<string, unknown> {
  try {
    return parseToml(text);
  } catch (error) {
    throw new SkillError(`${file}:${errorMessage(error)}`);
  }
}

/** What the schema dropped is what it does not know. */
function noteUnknown(written: unknown, kept: unknown, path: Path, warn: Note): void {
  if (Array.isArray(written) && Array.isArray(kept)) {
    for (const [at, item] of written.entries()) noteUnknown(item, kept[at], [...path, at], warn);
  }
  if (!isRecord(written) || !isRecord(kept)) return;
  for (const [key, value] of Object.entries(written)) {
    if (Object.hasOwn(kept, key)) {
      noteUnknown(value, kept[key], [...path, key], warn);
      continue;
    }
    const meant = nearest(key, Object.keys(path.length === 0 ? schema.shape : kept));
    warn([...path, key], `is unknown and ignored${meant ? `. It may stand for "${meant}"` : ""}`);
  }
}

function interval(refresh: string | undefined, warn: Note): number | undefined {
  if (!refresh) return undefined;
  const [, count, unit = ""] = refresh.toLowerCase().match(/^(\d{1,6})\s*([smhd])$/) ?? [];
  const ms = Number(count) * (UNITS[unit] ?? 0);
  if (!ms) warn(["widget", "refresh"], "is ignored. Write a time such as 10m or 1h");
  return ms || undefined;
}

function serverOf({ command, args, url, env, transport }: NonNullable<Read["mcp"]>): Manifest["mcp"] {
  const remote = url && (!command || (transport && transport !== "stdio"));
  return { ...(remote ? { url } : { command: [command, ...args] }), env, transport };
}

function checkForHub({ id, version, description, category }: Read["skill"], fail: Note): void {
  const { length } = [...description];
  if (id.includes("_")) fail(["skill", "id"], "must have no _ to be published. Use -");
  if (!/^\d+\.\d+\.\d+$/.test(version)) fail(["skill", "version"], "must be X.Y.Z to be published, such as 1.0.0");
  if (length < 10 || length > 500)
    fail(["skill", "description"], `must have 10 to 500 characters to be published, and has ${length}`);
  if (!CATEGORIES.some((known) => known === category))
    fail(["skill", "category"], `must be one of ${CATEGORIES.join(", ")} to be published`);
}
