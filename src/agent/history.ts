// From stored entries to what a model may see, within a budget. Everything here is pure.
import type { ModelMessage } from "../contracts/backend.ts";
import type { Attachment } from "../contracts/message.ts";
import type { Input, Turn } from "../contracts/turn.ts";
import { shorten } from "../kit/text.ts";
import type { Entry, Recorded } from "../store/transcript.ts";

export const INTERRUPTED = "The call was interrupted and its outcome is unknown. It was not run again.";
const WITHHELD = "(Shown only to the person who asked.)";
const IMAGE_TOKENS = 1500;
const MESSAGE_TOKENS = 5;
/** No text is cut shorter than this to make a prompt fit. */
const MIN_KEPT_LENGTH = 200;

/** A `ModelMessage` whose images are still references. */
export type Line =
  | Extract<ModelMessage, { role: "assistant" }>
  | { role: "user"; text: string; images: Attachment[] }
  | (Omit<Extract<ModelMessage, { role: "tool" }>, "images"> & { images?: Attachment[] });

/** One turn as the model sees it. History is dropped in whole exchanges, so a call never loses its result. */
export interface Exchange {
  lines: Line[];
  lastSeq: number;
}

export interface History {
  summary?: string;
  exchanges: Exchange[];
}

/** Whose eyes the history is for. */
export interface Audience {
  /** Sees the results of their own tool calls. In a direct chat nobody else is present, and all results show. */
  user: string | undefined;
  direct: boolean;
  model: string | undefined;
}

/** Search finds the text by the key that follows it, so their order is fixed. */
export function userEntry({ caller, message }: Turn, { text, images, taken: _, ...rest }: Input): Entry {
  return { type: "user", user: caller.id, name: message.direct ? undefined : caller.name, text, images, ...rest };
}

export function readHistory(entries: readonly Recorded[], audience: Audience): History {
  const summary = entries.findLast((entry) => entry.type === "summary");
  const replayFrom = entries.findLast(({ type }) => type === "replay_refused")?.seq ?? 0;
  const turns = new Map<string, Recorded[]>();
  for (const entry of entries) {
    if (entry.seq > (summary?.through ?? 0)) turns.get(entry.turn)?.push(entry) ?? turns.set(entry.turn, [entry]);
  }
  const exchanges: Exchange[] = [];
  let notes = "";
  for (const turn of turns.values()) {
    if (turn[0]?.type === "note") notes += `[Note from paw]\n${turn[0].text}\n[End of note]\n\n`;
    const exchange = toExchange(turn, notes, audience, replayFrom);
    if (!exchange) continue;
    exchanges.push(exchange);
    notes = "";
  }
  return { summary: summary?.text, exchanges };
}

function toExchange(turn: Recorded[], notes: string, audience: Audience, replayFrom: number): Exchange | undefined {
  const [asked] = turn;
  if (asked?.type !== "user" || turn.some(({ type }) => type === "discarded")) return undefined;
  const text = asked.name === undefined ? asked.text : `${asked.name}: ${asked.text}`;
  const lines: Line[] = [{ role: "user", text: notes + text, images: asked.images }];
  const showResults = audience.direct || asked.user === audience.user;
  for (const [at, entry] of turn.entries()) {
    if (entry.type !== "assistant") continue;
    const replay = entry.model === audience.model && entry.seq > replayFrom ? entry.replay : undefined;
    lines.push({ role: "assistant", text: entry.text, calls: entry.calls, replay });
    for (const { id, name } of entry.calls) {
      const found = turn.find((later, index) => index > at && later.type === "result" && later.call === id);
      const result = found?.type === "result" ? found : { text: INTERRUPTED, failed: true, images: undefined };
      const shown = showResults ? { text: result.text, images: result.images } : { text: WITHHELD };
      lines.push({ role: "tool", call: id, name, ...shown, failed: result.failed });
    }
  }
  return { lines, lastSeq: turn.at(-1)?.seq ?? asked.seq };
}

/** Errs on the high side: three bytes are a token of Chinese, and less than one of English. */
export const textTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 3);

export function lineTokens(lines: readonly Line[]): number {
  let tokens = 0;
  for (const line of lines) {
    tokens += MESSAGE_TOKENS + textTokens(line.text);
    if (line.role !== "assistant") tokens += (line.images?.length ?? 0) * IMAGE_TOKENS;
    if (line.role === "assistant") for (const call of line.calls) tokens += textTokens(call.name + call.arguments);
  }
  return tokens;
}

export const historyTokens = ({ summary = "", exchanges }: History): number =>
  exchanges.reduce((sum, { lines }) => sum + lineTokens(lines), textTokens(summary));

/** How many of the newest exchanges fit in `budget` tokens. */
export function newestThatFit(exchanges: readonly Exchange[], budget: number): number {
  let left = budget;
  const tooOld = exchanges.findLastIndex(({ lines }) => {
    left -= lineTokens(lines);
    return left < 0;
  });
  return exchanges.length - tooOld - 1;
}

/** The newest lines that fit. The last exchange always stays, with its longest texts cut if need be. */
export function fit({ summary, exchanges }: History, budget: number): Line[] {
  const preface =
    summary && `[Summary of the conversation so far]\n${shorten(summary, budget / 2)}\n[End of summary]\n\n`;
  const left = budget - textTokens(preface ?? "");
  const kept = Math.max(1, newestThatFit(exchanges, left));
  let lines = exchanges.slice(-kept).flatMap((exchange) => exchange.lines);
  for (let longest = left * 3; kept === 1 && longest > MIN_KEPT_LENGTH && lineTokens(lines) > left; ) {
    longest = Math.floor(longest * 0.8);
    lines = (exchanges.at(-1)?.lines ?? []).map((line) => shortenLine(line, longest));
  }
  const [first, ...rest] = lines;
  return first && preface ? [{ ...first, text: preface + first.text }, ...rest] : lines;
}

function shortenLine(line: Line, max: number): Line {
  const text = shorten(line.text, max);
  if (line.role !== "assistant") return { ...line, text };
  // Providers parse a call's arguments, so what is left of them must still be a JSON object.
  const calls = line.calls.map((call) =>
    call.arguments.length > max
      ? { ...call, arguments: JSON.stringify({ truncated: shorten(call.arguments, max) }) }
      : call,
  );
  return { ...line, text, calls };
}
