// `paw chat` in a real terminal, which tmux provides.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { call, holdBack } from "../support/model.ts";
import { BIN } from "../support/paw.ts";
import { needProgram } from "../support/programs.ts";
import { count, range, scratch, until } from "../support/util.ts";
import { useDaemon } from "./rig.ts";

const program = needProgram("tmux");
const daemon = useDaemon();

async function terminal(chat) {
  const socket = join(scratch(), "tmux");
  const env = { ...daemon.paw.env, LANG: "C.UTF-8" };
  const tmux = async (...args) => (await promisify(execFile)(program, ["-u", "-S", socket, ...args], { env })).stdout;
  const script = '"$@"; echo "exit $?"; read _';
  await tmux(
    "new",
    "-d",
    "-x",
    "60",
    "-y",
    "16",
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    BIN,
    "chat",
    "--chat",
    chat,
  );
  onTestFinished(() => tmux("kill-server"));
  const text = () => tmux("capture-pane", "-p", "-J", "-S", "-");
  const shows = (part) => until(`the terminal to show ${part}`, async () => (await text()).includes(part));
  await shows("›");
  return { tmux, text, shows, press: (...keys) => tmux("send-keys", ...keys) };
}

it("streams more than a screen, keeps what is typed meanwhile, and leaves each line once", async () => {
  const lines = range(30).map((n) => `- **item** ${n} ${"長".repeat(n)};\n`);
  const release = holdBack(daemon.model, lines.join(""), "\nThe \x1b]2;retitled\x07end.");
  const { tmux, text, shows, press } = await terminal("long");
  await press("a list", "Enter");
  await shows("item 28");
  await press("half typed");
  await shows("› half typed");
  release();
  await shows("end.");
  const screen = await text();
  expect([count(screen, "• item"), count(screen, "a list"), count(screen, "half typed")]).toEqual([30, 1, 1]);
  expect(await tmux("display", "-p", "#{pane_title}")).not.toContain("retitled");
});

it("asks for an approval, and shows the tool at work", async () => {
  const { shows, press } = await terminal("approve");
  await press(call("write_file", { path: "a.txt", content: "x" }), "Enter");
  await shows("Allow write_file");
  await press("y", "Enter");
  await shows("• write_file a.txt");
  await shows("Got:");
});

it("shows in full a request that was waiting before it began, and passes on a reason to refuse", async () => {
  const text = call("write_file", { path: "b.txt", content: "the very end of the request" });
  await daemon.paw.http("/api/v1/messages", { chat: "earlier", text });
  await until("the request", async () => (await (await daemon.paw.http("/api/v1/approvals")).json()).pending.length);
  const { shows, press } = await terminal("earlier");
  await shows("Allow write_file");
  await shows("content: the very end of the request");
  await press("n: wrong-file", "Enter");
  await until("the model to hear why", () => daemon.model.requests.at(-1).results[0]?.includes("wrong-file"));
});

it("stops an answer at the first Ctrl-C, and leaves at the second", async () => {
  holdBack(daemon.model, "An answer that would never end, ", "ever");
  const { shows, press } = await terminal("abort");
  await press("hi", "Enter");
  await shows("An answer that");
  await press("C-c");
  await shows("Stopped.");
  await press("C-c");
  await shows("exit 0");
});

it("sends pasted lines as one message", async () => {
  const { tmux, shows } = await terminal("paste");
  await tmux("set-buffer", "first\nsecond Q4\n");
  await tmux("paste-buffer");
  await shows("A4.");
  expect(daemon.model.requests.at(-1).said).toContain("first\nsecond Q4");
});
