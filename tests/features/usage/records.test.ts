import { describe, expect, it } from "vitest";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { ANN, BOB, GUEST, OWNER, start } from "./rig.ts";

const models = { test: { price: { input: 2, output: 10, cached_input: 0.2 } } };

describe("a call's cost", () => {
  it("comes from the price, with cache reads and writes at their own rates", async () => {
    const details = { cached_tokens: 500_000, cache_write_tokens: 400_000 };
    const { ask, report } = await start({ models, usage: { input: 1e6, output: 1e5, prompt_tokens_details: details } });
    await ask(ANN, "Q1");
    const { today, agents, users } = await report();
    expect(today).toEqual({ calls: 1, unpriced: 0, tokens: 1.1e6, usd: expect.closeTo(0.2 + 0.1 + 1 + 1) });
    expect([agents, users]).toMatchObject([[{ name: "default", today }], [{ name: `telegram:${ANN}`, today }]]);
  });

  it.each([
    [0.5, 0.5],
    [0, 3],
  ])("that the provider gives as %d is recorded as %d", async (cost, usd) => {
    const { ask, report } = await start({ models, usage: { input: 1e6, output: 1e5, cost } });
    await ask(ANN, "Q1");
    expect((await report()).today.usd).toBe(usd);
  });

  it("is estimated when the provider reports zeros, and nothing when it refuses", async () => {
    const { model, ask, report } = await start({ usage: { input: 0, output: 0 } });
    await ask(ANN, "word ".repeat(600));
    model.respond = () => ({ status: 400 });
    await ask(BOB, "Q1");
    const { today } = await report();
    expect(today.calls).toBe(1);
    expect(today.tokens).toBeGreaterThan(1000);
  });
});

it("/usage shows an owner everything, a member their own, a group nobody else's, and a guest nothing", async () => {
  const limits = { daily_usd: 7, user_daily_tokens: 50_000 };
  const { telegram, ask } = await start({ models, limits });
  for (const user of [ANN, BOB, BOB, GUEST]) await ask(user, "Q1");
  const own = await ask(ANN, "/usage");
  expect(own).toMatch(/Today: 1,000 tokens in 1 call, \$0\.0028.*You: 1,000 of 50,000 tokens/s);
  expect(own).not.toMatch(/\$7|telegram:/);
  expect(await ask(OWNER, "/usage")).toMatch(
    /Today: 4,000 tokens in 4 calls.*everyone: \$0\.01 of \$7\.00.*telegram:1003: 2,000 tokens.*guests: 1,000 tokens/s,
  );
  telegram.sayIn(-5, OWNER, "/usage");
  expect((await telegram.shows(-5, /Your usage/)).text).toContain("Today: 0 tokens");
  expect(await ask(GUEST, "/usage")).toMatch(/may not use/);
});

it("reports only the days that are kept, and only to whoever has the token", async () => {
  const { paw, ask } = await start({ store: { retention_days: 7 } });
  expect(await ask(OWNER, "/usage")).toContain("Last 7 days");
  expect((await fetch(`${paw.url}/api/v1/usage`)).status).toBe(401);
});

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();

  it("records a call in its answer's own transaction, and holds a cap over a restart", async () => {
    const url = await postgres.database();
    const { paw, ask, report, ownerHeard } = await start({ models, store: { url }, limits: { daily_tokens: 1000 } });
    await ask(ANN, "Q1");
    await paw.stop();
    await paw.start();
    expect(await ask(ANN, "Q2")).toMatch(/daily limit/);
    expect(await ownerHeard()).toHaveLength(1);
    expect((await report()).today).toEqual({ calls: 1, unpriced: 0, tokens: 1000, usd: 0.0028 });

    const sql = "SELECT u.xmin = e.xmin AS same FROM usage_calls u JOIN entries e USING (turn)";
    expect(await postgres.query(url, sql)).toEqual([{ same: true }, { same: true }]);
  });
});
