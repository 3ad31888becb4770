// A model's stream, from its bytes to its events: in any pieces, cut off anywhere, and with any part damaged.
import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { NativeBackend } from "../../backends/native/backend.ts";
import { TagFilter } from "../../backends/native/tags.ts";
import { BackendError } from "../../src/contracts/errors.ts";
import { sse, user } from "../backends/native/support.ts";
import { cutAt, damaged, holds, NO_CAUSE, oddValue, places, textOf } from "./rig.ts";

const [INPUT, HALVES] = [{ city: "Köln" }, ['{"city":', '"Köln"}']];
const WHOLE = { text: "Grüße 😀", calls: [["weather", JSON.stringify(INPUT)]] };
const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const added = (index, delta) => ({ type: "content_block_delta", index, delta });
const begun = (index, content_block) => ({ type: "content_block_start", index, content_block });
const candidate = (part, finishReason = "") => ({ candidates: [{ content: { parts: [part] }, finishReason }] });

const WIRES = [
  {
    type: "openai-compatible",
    frames: [
      chunk({ content: "Grüße ", reasoning_details: [{ type: "reasoning.text", index: 0, text: "hm" }] }),
      chunk({ content: "😀" }),
      chunk({ tool_calls: [{ index: 0, id: "c1", function: { name: "weather", arguments: HALVES[0] } }] }),
      chunk({ tool_calls: [{ index: 0, function: { arguments: HALVES[1] } }] }),
      { ...chunk({}, "tool_calls"), usage: { prompt_tokens: 9, completion_tokens: 3, total_tokens: 12, cost: 0.1 } },
    ],
  },
  {
    type: "anthropic",
    frames: [
      { type: "message_start", message: { usage: { input_tokens: 9, cache_read_input_tokens: 1 } } },
      begun(0, { type: "text", text: "Grüße " }),
      added(0, { type: "text_delta", text: "😀" }),
      begun(1, { type: "tool_use", id: "c1", name: "weather", input: {} }),
      ...HALVES.map((partial_json) => added(1, { type: "input_json_delta", partial_json })),
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 3 } },
      { type: "message_stop" },
    ],
  },
  {
    type: "gemini",
    frames: [
      candidate({ text: "Grüße " }),
      candidate({ text: "😀", thoughtSignature: "s" }),
      {
        ...candidate({ functionCall: { name: "weather", args: INPUT } }, "STOP"),
        usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 3, thoughtsTokenCount: 1 },
      },
    ],
  },
  {
    type: "openai",
    name: "a-codex",
    frames: [
      ...["Grüße ", "😀"].map((delta) => ({ type: "response.output_text.delta", delta })),
      {
        type: "response.output_item.done",
        item: { type: "function_call", call_id: "c1", name: "weather", arguments: HALVES.join("") },
      },
      { type: "response.completed", response: { usage: { input_tokens: 9, output_tokens: 3 } } },
    ],
  },
  {
    type: "ollama",
    encode: (frames) => frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""),
    frames: [
      { message: { content: "Grüße " }, done: false },
      { message: { content: "😀", tool_calls: [{ function: { name: "weather", arguments: INPUT } }] }, done: false },
      { message: { content: "" }, done: true, done_reason: "stop", prompt_eval_count: 9, eval_count: 3 },
    ],
  },
];

/** Resolves to the answer, or to an error that has a cause. There is no server, since TCP would join the pieces. */
async function read({ type, name = "test" }, pieces) {
  const network = { request: async () => ({ ok: true, body: Readable.from(pieces) }) };
  const backend = new NativeBackend({ network, log: { warn() {} } });
  const provider = { type, base_url: "http://127.0.0.1", models: {} };
  const model = { id: name, name, provider, contextWindow: 20_000 };
  const request = { turn: { transcript: "t" }, agent: {}, model, system: "", messages: [user("hi")], tools: [] };
  const answer = { text: "", calls: [] };
  try {
    for await (const event of backend.step(request, new AbortController().signal)) {
      if (event.type === "text") answer.text += event.text;
      if (event.type === "call") answer.calls.push([event.call.name, event.call.arguments]);
    }
    return answer;
  } catch (error) {
    expect(error).toBeInstanceOf(BackendError);
    expect(error.message).not.toMatch(NO_CAUSE);
    return { error };
  }
}

