import { columns, oneLine } from "../../kit/text.ts";
import { elapsed } from "../../kit/time.ts";
import { Zone } from "../../kit/zone.ts";
import { stamp } from "./moment.ts";
import type { DeadLetterPage, Outage, Trace, TracedMessage } from "./types.ts";
import { verdictOf } from "./wording.ts";

const MAX_SHOWN_ID_LENGTH = 300;

const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");

export function traceText({ conversation, timezone, notes, messages, outages }: Trace): string {
  const zone = new Zone(timezone);
  const message = (each: TracedMessage): string => {
    const thread = each.conversation === conversation ? "" : ` in ${oneLine(each.conversation, MAX_SHOWN_ID_LENGTH)}`;
    const rows = each.steps.map(({ at, type, ms, text }) => [
      stamp(zone, at).slice(11),
      type,
      (ms === undefined ? "" : elapsed(ms)).padStart(7),
      text,
    ]);
    const said = `${each.sender ?? "paw"}${thread}: ${each.text || "(its text is not kept)"}`;
    return `${stamp(zone, each.at)}  [${verdictOf(each)}]  ${said}\n${indented(columns(rows))}`;
  };
  const outage = ({ from, to, text }: Outage): string =>
    `${stamp(zone, from)}  [outage]  ${to === undefined ? "Until now" : `For ${elapsed(to - from)}`}, ${text}`;
  const timeline = [
    ...messages.map((each) => ({ at: each.at, text: message(each) })),
    ...outages.map((each) => ({ at: each.from, text: outage(each) })),
  ].sort((a, b) => a.at - b.at);
  const heading = `${oneLine(conversation, MAX_SHOWN_ID_LENGTH)}, with times in ${timezone}`;
  return [heading, ...timeline.map(({ text }) => text), notes.join("\n")].filter(Boolean).join("\n\n");
}

export function lettersText({ letters, next }: DeadLetterPage, timezone: string): string {
  if (letters.length === 0) return "There are no dead letters.";
  const zone = new Zone(timezone);
  const blocks = letters.map(({ id, kind, conversation, at, text, error, in_doubt }) => {
    const doubt = in_doubt ? "\nIt may have arrived, so a retry needs --force." : "";
    return `${id}  ${stamp(zone, at)}  ${kind} in ${conversation}\n${indented(`${text}\nWhy: ${error}${doubt}`)}`;
  });
  const older = next ? ` --before ${next} shows older ones.` : "";
  return [...blocks, `Use \`paw dead retry ID\` or \`paw dead drop ID\`.${older}`].join("\n\n");
}
