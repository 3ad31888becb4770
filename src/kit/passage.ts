// Parts of a long text, as a model reads and names them.
import { clip, plural } from "./text.ts";

/** Below the cap on a tool's result, which would cut out the middle. */
const MAX_PAGE_LENGTH = 28_000;
const MAX_LISTED_MATCHES = 5;

/** Whole lines from the one numbered `first`, and where to go on when there are more. */
export function page(text: string, first: number, limit: number): string {
  if (text === "") return "(The file is empty.)";
  const lines = text.replace(/\n$/, "").split("\n");
  if (first > lines.length) throw new Error(`It has only ${plural(lines.length, "line")}.`);
  const shown: string[] = [];
  let room = MAX_PAGE_LENGTH;
  for (const line of lines.slice(first - 1, first - 1 + limit)) {
    if (line.length > room && shown.length > 0) break;
    shown.push(line.length > room ? `${clip(line, room)}[line truncated: it has ${line.length} characters]` : line);
    room -= line.length + 1;
  }
  const last = first - 1 + shown.length;
  const whole = shown.join("\n");
  if (shown.length === lines.length) return text.endsWith("\n") ? `${whole}\n` : whole;
  const more = last < lines.length ? ` Truncated: go on with offset ${last + 1}.` : "";
  return `${whole}\n[Lines ${first}-${last} of ${lines.length}.${more}]`;
}

/** Where `wanted` stands. Throws unless that is exactly one place. */
export function onlyMatch(text: string, wanted: string): number {
  const found: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && found.length <= MAX_LISTED_MATCHES; at = text.indexOf(wanted, at + 1))
    found.push(at);
  const lineOf = (at: number): number => text.slice(0, at).split("\n").length;
  const [first] = found;
  if (first !== undefined && found.length === 1) return first;
  if (first !== undefined) {
    const lines = found.slice(0, MAX_LISTED_MATCHES).map(lineOf).join(", ");
    const more = found.length > MAX_LISTED_MATCHES ? " and more" : "";
    throw new Error(`old_text is there more than once, on lines ${lines}${more}. Include more of the text around it.`);
  }
  const squeeze = (part: string): string => part.replace(/\s+/g, "");
  if (squeeze(wanted) && squeeze(text).includes(squeeze(wanted)))
    throw new Error("old_text is there only with different spaces, tabs or line breaks. Copy it exactly.");
  throw new Error("old_text is not there. Read it again, and copy the text exactly.");
}
