// Between a flow's text and its graph. Everything here is pure.
import { stringify } from "smol-toml";
import type * as z from "zod";
import { suggestion } from "../../contracts/settings.ts";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import { keyName, lineFinder, type Path, parseToml } from "../../kit/toml.ts";
import { checkGraph, type Fault, type Known } from "./check.ts";
import { asText } from "./expression.ts";
import { EDGE, FILE, isKind, NODES } from "./schema.ts";
import { type Checked, type FlowNode, type Graph, LIMITS, type Problem } from "./types.ts";

const MAX_PROBLEMS = 100;
const TYPES: Record<string, string> = {
  string: "a text in quotes",
  boolean: "true or false",
  int: "a whole number",
  array: "a list",
  record: "a table",
};

export function parseFlow(toml: string, known: Known): Checked {
  const unreadable = (line: number, message: string): Checked => ({ toml, graph: null, problems: [{ line, message }] });
  if (Buffer.byteLength(toml) > LIMITS.fileBytes) return unreadable(1, `It is over ${LIMITS.fileBytes} bytes.`);
  let raw: Record<string, unknown>;
  try {
    raw = parseToml(toml);
  } catch (error) {
    const [line, ...cause] = errorMessage(error).split(": ");
    return unreadable(Number(line) || 1, cause.join(": "));
  }
  const faults: Fault[] = [];
  const graph = readGraph(raw, faults);
  const lineOf = lineFinder(toml);
  const shown = (graph ? checkGraph(graph, known) : faults).slice(0, MAX_PROBLEMS);
  const problems = shown.map((fault) => placed(fault, raw, lineOf(fault.path))).sort((a, b) => a.line - b.line);
  return { toml, graph, problems };
}

function readGraph(raw: unknown, faults: Fault[]): Graph | null {
  const read = <T>(schema: z.ZodType<T>, value: unknown, at: Path): T[] => {
    const { data, error } = schema.safeParse(value, { reportInput: true, error: wording });
    for (const issue of error?.issues ?? []) {
      const path = [...at, ...issue.path.filter((step) => typeof step !== "symbol")];
      const missing = issue.code !== "custom" && issue.input === undefined;
      faults.push({ path, message: missing ? "is missing" : issue.message });
    }
    return data === undefined ? [] : [data];
  };
  const [file] = read(FILE, raw, []);
  if (!file) return null;
  const nodes = file.nodes.flatMap((node, at) => {
    const kind = asText(node.kind ?? "").trim();
    if (isKind(kind)) return read<FlowNode>(NODES[kind], node, ["nodes", at]);
    const message = `${kind ? `"${oneLine(kind, 40)}" is unknown` : "is missing"}. ${suggestion(kind, Object.keys(NODES))}`;
    faults.push({ path: ["nodes", at, "kind"], message });
    return [];
  });
  const edges = file.edges.flatMap((edge, at) => read(EDGE, edge, ["edges", at]));
  return faults.length > 0 ? null : { ...file, nodes, edges };
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") return `must be ${TYPES[issue.expected] ?? `a ${issue.expected}`}`;
  if (issue.code === "invalid_value") return `must be one of: ${issue.values.join(", ")}`;
  const unit = { string: " characters", array: " entries" }[String(issue.origin)] ?? "";
  if (issue.code === "too_big") return `must be at most ${issue.maximum}${unit}`;
  if (issue.code === "too_small") return unit ? "must not be empty" : `must be at least ${issue.minimum}`;
  return undefined;
}

function placed({ path, message }: Fault, raw: Record<string, unknown>, line: number): Problem {
  const [list = "", at, ...key] = path;
  const sentence = (subject: string): string => oneLine(`${subject} ${message}`, 500).replace(/(?<![.?])$/, ".");
  const items = raw[list];
  const item: unknown = Array.isArray(items) && typeof at === "number" ? items[at] : undefined;
  if (!isRecord(item) || typeof at !== "number") return { line, message: sentence(keyName(path)) };
  if (list === "edges") {
    const ends = [item.from, item.to].map((end) => asText(end ?? "?")).join(" -> ");
    return { line, edge: at, message: sentence(`edge ${ends}: ${keyName(key)}`) };
  }
  return { line, node: at, message: sentence(`node ${item.id ? `"${asText(item.id)}"` : at + 1}: ${keyName(key)}`) };
}

/** A text of several lines is written as such, for whoever edits the file by hand. */
export function toToml({ edges, ...graph }: Record<string, unknown>): string {
  const written = stringify(Array.isArray(edges) && edges.length === 0 ? graph : { ...graph, edges });
  return written.replace(/^(\w+) = "(.*\\n.*)"$/gm, (_line, key: string, text: string) => {
    const lines = text.replace(/\\./g, (sequence) => (sequence === "\\n" ? "\n" : sequence));
    return `${key} = """\n${lines}"""`;
  });
}
