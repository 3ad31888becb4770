import { describe, expect, it } from "vitest";
import { Counts, labelText } from "../../../src/features/metrics/counts.ts";
import { countEvent } from "../../../src/features/metrics/observe.ts";
import { ANN, OWNER, startChat } from "../../support/chat.ts";
import { Paw } from "../../support/paw.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { range } from "../../support/util.ts";

async function scrape(paw) {
  const text = await (await paw.http("/metrics")).text();
  const samples = text.split("\n").filter((line) => line && !line.startsWith("#"));
  for (const line of samples) expect(line).toMatch(/^paw_\w+(\{(\w+="[^"]*",?)+\})? [\d.e+-]+$/);
  return Object.fromEntries(samples.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]));
}

it("counts from the start and through a reload, and names nobody", async () => {
  const { paw, model, ask } = await startChat({
    channel: { access: "allowlist" },
    config: ({ providers }) => ({
      providers: { local: { ...providers.local, models: { test: { price: { input: 1000, output: 2000 } } } } },
    }),
  });
  const usage = { input: 100, cached: 40, output: 10 };
  const calls = [
    ["list_dir", { path: "." }],
    [`made_up_for_${ANN}`, {}],
  ];
  model.respond = ({ results }) => (results.length === 0 ? { calls, usage } : { text: "Done.", usage });
  await ask(OWNER, "Look around");
  await ask(ANN, "Let me in");
  expect((await paw.http("/api/v1/reload", {})).status).toBe(200);
  await ask(ANN, "Please");

  const metrics = await scrape(paw);
  expect(metrics).toMatchObject({
    'paw_messages_total{channel="telegram",outcome="answered"}': 1,
    'paw_messages_total{channel="telegram",outcome="ignored"}': 2,
    'paw_messages_total{channel="telegram",outcome="failed"}': 0,
    'paw_turn_duration_seconds_bucket{le="1800"}': 1,
    paw_turn_duration_seconds_count: 1,
    'paw_deliveries_total{channel="telegram",state="sent"}': 1,
    'paw_tool_calls_total{tool="list_dir",result="ok"}': 1,
    'paw_tool_calls_total{tool="other",result="failed"}': 1,
    'paw_model_calls_total{model="local/test",result="ok"}': 2,
    'paw_tokens_total{model="local/test",kind="input"}': 120,
    'paw_tokens_total{model="local/test",kind="cached"}': 80,
    'paw_tokens_total{model="local/test",kind="output"}': 20,
    'paw_spend_usd_total{model="local/test"}': 0.24,
    'paw_channel_state{channel="telegram",state="connected"}': 1,
    'paw_queue_depth{queue="inbound"}': 0,
    paw_dead_letters: 0,
    paw_store_up: 1,
  });
  expect(Object.keys(metrics).join()).not.toMatch(new RegExp(`${OWNER}|${ANN}`));
  expect((await paw.http("/metrics", undefined, { headers: { authorization: "" } })).status).toBe(401);
});

it("leaves another node's events to that node", () => {
  const [counts, host] = [new Counts(), { config: { channels: { irc: {} } }, toolNames: [] }];
  const event = { type: "turn_complete", conversation: "irc:#room", outcome: "answered", ms: 5 };
  countEvent(counts, event, host);
  countEvent(counts, { ...event, node: "b" }, host);
  expect([...counts.messages.series]).toEqual([['{channel="irc",outcome="answered"}', 1]]);
});

it("bounds and escapes the model label", () => {
  const counts = new Counts();
  expect(new Set(range(500).map((n) => counts.modelLabel(`m${n}`))).size).toBe(101);
  expect(labelText({ model: 'a"\\\n' })).toBe(String.raw`{model="a\"\\\n"}`);
});

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();

  it("answers while the database is down", async () => {
    const paw = await Paw.start({ store: { url: await postgres.database() } });
    await paw.ask("Hello");
    await postgres.stop();
    const metrics = await scrape(paw);
    expect(metrics).toMatchObject({ paw_store_up: 0, 'paw_messages_total{channel="api",outcome="answered"}': 1 });
    expect(metrics).not.toHaveProperty("paw_dead_letters");
  });
});
