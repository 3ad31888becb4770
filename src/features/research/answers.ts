// Takes each step's outcome into the inquiry. Whatever a step gives or fails to give, the run can go on.
import * as z from "zod";
import { parseEach, parseJson } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import { wordsIn } from "../memory/api.ts";
import { hitsIn, pageIn } from "../web/api.ts";
import { spelling } from "./citations.ts";
import { roomForQuestions } from "./course.ts";
import { FINDINGS_PER_PAGE } from "./orders.ts";
import type { Step } from "./steps.ts";
import { addressOf, type Finding, type Inquiry, MAX_QUERY_LENGTH, type Page, sourcesOf } from "./types.ts";

const MAX_CLAIM_LENGTH = 300;
const MAX_QUOTE_LENGTH = 500;
/** In letters and digits. Anything shorter is in every page. */
const MIN_QUOTE_LENGTH = 8;
const MAX_PROBLEM_LENGTH = 200;

const line = (max: number): z.ZodType<string> =>
  z
    .string()
    .transform((text) => oneLine(text.toWellFormed(), max))
    .refine(Boolean);
const items = z.array(z.unknown());
const asked = line(MAX_QUERY_LENGTH);
const QUESTION = z.union([
  asked.transform((text) => ({ text, query: text })),
  z
    .object({ question: asked, query: asked.catch("") })
    .transform(({ question, query }) => ({ text: question, query: query || question })),
]);
const FINDING = z.object({ claim: line(MAX_CLAIM_LENGTH), quote: z.string().catch("") });
const GROUP = z.array(z.coerce.number());

const PLANNED = z.object({ questions: items.refine((all) => each(QUESTION, all).length > 0) });
const READ = z.object({ findings: items });
const CHECKED = z
  .object({ agree: items, conflict: items, questions: items })
  .partial()
  .refine((answer) => Object.keys(answer).length > 0);

const each = <T>(schema: z.ZodType<T>, all: unknown[] = []): T[] => parseEach(schema, all, () => {});

/** Models put prose, fences and their thoughts round the object. */
function objectIn<T>(schema: z.ZodType<T>, reply: string): T | undefined {
  const answer = reply.split("</think>").at(-1) ?? "";
  return schema.safeParse(parseJson(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1))).data;
}

/** False, with nothing changed, for a model's answer that is not in the form asked for. */
export function takeAnswer(inquiry: Inquiry, { kind, at }: Step, reply: string): boolean {
  const [question, page] = [inquiry.questions[at], inquiry.pages[at]];
  if (kind === "search" && question) {
    question.hits = hitsIn(reply).flatMap(({ url, title }) =>
      // An engine that echoes its query would let a model choose the address.
      question.query.includes(url) ? [] : { url: spelling(url), title },
    );
  } else if (kind === "fetch" && page) {
    takePage(inquiry, page, reply);
  } else if (kind === "read" && page) {
    const answer = objectIn(READ, reply);
    if (!answer) return false;
    takeFindings(inquiry, page, each(FINDING, answer.findings).slice(0, FINDINGS_PER_PAGE));
  } else if (kind === "plan") {
    const answer = objectIn(PLANNED, reply);
    if (!answer) return false;
    addQuestions(inquiry, answer.questions);
    inquiry.stage = "reading";
  } else {
    const answer = objectIn(CHECKED, reply);
    if (!answer) return false;
    takeCheck(inquiry, answer);
  }
  return true;
}

export function takeFailure(inquiry: Inquiry, { kind, at }: Step, notice: string): void {
  const [question, page] = [inquiry.questions[at], inquiry.pages[at]];
  // What follows the first line of a failed fetch is the server's own page.
  const problem = oneLine(notice.split("\n")[0] ?? "", MAX_PROBLEM_LENGTH);
  if (kind === "search" && question) {
    Object.assign(question, { hits: [], problem });
    inquiry.troubles.push(`A search failed: ${problem}`);
  } else if (kind === "fetch" && page) {
    page.problem = problem;
  } else if (kind === "read" && page) {
    const passage = closestPassage(page.text ?? "", `${inquiry.question} ${inquiry.questions[page.question]?.text}`);
    takeFindings(inquiry, page, passage ? [{ claim: `“${passage}”`, quote: passage }] : []);
    inquiry.troubles.push(`For some pages a passage stands in for the findings: ${problem}`);
  } else if (kind === "plan") {
    addQuestions(inquiry, [inquiry.question]);
    inquiry.stage = "reading";
    inquiry.troubles.push(`The question was searched for as it stands: ${problem}`);
  } else if (kind === "check") {
    inquiry.stage = "writing";
    inquiry.troubles.push(`The cross-check failed: ${problem}`);
  } else {
    inquiry.troubles.push(`No summary was written, so these are the bare findings: ${problem}`);
  }
}

