// What each key of a flow's file may hold. How the keys fit together is for check.ts.
import * as z from "zod";
import { id, integer, oneOf, table, text } from "../../contracts/settings.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../kit/time.ts";
import { EDGE_KINDS, type Edge, LANGUAGES, LIMITS, NAME, type NodeKind, type NodeOf, STRATEGIES } from "./types.ts";

/** An approval request shows a program whole, and an owner has to be able to read it. */
export const MAX_CODE_LENGTH = 3000;
const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, min: MINUTE, h: HOUR };

/** Not a number when it cannot be read. */
export function timeoutMs(timeout: number | string): number {
  const [, amount, unit = "s"] = String(timeout).match(/^\s*(\d+(?:\.\d+)?)(?:\s*([a-z]+))?\s*$/) ?? [];
  return Math.ceil(Number(amount) * Number(UNITS[unit]));
}

const name = id.pipe(z.string().regex(NAME, "must be up to 64 letters, digits, - and _"));
const prose = z.string().refine((value) => value.trim() !== "", "must not be empty");
const values = z.record(z.string(), z.json(), "must be a table");
const template = z.union([z.string(), values], "must be a text, or a table of texts, numbers and lists").optional();
const expression = z.preprocess((value) => (typeof value === "boolean" ? String(value) : value), text.max(2000));
const speaker = { agent: text.optional(), model: text.optional() };
const strategy = oneOf(STRATEGIES).optional();

const common = {
  retries: integer(0, LIMITS.retries).optional(),
  timeout: z
    .union([z.number(), z.string()], 'must be seconds, or a text such as "5m"')
    .refine(
      (value) => timeoutMs(value) > 0 && timeoutMs(value) <= DAY,
      'must be seconds, or a text such as "30s", "5m" or "1h", and at most a day',
    )
    .optional(),
  cell: name.optional(),
};

const node = <Kind extends NodeKind, Keys extends z.core.$ZodShape>(kind: Kind, keys: Keys) =>
  table({ id: name, kind: oneOf([kind]), ...keys, ...common });

export const NODES: { [Kind in NodeKind]: z.ZodType<NodeOf<Kind>> } = {
  trigger: node("trigger", {}),
  agent: node("agent", { ...speaker, prompt: prose.optional() }),
  tool: node("tool", { tool: text, arguments: values.optional() }),
  http: node("http", {
    url: text,
    method: text.regex(/^[a-z]+$/i, "must be a method such as GET or POST").optional(),
    headers: z.record(z.string(), z.string()).optional(),
    body: template,
  }),
  condition: node("condition", { when: expression }),
  data: node("data", { template, expression: expression.optional() }),
  code: node("code", { language: oneOf(LANGUAGES).optional(), code: prose.max(MAX_CODE_LENGTH) }),
  loop: node("loop", { ...speaker, flow: name.optional(), prompt: prose.optional() }),
  group: node("group", { flow: name }),
  squad: node("squad", { agents: z.array(text).min(1).max(10), ...speaker, prompt: prose.optional(), strategy }),
  memory: node("memory", { content: prose.optional() }),
  recall: node("recall", { query: prose.optional() }),
  merge: node("merge", { ...speaker, strategy }),
  error: node("error", { message: prose.optional() }),
  output: node("output", { template }),
};

export const isKind = (kind: string): kind is NodeKind => Object.hasOwn(NODES, kind);

export const EDGE: z.ZodType<Edge> = table({
  from: id,
  to: id,
  kind: oneOf(EDGE_KINDS).optional(),
  when: expression.optional(),
});

const tables = (header: string): z.ZodArray<z.ZodRecord> =>
  z.array(z.record(z.string(), z.unknown()), {
    error: ({ code }) =>
      code === "invalid_type" ? `needs each entry under a line [[${header}]], with two brackets` : undefined,
  });

export const FILE = table({
  name: id.optional(),
  description: z.string().trim().max(500).optional(),
  collapse: z.boolean().optional(),
  nodes: tables("nodes").min(1).max(LIMITS.nodes),
  edges: tables("edges").max(LIMITS.edges).default([]),
});
