// The rule that holds whether or not the scanner notices anything. Everything here is pure.
import type { ToolAction } from "../../contracts/feature.ts";
import type { Reading, ToolCall, ToolContext, ToolTraits } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { isRecord, parseJson } from "../../kit/parse.ts";
import { fence } from "./fence.ts";
import { holdsLink, linksIn, namesLink, sentFor } from "./links.ts";

type Sending = Pick<ToolAction, "name" | "input" | "outward" | "past">;
type Tools = Pick<ToolTraits, "name" | "risk">[];

/** Its text was worded by a model that had read untrusted content. */
export const isTainted = ({ errand }: Turn): boolean => Boolean(errand?.mandate.tainted);

/** What the asker wrote in this turn. */
export const typedIn = (turn: Turn): string => (isTainted(turn) ? "" : turn.message.text);

/** Whether a text, read back later, would offer a link that this turn could not follow unasked. */
export const holdsNewLink = (text: string, { turn, past }: ToolContext, tools: Tools): boolean =>
  linksIn(fence(text)).some((url) =>
    sendsAnythingNew({ name: "fetch", input: { url }, outward: url, past }, typedIn(turn), tools),
  );

/** Whether the call could carry out words of the model's own. */
export function sendsAnythingNew(action: Sending, typed: string, tools: Tools): boolean {
  const link = sentFor(action.outward);
  if (link === undefined) return Boolean(action.outward);
  const vouches = ({ from, text, distrust, call }: Reading): boolean => {
    // A quoted message or an attached file may be the model's own work.
    if (from === "asker") return distrust === undefined && namesLink(text, link);
    // So may an error, a program's output, or an echo of the call.
    if (distrust !== "outside" || !call || call.failed) return false;
    if (tools.some(({ name, risk }) => name === call.name && risk === "exec")) return false;
    return repeats(action, call, link) || (holdsLink(text, link) && !holdsLink(valuesOf(call), link));
  };
  return !namesLink(typed, link) && !action.past.readings.some(vouches);
}

/** The address has gone out already, as when a long page is read in parts. */
function repeats({ name, input }: Sending, call: ToolCall, link: string): boolean {
  const before = fieldsOf(parseJson(call.arguments));
  const same = ([key, value]: [string, unknown]): boolean => sentFor(value) === link && sentFor(before[key]) === link;
  return call.name === name && Object.entries(fieldsOf(input)).some(same);
}

const fieldsOf = (input: unknown): Record<string, unknown> => (isRecord(input) ? input : {});

/** Every text in a call's arguments, without JSON's escapes. */
const valuesOf = (call: ToolCall): string => textsIn(parseJson(call.arguments)).join("\n");

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