function addQuestions(inquiry: Inquiry, written: unknown[] = []): void {
  const { questions } = inquiry;
  const most = questions.length + roomForQuestions(inquiry);
  for (const question of each(QUESTION, written)) {
    const known = questions.some(({ query }) => query.toLowerCase() === question.query.toLowerCase());
    if (!known && questions.length < most) questions.push(question);
  }
}

/** The one place where a page becomes a source. */
function takePage(inquiry: Inquiry, page: Page, result: string): void {
  const { redirectedTo, text } = pageIn(result);
  const sources = sourcesOf(inquiry);
  if (redirectedTo && URL.canParse(redirectedTo)) page.arrived = spelling(redirectedTo);
  if (text.trim() === "") page.problem = "It holds no text.";
  else if (sources.some((source) => addressOf(source) === addressOf(page))) page.problem = "It was read already.";
  else Object.assign(page, { number: sources.length + 1, text });
}

const withoutLinks = (text: string): string => text.replace(/\[([^[\]]{0,300})\]\([^\s)]{0,2000}\)/g, "$1");

/** A quote may differ from its page in case, spacing, punctuation and links, but a number keeps its point and sign. */
const letters = (text: string): string =>
  (
    withoutLinks(text)
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]|[.,-](?=\d)/gu) ?? []
  ).join("");

function takeFindings(inquiry: Inquiry, page: Page, found: z.output<typeof FINDING>[]): void {
  const { text = "", number: source = 0 } = page;
  const held = letters(text);
  for (const { claim, quote } of found) {
    const quoted = letters(quote);
    if (quoted.length < MIN_QUOTE_LENGTH || !held.includes(quoted)) inquiry.unquoted++;
    else inquiry.findings.push({ claim, quote: oneLine(quote, MAX_QUOTE_LENGTH), source, agreeing: [], opposing: [] });
  }
  page.text = undefined;
}

function closestPassage(text: string, question: string): string | undefined {
  const wanted = new Set(wordsIn(question));
  const passages = withoutLinks(text)
    .split("\n")
    .filter((passage) => letters(passage).length >= MIN_QUOTE_LENGTH)
    .map((passage) => oneLine(passage, MAX_CLAIM_LENGTH))
    .map((passage) => ({ passage, shared: new Set(wordsIn(passage).filter((word) => wanted.has(word))).size }));
  return passages.sort((a, b) => b.shared - a.shared || b.passage.length - a.passage.length)[0]?.passage;
}

function takeCheck(inquiry: Inquiry, { agree, conflict, questions }: z.output<typeof CHECKED>): void {
  const sites = new Map(sourcesOf(inquiry).map((page) => [page.number, siteOf(page)]));
  const relate = (groups: unknown[] | undefined, side: "agreeing" | "opposing"): void => {
    for (const group of each(GROUP, groups)) {
      const members = [...new Set(group)].flatMap((number): Finding | [] => inquiry.findings[number - 1] ?? []);
      for (const finding of members) {
        // A site that repeats itself confirms nothing.
        const others = members.filter((other) =>
          side === "agreeing" ? sites.get(other.source) !== sites.get(finding.source) : other !== finding,
        );
        finding[side] = [...new Set([...finding[side], ...others.map(({ source }) => source)])];
      }
    }
  };
  relate(agree, "agreeing");
  relate(conflict, "opposing");
  const before = inquiry.questions.length;
  addQuestions(inquiry, questions);
  if (inquiry.questions.length === before) inquiry.stage = "writing";
  else Object.assign(inquiry, { stage: "reading", round: inquiry.round + 1 });
}

const siteOf = (page: Page): string => new URL(addressOf(page)).host.replace(/^www\./, "");
