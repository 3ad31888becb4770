// Fallback, deadlines and compaction, through the built daemon.
import { describe, expect, it } from "vitest";
import { MAX_SUMMARY_CALLS } from "../../src/agent/compaction.ts";
import { answer } from "../support/model.ts";
import { count, never, range, until } from "../support/util.ts";
import { ANN, obey, sql, useProbe, watch } from "./rig.ts";

const create = useProbe();
const GROUP = -100500;
const OVERFLOW = {
  status: 400,
  error: { code: "context_length_exceeded", message: "maximum context length exceeded" },
};
const FILLER = "word ".repeat(600);
const isSummary = ({ body }) => body.messages[0].content.startsWith("Summarise");
const summarising = (request) => (isSummary(request) ? { text: "THE GIST" } : obey(request));

async function start({ window = 128_000, fallback = [], limits = {} } = {}) {
  const rig = await create(({ model }) => ({
    providers: { local: { ...model.config.providers.local, context_window: window } },
    agents: { default: { model: "local/test", fallback } },
    limits,
  }));
  rig.model.respond = summarising;
  await rig.paw.start();
  return rig;
}

describe("a failing model", () => {
  it("has its draft replaced by the fallback's answer, and the events show it", async () => {
    const { telegram, model, paw } = await start({ fallback: ["local/spare"] });
    const events = await watch(paw);
    async function* half() {
      yield "Half an ans";
      await telegram.shows(GROUP, /Half/);
    }
    model.respond = (request) => (request.body.model === "test" ? { pieces: half(), cut: true } : answer(request));
    telegram.mention(GROUP, ANN, "Q1");
    await telegram.shows(GROUP, /A1/);
    expect(telegram.texts(GROUP)).toEqual(["A1."]);
    expect(await until("the event", () => events.find(({ type }) => type === "fallback"))).toMatchObject({
      from: "local/test",
      to: "local/spare",
    });
    expect(JSON.stringify(sql(paw, "SELECT entry FROM entries"))).not.toContain("Half");
  });

  it("is given up when its first chunk or a later one is late, but not while it keeps streaming", async () => {
    const { model, paw } = await start({ limits: { first_chunk_seconds: 3, next_chunk_seconds: 2 } });
    async function* stalls() {
      yield "Well";
      await never;
    }
    const scripts = {
      silent: () => never,
      stalls: () => ({ pieces: stalls() }),
      steady: () => ({ pieces: range(35).map(() => "x"), gapMs: 100 }),
    };
    model.respond = ({ said }) => scripts[said]();
    expect(await Promise.all(Object.keys(scripts).map((name) => paw.ask(name, name)))).toEqual([
      expect.stringMatching(/not answering.*within 3 s/s),
      expect.stringMatching(/not answering.*within 2 s/s),
      "x".repeat(35),
    ]);
    expect(model.requests).toHaveLength(3);
  });

  it("does not see again the message that it refused", async () => {
    const { model, paw } = await start();
    model.respond = (request) => (request.raw.includes("indigestible") ? { status: 400 } : answer(request));
    expect(await paw.ask("indigestible")).toContain("could not answer");
    expect(await paw.ask("Q1")).toBe("A1.");
  });
});

describe("compaction", () => {
  it("keeps a long chat within the window, and deletes nothing", async () => {
    const { model, paw } = await start({ window: 8000 });
    for (const i of range(12)) expect(await paw.ask(`${FILLER} Q${i}`)).toBe(`A${i}.`);
    expect(Math.max(...model.requests.map(({ raw }) => raw.length))).toBeLessThan(8000 * 3);
    const summaries = model.requests.filter(isSummary);
    expect(summaries.length).toBeLessThan(12);
    expect(summaries[0].said).toContain("Q0");
    expect(summaries.at(-1).said).toContain("THE GIST");
    expect(model.requests.at(-1).raw).toContain("THE GIST");
    expect(count(JSON.stringify(sql(paw, "SELECT entry FROM entries")), FILLER)).toBe(12);
  });

  it("summarises a conversation of 200 short turns, though they would fit", async () => {
    const { paw, model } = await create();
    model.respond = summarising;
    await paw.start();
    for (const n of range(200)) await paw.http("/api/v1/messages", { chat: "test", text: `Q${n}` });
    expect(await paw.ask("Q200")).toBe("A200.");
    expect(model.requests.filter(isSummary)).toHaveLength(1);
    expect(model.requests.at(-1).raw).toMatch(/THE GIST.*Q181.*Q200/s);
    expect(model.requests.at(-1).raw).not.toContain("Q180");
  });

  it("answers after an overflow when the window is smaller than paw was told", async () => {
    const { model, paw } = await start();
    model.respond = (request) => (request.raw.length > 15_000 ? OVERFLOW : summarising(request));
    for (const i of range(8)) expect(await paw.ask(`${FILLER} Q${i}`)).toBe(`A${i}.`);
    expect(model.requests.at(-1).raw).toContain("THE GIST");
  });

  it("fits huge tool results into a small window", async () => {
    const { model, paw } = await start({ window: 8000 });
    const huge = (nth) => ({ calls: [["probe_act", { text: "x", n: 200_000 + nth }]] });
    model.respond = ({ raw, results }) =>
      raw.length > 24_000 ? OVERFLOW : results.length < 4 ? huge(results.length) : { text: "Done." };
    expect(await paw.ask("go")).toBe("Done.");
    expect(model.requests).toHaveLength(5);
    for (const result of model.requests.at(-1).results) expect(result).toContain("truncated");
  });

  it("is bounded when everything overflows, and tells the user", async () => {
    const { model, paw } = await start();
    for (const i of range(6)) await paw.ask(`${FILLER} Q${i}`);
    model.requests.length = 0;
    model.respond = () => OVERFLOW;
    expect(await paw.ask("Q6")).toContain("too long for the model's context");
    expect(model.requests.length).toBeLessThanOrEqual(4 + MAX_SUMMARY_CALLS);
  });

  it("is tried once in a turn of many steps when it fails, and the turn goes on", async () => {
    const { model, paw } = await start({ window: 8000 });
    model.respond = (request) => (isSummary(request) ? { status: 400 } : obey(request));
    for (const i of range(6)) await paw.ask(`${FILLER} Q${i}`);
    model.requests.length = 0;
    expect(await paw.ask('act {"text":"a"}')).toBe("Got: a");
    expect(model.requests.filter(isSummary)).toHaveLength(1);
  });

  it("holds no other chat while the retry after it hangs, and releases its own", async () => {
    const { model, paw } = await start({ limits: { first_chunk_seconds: 3 } });
    for (const i of range(3)) await paw.ask(`${FILLER} Q${i}`);
    const hangs = ({ raw, said }) => said.endsWith("Q3") && raw.includes("THE GIST");
    model.respond = (request) => (hangs(request) ? never : request.said === "Q3" ? OVERFLOW : summarising(request));
    const hung = paw.ask("Q3");
    await until("the retry", () => model.requests.some(hangs));
    expect(await Promise.race([hung, paw.ask("Q4", "other")])).toBe("A4.");
    expect(await hung).toContain("not answering");
    expect(await paw.ask("Q5")).toBe("A5.");
  });
});
