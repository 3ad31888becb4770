// Fills in `{{…}}`, in one pass and with the escaping of the place where it stands, so that data stays data.
import { isRecord, parseJson } from "../../kit/parse.ts";
import { asJson, asText, jsonIn } from "./expression.ts";
import type { FlowNode, Table } from "./types.ts";

const BRACES = String.raw`\{\{ *([\p{L}\p{N}_.-]+) *\}\}`;
const PLACEHOLDER = new RegExp(BRACES, "gu");
/** A string that never ends matches too. Otherwise the search would begin again at each quote in it. */
const STRING_OR_PLACEHOLDER = new RegExp(String.raw`"(?:[^"\\]|\\.)*"?|${BRACES}`, "gu");
export const WHOLE = new RegExp(`^${BRACES}$`, "u");

/** What a node hands on. */
export interface Value {
  text: string;
  /** A stranger may have written some of it, or a model that had read such a thing. */
  untrusted?: boolean;
  /** A dry run's stand-in for what only a real run can give. */
  unknown?: boolean;
}

/** A text that was made from these values. */
export const madeFrom = (text: string, sources: Value[]): Value => ({
  text,
  untrusted: sources.some(({ untrusted }) => untrusted),
  unknown: sources.some(({ unknown }) => unknown),
});

export const joined = (values: Value[]): Value => madeFrom(values.map(({ text }) => text).join("\n\n"), values);

export const isVariable = (name: string): boolean => /^(input|flow\.input|nodes\.[^.]+|json(\.[^.]+)*)$/.test(name);

/** Every name in double braces, variable or not. */
export const namesIn = (template: unknown): string[] =>
  Array.from(asText(template).matchAll(PLACEHOLDER), ([, name = ""]) => name);

const TEMPLATE_KEYS = ["prompt", "arguments", "url", "headers", "body", "template", "content", "query", "message"];

export const templatesOf = (node: FlowNode): [key: string, template: unknown][] =>
  Object.entries(node).filter(([key]) => TEMPLATE_KEYS.includes(key));

export const rename = (template: string, to: (name: string) => string | undefined): string =>
  template.replace(PLACEHOLDER, (whole, name: string) => to(name) ?? whole);

/** A table, or a text that is written as a JSON object or list, as JSON in which every placeholder is in a string. */
export function jsonTemplate(template: string | Table): string | undefined {
  if (typeof template !== "string") return JSON.stringify(template);
  const quoted = template.replace(STRING_OR_PLACEHOLDER, (found, name?: string) => (name ? `"${found}"` : found));
  return typeof parseJson(quoted) === "object" ? quoted : undefined;
}

export const inJsonString = (text: string): string => JSON.stringify(text).slice(1, -1);

export interface Variables {
  input: Value;
  flowInput: Value;
  node(id: string): Value | undefined;
}

/** Fills one node's templates, and remembers what went into them. */
export class Filler {
  readonly used: Value[] = [];

  constructor(private readonly variables: Variables) {}

  text(template: string, encode: (value: Value) => string = ({ text }) => text): string {
    return rename(template, (name) => (isVariable(name) ? encode(this.#value(name)) : undefined));
  }

  /** A string that is nothing but `{{json.…}}` becomes that value, whatever its type. `guard` gets each insertion. */
  json(template: string, guard: (json: string) => string = String): string {
    return template.replace(STRING_OR_PLACEHOLDER, (string) => {
      const [, name = ""] = string.slice(1, -1).match(WHOLE) ?? [];
      if (isVariable(name) && name.startsWith("json")) return guard(asJson(this.#field(name)));
      return this.text(string, ({ text }) => guard(inJsonString(text)));
    });
  }

  /** As JSON if it is written as that. With no quotes, as in `[{{input}}]`, it is more likely prose. */
  any(template: string | Table): string {
    const json = typeof template === "string" && !template.includes('"') ? undefined : jsonTemplate(template);
    return json === undefined ? this.text(String(template)) : this.json(json);
  }

  /** One placeholder alone is the whole address. Anywhere else it is one piece of it. */
  url(template: string): string {
    if (WHOLE.test(template))
      return this.text(template, ({ text }) => text.trim().replace(/[{}]/g, encodeURIComponent));
    return this.text(template, ({ text }) => {
      if (/^\.\.?$/.test(text)) throw new Error(`"${text}" cannot be a piece of an address.`);
      return encodeURIComponent(text);
    });
  }

  #value(name: string): Value {
    const { input, flowInput, node } = this.variables;
    if (name.startsWith("json")) return { ...input, text: asText(this.#field(name)) };
    const value = name === "input" ? input : name === "flow.input" ? flowInput : node(name.slice("nodes.".length));
    if (value) this.used.push(value);
    return value ?? { text: "" };
  }

  #field(name: string): unknown {
    const { input } = this.variables;
    this.used.push(input);
    if (input.unknown) return input.text;
    let found = jsonIn(input.text);
    if (found === undefined) throw new Error(`{{${name}}} needs an input that is JSON.`);
    for (const key of name.split(".").slice(1)) {
      found = Array.isArray(found) ? found[Number(key)] : isRecord(found) ? ownValue(found, key) : undefined;
      if (found === undefined) throw new Error(`The input has nothing at {{${name}}}.`);
    }
    return found;
  }
}

const ownValue = (record: Record<string, unknown>, key: string): unknown =>
  Object.hasOwn(record, key) ? record[key] : undefined;
