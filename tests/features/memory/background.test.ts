import { describe, expect, it } from "vitest";
import { ANN, BOB, OWNER } from "../../support/chat.ts";
import { answer } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { usePostgres } from "../../support/postgres.ts";
import { SQLITE } from "../../support/store.ts";
import { json, serve, until } from "../../support/util.ts";
import { startMemory } from "./rig.ts";
import { vectorOf } from "./topics.ts";

const isCapture = ({ body }) => body.messages[0].content.includes("long-term memory");

const { PAW_TEST_PGVECTOR, CI } = process.env;

it("captures facts in the background, replaces outdated ones, and touches nobody else's", async () => {
  const { ask, model, stored, comesToHold, paw } = await startMemory({}, { memory: { capture: true } });
  const answers = [];
  model.respond = (request) => (isCapture(request) ? { text: answers.shift() ?? "[]" } : answer(request));
  await ask(BOB, "/remember Bob lives in Rome");
  answers.push('```json\n[{"content": "Ann lives in Rome", "importance": 5}, {"content": ""}]\n```');
  await ask(ANN, "I live in Rome");
  await comesToHold("Ann lives in Rome");

  answers.push("I found nothing.", '[{"content": "Ann lives in Bern", "category": "home", "replaces": [1, "#2"]}]');
  await ask(ANN, "hello");
  await ask(2000, "a guest lives in Oslo");
  await ask(ANN, "I now live in Bern");
  await comesToHold("Ann lives in Bern");
  expect(await stored()).toMatchObject([
    { content: "Ann lives in Bern", source: "capture", category: "fact", importance: 5 },
    { content: "Bob lives in Rome" },
  ]);
  const captures = model.requests.filter(isCapture);
  expect(captures).toHaveLength(3);
  expect(captures[2].said).toMatch(/#2 .* Ann lives in Rome/);
  expect(captures[2].said).not.toContain("Bob");
  expect(paw.output).toContain("not a JSON array");
});

async function embedsWithinCaps(store) {
  const embedded = [];
  const { url } = await serve((_request, response, body) => {
    const { input } = JSON.parse(body);
    embedded.push(...input);
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    json(response, 200, { data, usage: { prompt_tokens: input.includes("costly") ? 900_000 : 7 } });
  });
  const { ask, seenBy, paw } = await startMemory({}, ({ providers }) => ({
    store,
    providers: { ...providers, vectors: { type: "openai-compatible", base_url: url } },
    memory: { embedding_model: "vectors/small" },
    limits: { user_daily_tokens: 500_000 },
  }));
  await ask(OWNER, "hello");
  await paw.http("/api/v1/memory", { holder: `telegram:${ANN}`, content: "my puppy is Rex" });
  expect(embedded).toEqual([]);
  await ask(ANN, "hello");
  await until("the memory's vector", async () => (await ask(ANN, "/recall dog")).includes("Rex"));
  expect(await seenBy(ANN, "what is my dog called?")).toContain("Rex");

  await ask(ANN, "/recall costly");
  const calls = embedded.length;
  expect(await ask(ANN, "/recall rex")).toContain("my puppy is Rex");
  expect(embedded).toHaveLength(calls);
  expect(await (await paw.http("/api/v1/usage")).text()).toContain("vectors/small");
}

it("embeds on the asker's account, within their cap, and never for someone without memories", () =>
  embedsWithinCaps(SQLITE));

describe.skipIf(!PAW_TEST_PGVECTOR && !CI)("with pgvector", () => {
  const postgres = usePostgres(PAW_TEST_PGVECTOR ?? "");
  it("embeds likewise", async () => embedsWithinCaps({ url: await postgres.database() }));
});

it("names a wrong model in the config", async () => {
  const paw = await Paw.create({ memory: { capture_model: "nowhere/x", backfill: true } });
  const { code, stderr } = await paw.cli("config", "check");
  expect(code).toBe(78);
  expect(stderr).toMatch(/memory.capture_model must be PROVIDER\/MODEL/);
  expect(stderr).toMatch(/memory.backfill needs a model/);
});
