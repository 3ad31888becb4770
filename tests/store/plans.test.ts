// paw never runs ANALYZE, so SQLite plans a statement for a million rows as it does for ten.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { answer, Model } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { SQLITE, sql } from "../support/store.ts";

const MEMBER = 1002;
/** These do not grow with the number of messages. */
const SMALL = ["sqlite_schema", "schemas", "secrets", "nodes", "owner_code", "given_up"];
const CALLS = [
  ["memory_store", { content: "Likes green tea" }],
  ["schedule", { prompt: "Make tea", every: "1h" }],
  ["delegate", { task: "Count the cups" }],
];

/** Every statement of a run in which messages arrive, tools are called, and a sub-agent reports. */
async function statementsOfARun() {
  const [telegram, model] = [await startTelegram(), await Model.start()];
  model.respond = (request) =>
    request.said.endsWith("Go on") && request.results.length === 0 ? { calls: CALLS } : answer(request);
  const paw = await Paw.create({
    ...model.config,
    store: SQLITE,
    limits: { daily_tokens: 1_000_000 },
    channels: { telegram: { ...telegram.config, allow: [MEMBER] } },
  });
  const log = join(paw.folder, "statements");
  paw.argv.unshift("--require", join(import.meta.dirname, "record-sql.cjs"));
  await paw.start({ SQL_LOG: log });
  await paw.ask("Go on");
  await paw.ask("Which tea?");
  telegram.say(MEMBER, "Q1");
  await telegram.shows(MEMBER, /A1/);
  await paw.status();
  await paw.stop();
  const all = readFileSync(log, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { paw, statements: all.filter((text) => /^\s*(SELECT|INSERT|UPDATE|DELETE|WITH)/.test(text)) };
}

it("reads neither a whole table nor a whole conversation for a message, a tool call or a poll", async () => {
  const { paw, statements } = await statementsOfARun();
  const named = (where) => sql(paw, `SELECT name FROM sqlite_schema WHERE ${where}`).map(({ name }) => name);
  const growing = named("type = 'table' AND sql NOT LIKE '%VIRTUAL%'").filter((name) => !SMALL.includes(name));
  const partial = named("type = 'index' AND sql LIKE '% WHERE %'");
  const slow = statements.flatMap((text) => {
    const steps = sql(paw, `EXPLAIN QUERY PLAN ${text}`, ...(text.match(/\?/g) ?? []).map(() => null));
    return steps.flatMap(({ detail }) => {
      const [, how, table, index] = detail.match(/^(SCAN|SEARCH) (\w+)(?: USING (?:COVERING )?INDEX (\w+))?/) ?? [];
      if (!growing.includes(table) || partial.includes(index)) return [];
      const wholeChat = /^(inbox|outbox|entries)$/.test(table) && /\((conversation|transcript)=\?\)$/.test(detail);
      return how === "SCAN" || (wholeChat && !/DESC LIMIT|MAX\(/.test(text)) ? `${detail}, in: ${text}` : [];
    });
  });
  expect(statements.join()).toMatch(/INSERT INTO memories.*INSERT INTO schedules.*distrust/s);
  expect(slow).toEqual([]);
});
