import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { call, holdBack } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { until } from "../support/util.ts";
import { useDaemon } from "./rig.ts";

const daemon = useDaemon();

async function piping(input, ...args) {
  const child = daemon.paw.spawn(args);
  child.stdin.end(input);
  const [code] = await once(child, "close");
  return { code, ...child.printed };
}
const framesIn = (text) => text.trim().split("\n").map(JSON.parse);
const prints = (child, pattern) => until(`${pattern}`, () => child.printed.stdout.match(pattern));

describe("paw rpc", () => {
  it("outlives bad lines, and finishes its prompts once the input ends", async () => {
    const lines = ["not json", "x".repeat(5 * 2 ** 20), '{"type":"activity"}', '{"type":"prompt","text":"Q1\u2028"}'];
    const { code, stdout } = await piping(lines.join("\n"), "rpc");
    const frames = framesIn(stdout);
    expect(frames.flatMap((frame) => frame.code ?? []).sort()).toEqual(["invalid", "limit"]);
    expect(frames.at(-1)).toMatchObject({ type: "done", reply: "A1." });
    expect(code).toBe(0);
  });

  it("says in a frame that no daemon is running", async () => {
    const { code, stdout, stderr } = await (await Paw.create()).cli("rpc");
    expect(framesIn(stdout)).toMatchObject([{ type: "error", code: "unavailable" }]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("paw start")]);
  });
});

describe("paw chat in a pipe", () => {
  it("answers each line, and prints nothing else", async () => {
    expect(await piping("Q1\n\nQ2", "chat")).toEqual({ code: 0, stdout: "A1.\nA2.\n", stderr: "" });
  });

  it("makes one message of its words and the input", async () => {
    const { stdout } = await piping("one\nQ3\n", "chat", "--json", "sum", "up", "-");
    expect(JSON.parse(stdout)).toMatchObject({ outcome: "answered", reply: "A3." });
    expect(daemon.model.requests.at(-1).said).toMatch(/sum up\s+one\nQ3/);
  });

  it("takes the next line as the answer to a turn that waits", async () => {
    const child = daemon.paw.spawn(["chat", "--chat", "waits"]);
    child.stdin.write(`${call("write_file", { path: "a.txt", content: "x" })}\n`);
    child.stdin.end(`${(await prints(child, /\/approve \w+/))[0]}\n`);
    await prints(child, /Got: .*a\.txt/);
    expect(await child.exited).toBe(0);
  });

  it("fails when a message is not answered, or cannot be sent", async () => {
    daemon.model.respond = () => ({ status: 400, error: "scripted refusal" });
    expect(await piping("Q1\n", "chat")).toMatchObject({ code: 1, stderr: expect.stringContaining("Not answered") });
    expect(await piping("x".repeat(100_001), "chat")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("100000"),
    });
    expect(await piping("", "chat", "--chat", "")).toMatchObject({ code: 2 });
  });

  it("stops the turn on Ctrl-C", async () => {
    holdBack(daemon.model, "Never ", "done");
    const child = daemon.paw.spawn(["chat"]);
    child.stdin.write("interrupt me\nnever sent\n");
    await until("the model call", () => daemon.model.requests.at(-1).said.includes("interrupt me"));
    child.kill("SIGINT");
    expect(await child.exited).toBe(130);
    await until("the turn to end", async () => (await daemon.paw.status()).queues.inbound === 0);
    expect(daemon.model.requests.at(-1).raw).not.toContain("never sent");
  });
});

it("paw chat gets its reply across a crash, where paw rpc reports the loss", async () => {
  const { paw, model } = daemon;
  const { respond } = model;
  holdBack(model, "Lost ", "words");
  const [chat, rpc] = [paw.spawn(["chat", "--chat", "crash", "Q9"]), paw.spawn(["rpc"])];
  rpc.stdin.write('{"type":"ping"}\n');
  await prints(rpc, /pong/);
  await until("the model call", () => model.requests.at(-1).said.includes("Q9"));
  await paw.kill();
  expect(await rpc.exited).toBe(1);
  await prints(rpc, /unavailable/);
  model.respond = respond;
  await paw.start();
  expect([await chat.exited, chat.printed.stdout]).toEqual([0, "A9.\n"]);
});
