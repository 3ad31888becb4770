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
  const plainOn = (channel) => (forged) =>
    forged.messages.find(
      ({ n, kind, conversation, records }) =>
        `${kind} ${records[0]?.outcome} ${conversation}`.startsWith(`plain answered ${channel}`) &&
        forged.chats[conversation].seen.filter((text) => text.includes(lastMark(n))).length === 1 &&
        !forged.deadLetters.some(({ text }) => text.includes(lastMark(n))),
    );
  const [plain, onSlack] = [plainOn("telegram"), plainOn("slack")];
  const ofKind = ({ messages }, kind) => messages.find((message) => message.kind === kind);
  const seen = (forged, message = plain(forged)) => forged.chats[message.conversation].seen;
  const record = (forged, outcome, message = plain(forged)) => message.records.fill({ outcome });
  const effect = (forged, kind) => forged.effects.push(`${kind}-${ofKind(forged, kind).n}`);
  const leak = (place) => (forged) => forged.left[place].push(`a ${forged.secrets.at(-1)} b`);
  function doubt(forged, always) {
    forged.doubts = always ? [{ from: 0, to: Date.now() }] : [];
    for (const call of Object.values(forged.calls).flat()) call.unanswered = false;
  }
  const repeat = (pick, times, inDoubt) => (forged) => {
    const message = pick(forged);
    doubt(forged, inDoubt);
    seen(forged, message).push(lastMark(message.n).repeat(times));
  };
  function bury(forged) {
    doubt(forged, false);
    forged.deadLetters = [{ text: `A${plain(forged).n}a`, at: Date.now() }];
  }
  function hush(forged) {
    forged.deadLetters = [];
    seen(forged, ofKind(forged, "refused")).splice(0);
  }

  it.for([
    ["a lost message", /^1: .*is lost/, (f) => plain(f).records.pop()],
    ["an answer from no model", /^1: .*never reached/, (f) => f.asked.splice(0)],
    ["a lost run", /^1: .*never ran/, (f) => f.messages.map(({ made, records }) => made && records.pop())],
    ["turns out of order", /^2: .*reached the model in the order/, (f) => f.asked.reverse()],
    ["replies out of order", /^2: .*answered in the order/, (f) => seen(f).reverse()],
    ["a chat that waits for another", /^2: .*held up/, (f) => f.heldUp.push("slack:D1")],
    ["two outcomes", /^3: .*2 outcomes/, (f) => plain(f).records.push({ outcome: "answered" })],
    ["no outcome", /^3: .*ended as working/, (f) => record(f, "working")],
    ["no reason", /^3: .*without a reason/, (f) => record(f, "failed", ofKind(f, "refused"))],
    ["a false record", /^3: .*on record as failed/, (f) => record(f, "failed")],
    ["a command run twice", /^4: .*exec/, (f) => [effect(f, "exec"), effect(f, "exec")]],
    ["a denied command run", /^4: .*denied/, (f) => effect(f, "denied")],
    ["a schedule made twice", /^4: .*scheduled/, (f) => Object.assign(ofKind(f, "scheduled"), { made: 2 })],
    ["a lost reply", /^5: .*neither in its chat nor a dead letter/, (f) => seen(f).splice(0)],
    ["a repeat without doubt", /^5: .*plain, telegram.*shown 2 times/, repeat(plain, 1, false)],
    ["two repeats", /^5: .*shown 3 times/, repeat(plain, 2, true)],
    ["a repeat that a look-up would spare", /^5: .*slack.*shown 2 times/, repeat(onSlack, 1, true)],
    ["a dead letter without cause", /^5: .*without two doubts/, bury],
    ["a silent failure", /^5: .*not told/, hush],
    ["a reply in the wrong chat", /^5: slack.*shows the answer/, (f) => seen(f, onSlack(f)).push(`A${plain(f).n}a`)],
    ...["model", "chat", "log", "dashboard"].map((place) => [`a secret in the ${place}`, /^6: /, leak(place)]),
    ["a call while idle", /^7: .*idle/, (f) => f.idleCalls++],
    ["a call for a stranger", /^7: .*nobody/, (f) => f.asked.push({ n: ofKind(f, "stranger").n })],
  ])("%s", ([, breach, forge], { skip }) => {
    skip(!evidence, "the run did not finish");
    const forged = structuredClone(evidence);
    forge(forged);
    expect(breachesIn(forged)).toContainEqual(expect.stringMatching(breach));
  });
});
