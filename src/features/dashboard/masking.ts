// The config file's text without its secrets, and the way back. It reads any text, since the file may be broken.
import { HttpError } from "../../contracts/errors.ts";
import { parseToml } from "../../kit/toml.ts";

const STRING = String.raw`"""(?:\\[^]|[^\\])*?(?:"{3,5}|$)|'''[^]*?(?:'{3,5}|$)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?`;
/** A value without quotes is a mistake or a number, and either may be a password. */
const BARE_VALUE = String.raw`(?<==[ \t]{0,40})[^\s"'#[{][^\n,}#]*(?<!\s)`;
const TOKEN = new RegExp(String.raw`#.*|${STRING}|${BARE_VALUE}|[^\s"'#=,[\]{}]+|[\n=[\]{}]`, "g");

const SECRET_WORD = "(?:token|key|secret|pass(?:word|wd|phrase)?|credentials?|auth(?:orization)?|cookie)";
const SECRET_KEY = new RegExp(`${SECRET_WORD}["']?$`, "i");
const SECRET_TABLE = /(?:^|\.)["']?(?:env|headers)["']?\./;
/** `--api-key` or `password:`, which the secret follows. */
const INTRODUCTION = new RegExp(`^-.*${SECRET_WORD}$|${SECRET_WORD}:$`, "i");
/** A password in an address, `?token=…` or `Bearer …`. */
const EMBEDDED = new RegExp(
  String.raw`://[^/:@\s]*:[^/\s]+@|${SECRET_WORD} ?= ?["']?[^\s"']|\bBearer [\w.~+/-]{8}`,
  "i",
);
const RANDOM = /(?=\w{0,23}\d)\w{24}/;
const REFERENCE = /(?<!\$)\$\{\s*\w+\s*\}/g;

const MARK = "<hidden ";
const STAND_IN = /"<hidden (\d+)>"|<hidden /g;

/** Whether a text is or holds a secret that paw knows by its value. */
export type Recognise = (text: string) => boolean;

type Span = [start: number, end: number];

export interface Masked {
  shown: string;
  /** The first is what `"<hidden 1>"` stands for, as it was written. */
  hidden: string[];
}

export function mask(text: string, known: Recognise): Masked {
  const hidden: string[] = [];
  let [shown, from] = ["", 0];
  for (const [start, end] of secretSpans(text, known, false)) {
    shown += `${text.slice(from, start)}"${MARK}${hidden.push(text.slice(start, end))}>"`;
    from = end;
  }
  return { shown: shown + text.slice(from), hidden };
}

/** Puts the secrets back. `shownLine` turns a line number of `text` into one of `edited`. */
export function unmask(edited: string, { shown, hidden }: Masked): { text: string; shownLine(line: number): number } {
  const origins: number[] = [];
  const restored: { span: Span; line: number; content: string }[] = [];
  let text = "";
  for (const [index, content] of edited.split("\n").entries()) {
    const line = index + 1;
    let grown = text.length;
    const whole = content.replace(STAND_IN, (standIn, number: string | undefined, at: number) => {
      const secret = hidden[Number(number) - 1];
      if (secret === undefined)
        throw refusal(line, "a hidden value was altered. Leave it as it was, or replace it all");
      restored.push({ span: [grown + at, grown + at + secret.length], line, content });
      grown += secret.length - standIn.length;
      return secret;
    });
    text += `${whole}\n`;
    origins.push(...whole.split("\n").map(() => line));
  }
  text = text.slice(0, -1);

  // A secret that has left its key may be unknown after a restart, so in a new place its value does not count.
  const byPlace = secretSpans(text, () => false, false);
  const oldLines = new Set(shown.split("\n"));
  for (const { span, line, content } of restored) {
    if (oldLines.has(content) || byPlace.some(([start, end]) => start <= span[0] && span[1] <= end)) continue;
    throw refusal(line, "a hidden value could show in this place. Put the line back, or write the value out");
  }
  return { text, shownLine: (line) => origins[line - 1] ?? line };
}

const refusal = (line: number, cause: string): HttpError => new HttpError(400, `Line ${line}: ${cause}.`);

function secretSpans(text: string, known: Recognise, inComment: boolean): Span[] {
  const spans: Span[] = [];
  for (const { token, start, role } of wordsOf(text)) {
    if (role === "comment") {
      spans.push(...inAComment(token, known).map(([from, to]): Span => [start + from, start + to]));
      continue;
    }
    const value = decoded(token);
    const literal = value.replace(REFERENCE, "");
    const looksSecret =
      (role === "credential" && !/^(Bearer|Basic|true|false)?\s*$/.test(literal)) ||
      EMBEDDED.test(literal) ||
      ((inComment || literal.includes("://")) && RANDOM.test(literal));
    if (known(value) || token.includes(MARK) || (looksSecret && role !== "name")) {
      spans.push([start, start + token.length]);
    }
  }
  return spans;
}

/** A "name" is a key's or a table's. A "credential" is a value in a place where secrets are put. */
interface Word {
  token: string;
  start: number;
  role: "comment" | "name" | "value" | "credential";
}

function* wordsOf(text: string): Generator<Word> {
  /** The keys of the lists and inline tables that are open. */
  let around: string[] = [];
  let [table, key, previous, inHeader] = ["", "", "\n", false];
  for (const { 0: token, index: start } of text.matchAll(TOKEN)) {
    if (token.startsWith("#")) {
      yield { token, start, role: "comment" };
      continue;
    }
    if (token === "\n") {
      inHeader = false;
      if (around.length > 0 || previous === "=") continue;
      key = "";
    } else if (token === "[" && (inHeader || previous === "\n" || opensTable(text, start))) {
      [table, key, inHeader, around] = ["", "", true, []];
    } else if (token === "[" || token === "{") {
      around.push(key);
    } else if (token === "]" || token === "}") {
      key = around.pop() ?? "";
    } else if (inHeader) {
      table += token;
      yield { token, start, role: "name" };
    } else if (previous !== "=" && token !== "=" && /^[ \t]*[=.]/.test(text.substring(start + token.length))) {
      key = previous.endsWith(".") || token.startsWith(".") ? key + token : token;
      yield { token, start, role: "name" };
    } else if (token !== "=") {
      const isCredential =
        SECRET_KEY.test(key) ||
        SECRET_TABLE.test([table, ...around, key].join(".")) ||
        INTRODUCTION.test(decoded(previous).slice(0, 100));
      yield { token, start, role: isCredential ? "credential" : "value" };
    }
    previous = token;
  }
}

/** Even where a bracket above was never closed. */
const opensTable = (text: string, at: number): boolean => /^\n\[+[a-z]/i.test(text.slice(at - 1, at + 3));

/** A line that was commented out keeps its secret. Where one is not a word by itself, all of the comment goes. */
function inAComment(comment: string, known: Recognise): Span[] {
  const spans = secretSpans(comment.replaceAll("#", " ").replace(/(?<=\w)'(?=\w)/g, " "), known, true);
  const rest = spans.reduceRight((left, [start, end]) => left.slice(0, start) + left.slice(end), comment);
  const hasMore = known(rest) || rest.includes(MARK) || spans.some(([, end]) => comment[end] === "#");
  return hasMore ? [[1, comment.length]] : spans;
}

function decoded(token: string): string {
  if (!/^["']/.test(token)) return token;
  try {
    return String(parseToml(`value = ${token}`).value);
  } catch {
    return token;
  }
}
