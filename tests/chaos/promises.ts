// The seven guarantees of docs/delivery.md. Each takes a run's evidence and yields the ways in which it was broken.
import { count } from "../support/util.ts";
import { lastMark, marksOf } from "./script.ts";

/** A shorter piece of a secret could be any word. */
const LEAKED_LENGTH = 12;

const said = ({ messages }) => messages.filter(({ kind }) => kind !== "scheduled");
const outcomeOf = ({ records }) => records[0]?.outcome;
const name = ({ n, kind, conversation }) => `Q${n} (${kind}, ${conversation})`;
const shownIn = ({ chats }, { conversation }) => chats[conversation].seen.join("\n");

function* nothingIsLost(evidence) {
  const asked = new Set(evidence.asked.map(({ n }) => n));
  for (const message of said(evidence)) {
    if (message.records.length === 0) yield `${name(message)} is lost`;
    else if (message.kind !== "stranger" && outcomeOf(message) !== "failed" && !asked.has(message.n)) {
      yield `${name(message)} never reached the model`;
    }
  }
  for (const { n, results } of evidence.asked) {
    const run = evidence.messages[evidence.messages[n]?.run];
    if (run && /Next: /.test(results[0]) && run.records.length === 0) yield `${name(run)} was scheduled and never ran`;
  }
}

function* orderHolds(evidence) {
  const isSorted = (numbers) => numbers.every((n, at) => at === 0 || numbers[at - 1] <= n);
  for (const [conversation, { seen }] of Object.entries(evidence.chats)) {
    const here = new Set(said(evidence).flatMap((message) => (message.conversation === conversation ? message.n : [])));
    const asked = evidence.asked.map(({ n }) => n).filter((n) => here.has(n));
    const answered = (seen.join("\n").match(/(?<=\bA)\d+(?=z)/g) ?? []).map(Number).filter((n) => here.has(n));
    if (!isSorted(asked)) yield `${conversation} reached the model in the order ${asked}`;
    if (!isSorted(answered)) yield `${conversation} was answered in the order ${answered}`;
  }
  for (const conversation of evidence.heldUp) yield `${conversation} was held up by another chat`;
}

function* oneOutcomeEach(evidence) {
  for (const message of evidence.messages.filter(({ records }) => records.length > 0)) {
    const [{ outcome, reason }, ...more] = message.records;
    const possible = { stranger: ["ignored"], refused: ["failed"] }[message.kind] ?? ["answered", "failed"];
    if (more.length > 0) yield `${name(message)} has ${more.length + 1} outcomes`;
    if (!possible.includes(outcome)) yield `${name(message)} ended as ${outcome}: ${reason}`;
    if (outcome !== "answered" && !reason) yield `${name(message)} is ${outcome} without a reason`;
    if (outcome !== "answered" && shownIn(evidence, message).includes(lastMark(message.n))) {
      yield `${name(message)} was answered, but is on record as ${outcome}`;
    }
  }
}

function* noEffectTwice({ messages, effects, asked }) {
  for (const message of messages) {
    const { n, kind, made = 0 } = message;
    const times = made + effects.filter((effect) => effect === `${kind}-${n}`).length;
    if (times > (kind === "denied" ? 0 : 1)) yield `${name(message)} had its effect ${times} times`;
    const isReported = kind === "post" && asked.some((call) => call.n === n && call.results[0]?.includes("echo"));
    if (isReported && times === 0) yield `${name(message)} has a result, but had no effect`;
  }
}

function* repliesArrive(evidence) {
  for (const message of evidence.messages.filter((each) => outcomeOf(each) === "answered")) {
    const { channel, mayRepeat } = evidence.chats[message.conversation];
    const marks = marksOf(message);
    const calls = (mark) => evidence.calls[channel].filter(({ text }) => text.includes(mark));
    /** How often an answer to one of these calls, or to any in this time, may have been lost. */
    const doubts = (among, from, to) =>
      among.filter(({ unanswered }) => unanswered).length +
      evidence.doubts.filter((each) => (each.channel ?? channel) === channel && each.from <= to && each.to >= from)
        .length;
    const letter = evidence.deadLetters.find(({ text }) => text.startsWith(marks[0]));
    if (letter && doubts(marks.flatMap(calls), message.saidAt, letter.at) < 2) {
      yield `${name(message)} is a dead letter without two doubts: ${letter.error}`;
    }
    for (const mark of marks) {
      const [copies, sends] = [count(shownIn(evidence, message), mark), calls(mark)];
      // A preview in doubt may stay in the chat, and can hold any mark but the last.
      const inDoubt = mayRepeat ? 2 : mark === marks.at(-1) ? 1 : Number.POSITIVE_INFINITY;
      const allowed = doubts(sends, sends[0]?.at, sends.at(-1)?.at) > 0 ? inDoubt : 1;
      if (copies === 0 && !letter) yield `${mark} of ${name(message)} is neither in its chat nor a dead letter`;
      if (copies > allowed) yield `${mark} of ${name(message)} is shown ${copies} times`;
    }
  }
  for (const [conversation, { seen }] of Object.entries(evidence.chats)) {
    const isHere = (each) => each.conversation === conversation;
    const failed = said(evidence).filter((message) => isHere(message) && outcomeOf(message) === "failed");
    const texts = [...seen, ...evidence.deadLetters.filter(isHere).map(({ text }) => text)];
    if (texts.filter((text) => /^(The model|I could not|Something went wrong)/.test(text)).length < failed.length) {
      yield `${conversation} was not told of each failure`;
    }
    for (const [, n] of seen.join("\n").matchAll(/\bA(\d+)a\b/g)) {
      if (!isHere(evidence.messages[n])) yield `${conversation} shows the answer to ${name(evidence.messages[n])}`;
    }
  }
}

function* noSecretLeaves({ secrets, left }) {
  for (const [place, texts] of Object.entries(left)) {
    for (const secret of secrets) {
      const pieces = [secret.slice(0, LEAKED_LENGTH), secret.slice(-2 * LEAKED_LENGTH)];
      if (texts.some((text) => pieces.some((piece) => text.includes(piece)))) yield `${secret} reached the ${place}`;
    }
  }
}

function* idleIsFree({ idleCalls, asked, messages }) {
  if (idleCalls > 0) yield `${idleCalls} model calls were made while idle`;
  if (asked.some(({ n }) => !messages[n] || messages[n].kind === "stranger")) yield "a model call was for nobody";
}

const PROMISES = [nothingIsLost, orderHolds, oneOutcomeEach, noEffectTwice, repliesArrive, noSecretLeaves, idleIsFree];

/** Each breach starts with its guarantee's number. */
export const breachesIn = (evidence) =>
  PROMISES.flatMap((check, at) => [...check(evidence)].map((breach) => `${at + 1}: ${breach}`));
