import { describe, expect, it, onTestFinished, vi } from "vitest";
import { BackendError } from "../../../src/contracts/errors.ts";
import { Embedder } from "../../../src/features/memory/embedder.ts";
import { change } from "../../../src/features/memory/records.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { range, scratch, until } from "../../support/util.ts";
import { openMemory, person } from "./rig.ts";
import { vectorOf } from "./topics.ts";

/** The folder with the programs of a PostgreSQL that has pgvector. */
const { PAW_TEST_PGVECTOR, CI } = process.env;
if (!PAW_TEST_PGVECTOR) console.warn("PAW_TEST_PGVECTOR is not set, so the tests that need pgvector cannot run.");

const { signal } = new AbortController();

async function create(place) {
  const memory = await openMemory(place);
  const provider = { calls: [], errors: [], answer: (texts) => texts.map(vectorOf) };
  const host = {
    store: memory.store,
    config: { memory: { min_similarity: 0.35 } },
    log: { warn() {} },
    emit: ({ message }) => provider.errors.push(message),
    changed() {},
    embed: async (_turn, _model, texts) => provider.calls.push(texts) && provider.answer(texts),
  };
  const using = (model = "p/one") => {
    const embedder = new Embedder(host, model);
    return {
      embedder,
      fill: async (holder = undefined) => embedder.catchUp(await memory.spaces(holder), {}, signal, 1000),
      ask: async (text) => {
        const meaning = await embedder.meaningOf(text, {}, signal);
        return memory.find(text, { meaning: meaning && { ...meaning, until: Number.POSITIVE_INFINITY } });
      },
    };
  };
  return { ...memory, provider, using, ...using() };
}

function withVectors(place) {
  it("finds by meaning, however far back, but nothing unrelated and nobody else's", async () => {
    const { keep, fill, ask } = await create(await place());
    await keep(["my puppy is Rex", ...range(1100).map((n) => `espresso ${n}`), "a text with no direction"]);
    await keep(["his puppy is Fido"], person("chat:bob"));
    await Promise.all([fill(), fill(person("chat:bob"))]);
    expect(await ask("dog")).toEqual(["my puppy is Rex"]);
    expect(await ask("bicycle")).toEqual([]);
    expect(await ask("direction")).toEqual(["a text with no direction"]);
  });

  it("puts what matches both ways first", async () => {
    const { keep, fill, ask } = await create(await place());
    await keep(["dog Rex", "puppy Max"]);
    await fill();
    expect(await ask("dog")).toEqual(["dog Rex", "puppy Max"]);
  });

  it("embeds anew for another model, another length or another text, and never mixes them", async () => {
    const { store, keep, fill, using, provider } = await create(await place());
    const [{ id }] = await keep(["puppy Rex"]);
    await fill();
    const second = using("p/two");
    expect([await second.ask("dog"), await second.ask("rex")]).toEqual([[], ["puppy Rex"]]);
    await second.fill();
    expect(await second.ask("dog")).toEqual(["puppy Rex"]);

    provider.answer = (texts) => texts.map((text) => [0, ...vectorOf(text)]);
    expect(await second.ask("dog")).toEqual([]);
    await second.fill();
    expect(await second.ask("dog")).toEqual(["puppy Rex"]);

    await store.write((tx) => change(tx, id, { content: "espresso" }));
    expect(await second.ask("dog")).toEqual([]);
    await second.fill();
    expect(await second.ask("coffee")).toEqual(["espresso"]);
  });

  it("backfills everyone's, and after a restart calls no model for what is done", async () => {
    const { store, keep, embedder, using, provider } = await create(await place());
    await keep(range(40).map((n) => `puppy ${n}`));
    await keep(["espresso"], person("chat:bob"));
    const stop = new AbortController();
    const running = embedder.backfill(stop.signal);
    await until("the vectors", async () => (await store.all("SELECT id FROM memory_vectors")).length === 41);
    stop.abort();
    await running;
    await using().fill();
    expect(provider.calls.map(({ length }) => length)).toEqual([32, 8, 1]);
  });

  it("passes over a text that the model refuses", async () => {
    const { keep, fill, ask, provider, embedder, spaces } = await create(await place());
    await keep(["too long", "puppy Rex"]);
    provider.answer = (texts) => {
      if (texts.includes("too long")) throw new BackendError("invalid", "no");
      return texts.map(vectorOf);
    };
    await fill();
    expect([await ask("dog"), await embedder.isBehind(await spaces())]).toEqual([["puppy Rex"], false]);
  });

  it("searches by keyword while the provider is down, and leaves it alone for a while", async () => {
    const { keep, ask, provider } = await create(await place());
    await keep(["puppy Rex"]);
    provider.answer = () => Promise.reject(new BackendError("unavailable", "HTTP 503"));
    expect([await ask("rex"), await ask("rex")]).toEqual([["puppy Rex"], ["puppy Rex"]]);
    expect([provider.calls.length, provider.errors]).toEqual([1, [expect.stringMatching(/keyword alone.*503/)]]);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
    onTestFinished(() => vi.useRealTimers());
    await ask("rex");
    expect(provider.calls).toHaveLength(2);
  });
}

describe("sqlite-vec", () => withVectors(async () => ({ home: scratch() })));

describe.skipIf(!PAW_TEST_PGVECTOR && !CI)("pgvector", () => {
  const postgres = usePostgres(PAW_TEST_PGVECTOR ?? "");
  withVectors(async () => ({ url: await postgres.database() }));
});

describe.skipIf(noPostgres)("PostgreSQL without pgvector", () => {
  const postgres = usePostgres();
  it("searches by keyword, pays for no embeddings, and says what to install", async ({ skip }) => {
    const { store, keep, fill, ask, provider } = await create({ url: await postgres.database() });
    skip(Boolean(await store.get("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")), "it has pgvector");
    await keep(["puppy Rex"]);
    await fill();
    expect([await ask("rex"), provider.calls]).toEqual([["puppy Rex"], []]);
    expect(provider.errors).toEqual([expect.stringContaining("Install pgvector")]);
  });
});
