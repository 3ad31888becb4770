// A short run by default. `npm run chaos` sets the seed, the length and the engine.
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { usePostgres } from "../support/postgres.ts";
import { needProgram } from "../support/programs.ts";
import { FAULTS } from "./plan.ts";
import { breachesIn } from "./promises.ts";
import { chaos, countsOf } from "./run.ts";
import { lastMark } from "./script.ts";

const { seed = 1, seconds = 9, engine = "sqlite" } = JSON.parse(process.env.PAW_CHAOS ?? "{}");
const postgres = engine === "postgres" ? usePostgres() : undefined;
needProgram("prlimit");
let evidence: Awaited<ReturnType<typeof chaos>>;

it(`keeps the seven guarantees with seed ${seed} on ${engine}`, { timeout: (600 + 10 * seconds) * 1000 }, async () => {
  evidence = await chaos({ seed, seconds, postgres });
  const [counts, breaches] = [countsOf(evidence), breachesIn(evidence)];
  const lines = Object.entries({ ...counts, breaches: breaches.length }).map(([what, n]) => `${what.padEnd(26)}${n}`);
  process.stdout.write(`\nChaos, seed ${seed}, ${seconds} s, ${engine}\n${lines.join("\n")}\n\n`);
  const file = join(tmpdir(), `paw-chaos-${engine}-${seed}.json`);
  const crashes = evidence.left.log[0].match(/(unhandled|crashed): .*/g) ?? [];
  if (breaches.length + crashes.length > 0) writeFileSync(file, JSON.stringify(evidence));
  expect([...breaches, ...crashes], `The evidence is in ${file}`).toEqual([]);

  // A run that did little would prove little.
  expect(Object.keys(evidence.faults).sort()).toEqual([...FAULTS].sort());
  expect(counts.answered).toBeGreaterThan(counts.messages / 2);
  expect(Math.min(counts["outside effects"], counts["scheduled runs"])).toBeGreaterThan(0);
  for (const texts of Object.values(evidence.left)) expect(texts.some((text) => /redacted/i.test(text))).toBe(true);
});

describe("the checks notice", () => {
  // The run's first messages come before any fault: one from each chat, starting with Telegram's.
  const first = ({ messages }) => messages[0];
  const seen = (forged, message = first(forged)) => forged.chats[message.conversation].seen;
  const ofKind = ({ messages }, kind) => messages.find((message) => message.kind === kind);
  const inDoubt = (forged) => forged.doubts.push({ from: 0, to: Date.now() });
  const repeat = (forged, message = first(forged)) => seen(forged, message).unshift(lastMark(message.n));
  const onSlack = ({ messages }) => messages.find(({ conversation }) => conversation.startsWith("slack"));
  const leak = (place) => (forged) => forged.left[place].push(`a ${forged.secrets.at(-1)} b`);
  const effect = (forged, kind) => forged.effects.push(`${kind}-${ofKind(forged, kind).n}`);
  const bury = (forged) => forged.deadLetters.push({ text: "A0a", at: first(forged).saidAt });
  const without = (list, unwanted) => list.splice(0, list.length, ...list.filter((item) => !unwanted(item)));

  it.for([
    ["a lost message", /^1: Q0 .* is lost/, (forged) => first(forged).records.pop()],
    ["an answer from no model", /^1: .*never reached/, (forged) => without(forged.asked, ({ n }) => n === 0)],
    ["a lost run", /^1: .*never ran/, ({ messages }) => messages.map(({ made, records }) => made && records.pop())],
    ["turns out of order", /^2: .*reached the model in the order/, ({ asked }) => asked.reverse()],
    ["replies out of order", /^2: .*answered in the order/, (forged) => seen(forged).reverse()],
    ["a chat that waits for another", /^2: .*held up/, ({ heldUp }) => heldUp.push("slack:D1")],
    ["two outcomes", /^3: .*2 outcomes/, (forged) => first(forged).records.push({ outcome: "answered" })],
    ["no outcome", /^3: .*ended as working/, (forged) => first(forged).records.fill({ outcome: "working" })],
    ["no reason", /^3: .*without a reason/, (forged) => ofKind(forged, "refused").records.fill({ outcome: "failed" })],
    ["a false record", /^3: .*on record as failed/, (forged) => first(forged).records.fill({ outcome: "failed" })],
    ["a command run twice", /^4: .*exec/, (forged) => [effect(forged, "exec"), effect(forged, "exec")]],
    ["a denied command run", /^4: .*denied/, (forged) => effect(forged, "denied")],
    ["a schedule made twice", /^4: .*scheduled/, (forged) => Object.assign(ofKind(forged, "scheduled"), { made: 2 })],
    ["a lost reply", /^5: A0a .*neither/, (forged) => seen(forged).shift()],
    ["a repeat without doubt", /^5: .*shown 2 times/, repeat],
    ["two repeats", /^5: .*shown 3 times/, (forged) => [inDoubt(forged), repeat(forged), repeat(forged)]],
    ["a repeat that a look-up would spare", /^5: .*slack.*2 times/, (f) => [inDoubt(f), repeat(f, onSlack(f))]],
    ["a dead letter without cause", /^5: .*without two doubts/, bury],
    ["a silent failure", /^5: .*not told/, (f) => without(seen(f, ofKind(f, "refused")), (text) => /^The/.test(text))],
    ["a reply in the wrong chat", /^5: slack.*shows the answer to Q0/, (f) => seen(f, onSlack(f)).push("A0a")],
    ...["model", "chat", "log", "dashboard"].map((place) => [`a secret in the ${place}`, /^6: /, leak(place)]),
    ["a call while idle", /^7: .*idle/, (forged) => forged.idleCalls++],
    ["a call for a stranger", /^7: .*nobody/, (forged) => forged.asked.push({ n: ofKind(forged, "stranger").n })],
  ])("%s", ([, breach, forge], { skip }) => {
    skip(!evidence, "the run did not finish");
    const forged = structuredClone(evidence);
    forge(forged);
    expect(breachesIn(forged)).toContainEqual(expect.stringMatching(breach));
  });
});
