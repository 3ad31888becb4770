// SIGKILL just before and just after each commit of two turns, then a restart.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { INTERRUPTED } from "../../src/agent/history.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { SQLITE } from "../support/store.ts";
import { count, until } from "../support/util.ts";
import { ANN, drained, useProbe } from "./rig.ts";

const create = useProbe();
const PRELOAD = `--require ${JSON.stringify(join(import.meta.dirname, "probe/kill-at-commit.cjs"))}`;
const TIMEOUT_MS = 600_000;

/** Resolves to what users and the world saw in the end, or to `undefined` if there were not that many commits. */
async function killedAt(point, first, url) {
  const { telegram, model, paw, effects } = await create({ store: url ? { url } : SQLITE });
  for (const text of [first, "Q2"]) telegram.say(ANN, text);
  const doomed = paw.spawn(["start"], { NODE_OPTIONS: PRELOAD, KILL_AT: point, KILL_ON_POSTGRES: url ?? "" });
  await until("the kill or both answers", () => doomed.signalCode || telegram.texts(ANN).includes("A2."));
  doomed.kill("SIGTERM");
  if ((await doomed.exited) === 0) return undefined;

  await paw.start();
  await telegram.shows(ANN, /A2/);
  await drained(paw);
  const { dead } = (await paw.status()).queues;
  await paw.kill();
  const repeats = count(paw.output, "is sent once more");
  return { texts: telegram.texts(ANN), requests: model.requests, effects: effects(), dead, repeats };
}

/** Checks what holds for every turn, and resolves to what each kill left. */
async function everyKill(when, first, modelCalls, database = () => undefined) {
  const runs = [];
  for (let n = 1; ; n++) {
    const point = `${when} ${n}`;
    const run = await killedAt(point, first, await database());
    if (!run) return runs;
    const replies = run.texts.filter((text, i) => text !== run.texts[i - 1]);
    expect(replies, point).toEqual([expect.any(String), "A2."]);
    // Only the send that the kill left in doubt may repeat, once, and the log says so.
    expect(run.texts.length - replies.length, point).toBeLessThanOrEqual(Math.min(1, run.repeats));
    expect(run.dead, point).toBe(0);
    expect(run.requests.length, point).toBeLessThanOrEqual(modelCalls + 1);
    const history = run.requests.at(-1).body.messages.filter(({ role }) => role === "user");
    expect(
      history.map(({ content }) => content),
      point,
    ).toEqual([first, "Q2"]);
    runs.push({ reply: replies[0], effects: run.effects });
  }
}

async function toolTurn(when, database = () => undefined) {
  const first = 'act {"text":"paid"}';
  const runs = await everyKill(when, first, 3, database);
  const done = { reply: "Got: paid", effects: ["paid"] };
  const unknown = (effects) => ({ reply: `Got: ${INTERRUPTED}`, effects });
  expect(runs.length).toBeGreaterThanOrEqual(5);
  for (const run of runs) expect([done, unknown([]), unknown(["paid"])]).toContainEqual(run);

  // Other writes can shift the count, so the two moments of doubt are aimed at by name.
  const [point, ran] = when === "before" ? ["before 1 result", ["paid"]] : ["after 1 started", []];
  const { texts, effects } = await killedAt(point, first, await database());
  expect({ reply: texts[0], effects }).toEqual(unknown(ran));
}

describe.each(["before", "after"])("killed just %s each commit", { timeout: TIMEOUT_MS }, (when) => {
  it("answers plain turns in order, and loses none", async () => {
    const runs = await everyKill(when, "Q1", 2);
    expect(runs.length).toBeGreaterThanOrEqual(3);
    for (const { reply } of runs) expect(reply).toBe("A1.");
  });

  it("never runs a tool with outside effects twice", () => toolTurn(when));
});

describe.skipIf(noPostgres)("on PostgreSQL", { timeout: TIMEOUT_MS }, () => {
  const postgres = usePostgres();
  it("never runs a tool twice, whichever commit a kill comes before", () =>
    toolTurn("before", () => postgres.database()));
});