describe.each(WIRES)("$type", (wire) => {
  const { frames, encode = sse } = wire;

  it("reads the same answer from any pieces, with either line ending", async () => {
    const property = fc.asyncProperty(places, fc.constantFrom("\n", "\r\n"), async (cuts, ending) => {
      const bytes = Buffer.from(encode(frames).replaceAll("\n", ending));
      expect(await read(wire, cutAt(bytes, cuts))).toMatchObject(WHOLE);
    });
    await holds(property, 100);
  });

  it("never takes a stream that was cut off for a whole answer", async () => {
    const bytes = Buffer.from(encode(frames).trimEnd());
    for (let end = 0; end < bytes.length; end++) {
      expect((await read(wire, [bytes.subarray(0, end)])).error?.kind).toBe("unavailable");
    }
  });

  it("gives an answer, or an error with a cause, whatever is damaged", async () => {
    const errors = fc.record({ error: fc.oneof(oddValue, fc.record({ message: oddValue, code: oddValue })) });
    const property = fc.asyncProperty(damaged(frames, fc.oneof(oddValue, errors, fc.constant(null))), async (sent) => {
      const { calls = [] } = await read(wire, [Buffer.from(encode(sent))]);
      for (const text of calls.flat()) expect(text).toBeTypeOf("string");
    });
    await holds(property, 400);
  });
});

it("joins interleaved tool calls, from servers that leave out the index or the id", async () => {
  const inputs = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), { minLength: 1, maxLength: 4 });
  const keys = fc.constantFrom(["index", "id"], ["index"], ["id"]);
  const property = fc.asyncProperty(inputs, places, keys, async (inputs, cuts, keys) => {
    const calls = inputs.map((input) => ["weather", JSON.stringify(input)]);
    const fragments = calls.flatMap(([name, text], index) =>
      cutAt(text, cuts).map((piece, at) => {
        const known = Object.entries({ index, id: `c${index}` }).filter(([key]) => keys.includes(key));
        return { at, ...Object.fromEntries(known), function: { name: at === 0 ? name : null, arguments: piece } };
      }),
    );
    const frames = fragments.sort((a, b) => a.at - b.at).map((fragment) => chunk({ tool_calls: [fragment] }));
    expect((await read(WIRES[0], [Buffer.from(sse([...frames, "[DONE]"]))])).calls).toEqual(calls);
  });
  await holds(property, 200);
});

it("stops reading a stream of tool calls that never ends", async () => {
  let index = 0;
  function* endless() {
    while (index < 10_000) yield sse([chunk({ tool_calls: [{ index: index++, name: "weather", arguments: "{}" }] })]);
  }
  expect((await read(WIRES[0], endless())).error.message).toMatch(/more than 128 tool calls/);
});

it("stops reading a stream that never ends and says nothing", async () => {
  const comment = `: ${"a".repeat(1024 * 1024)}\n\n`;
  expect((await read(WIRES[0], Array(65).fill(comment))).error.message).toMatch(/larger than 64 MiB/);
});

describe("the reasoning filter", () => {
  function shown(pieces) {
    const filter = new TagFilter();
    const events = [...pieces.flatMap((piece) => filter.push(piece)), ...filter.end()];
    const kept = events.slice(events.findLastIndex(({ type }) => type === "reset") + 1);
    return kept.map(({ type, text }) => (type === "text" ? text : "")).join("");
  }
  const HARMLESS = ["<", "</", ">", "<thin", "<b>", "`", "```", "`".repeat(40), "~", "~~~", "\n", " ", "a", "😀"];

  it("changes no text that holds no tag", () => {
    const property = fc.property(textOf(HARMLESS, 30), places, (text, cuts) => {
      expect(shown(cutAt(text, cuts))).toBe(text.trimStart());
    });
    holds(property, 500);
  });

  it("shows nothing of a thought, whatever it holds, and all that follows it", () => {
    const thoughts = textOf([...HARMLESS, "<think>", "</thinking>", "<tool_call>", "Ж"], 20);
    const property = fc.property(thoughts, textOf(HARMLESS, 10), places, (thought, text, cuts) => {
      expect(shown(cutAt(`<think>${thought}</think>${text}`, cuts))).toBe(text.trimStart());
    });
    holds(property, 500);
  });

  it("shows the same text from many pieces as from one", () => {
    const texts = textOf([...HARMLESS, "<think>", "</think>", "<FINAL>", "<tool_call>", "</tool_call>", "."], 20);
    const property = fc.property(texts, places, (text, cuts) => {
      expect([shown(cutAt(text, cuts)), shown([...text])]).toEqual([shown([text]), shown([text])]);
    });
    holds(property, 1000);
  });
});
