import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { table } from "../../../src/contracts/settings.ts";
import { Sandbox } from "../../../src/kit/sandbox/index.ts";
import { SETTINGS } from "../../kit/sandbox/rig.ts";
import { scratch, until } from "../../support/util.ts";

/** The daemon's activity so far and from now on, as a list that grows. */
export async function activity(paw) {
  const events = [];
  const { body } = await paw.http("/api/v1/events?recent=true");
  void (async () => {
    let rest = "";
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const line of lines) if (line.startsWith("data:")) events.push(JSON.parse(line.slice(5)));
    }
  })().catch(() => {});
  return events;
}

/** The tool events of the first `turns` turns. */
export async function toolEvents(paw, turns = 1) {
  const events = await activity(paw);
  await until("the turns' events", () => events.filter(({ type }) => type === "turn_complete").length >= turns);
  return events.filter(({ type }) => type.startsWith("tool_"));
}

export const post = (paw, text, chat = "test") => paw.http("/api/v1/messages", { chat, text });

export const pendingApprovals = async (paw) => (await (await paw.http("/api/v1/approvals")).json()).pending;

/** Writes `text`, waits for an approval request, and answers it with `/verb CODE`. */
export async function askAndDecide(paw, text, verb, suffix = "") {
  const message = { chat: "test", text, key: randomUUID() };
  await paw.http("/api/v1/messages", message);
  const request = await until("an approval request", async () => (await pendingApprovals(paw))[0]);
  await paw.ask(`/${verb} ${request.code} ${suffix}`.trim());
  await until("the turn to end", async () => (await paw.status()).queues.inbound === 0);
  return { request, ...(await (await paw.http("/api/v1/messages", { ...message, wait: true })).json()) };
}

/** A backend by itself, for what the daemon does not show. `restart` keeps only the stored state. */
export async function bareBackend(definition, { roots = [], ...settings }, { home = scratch(), providers = {} } = {}) {
  const values = new Map();
  const stateOf = (transcript) => ({
    get: async (key) => values.get(`${transcript} ${key}`),
    set: async (key, value) => void values.set(`${transcript} ${key}`, value),
  });
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const sandbox = new Sandbox(SETTINGS, [home], process.env);
  const load = () => definition.load({ config: { providers }, home, log, sandbox, stateOf });
  const agent = { ...table(definition.settings).parse(settings), roots, workspace: join(home, "workspace") };
  let backend = await load();
  onTestFinished(() => backend.close());
  return {
    agent,
    async restart() {
      await backend.close();
      backend = await load();
    },
    async step(text, { images = [], signal = new AbortController().signal, ...request } = {}) {
      const turn = { agent: "default", conversation: "api:test", transcript: "first" };
      const messages = [{ role: "user", text, images }];
      const whole = { turn, agent, system: "Be kind.", messages, tools: [], permit: async () => false, ...request };
      const answer = { text: "", usage: undefined, events: [] };
      for await (const event of backend.step(whole, signal)) {
        answer.events.push(event);
        if (event.type === "reset") answer.text = "";
        if (event.type === "text") answer.text += event.text;
        if (event.type === "usage") answer.usage = event.usage;
      }
      return answer;
    },
  };
}
