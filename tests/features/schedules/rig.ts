// The feature on a real database, with a clock that the test moves, and errands that the test concludes.
import { onTestFinished, vi } from "vitest";
import { conversationId } from "../../../src/contracts/message.ts";
import { access } from "../../../src/features/access/index.ts";
import { fireDue, lookAhead } from "../../../src/features/schedules/clock.ts";
import { schedules } from "../../../src/features/schedules/index.ts";
import * as owner from "../../../src/features/schedules/owner.ts";
import { open } from "../../store/rig.ts";
import { scratch } from "../../support/util.ts";

export const setClock = (time) => vi.setSystemTime(new Date(time));

export function turnOf(user = "own", { chat = user, ...rest } = {}) {
  const from = { channel: "irc", chat };
  const caller = { id: `irc:${user}`, name: user, role: user === "own" ? "owner" : "member" };
  const message = { from, direct: chat === user };
  return {
    id: "turn",
    conversation: conversationId(from),
    caller,
    message,
    agent: "default",
    preferences: {},
    ...rest,
  };
}

/** The turn that the core would make of an order. */
export const runOf = (errand) => ({
  ...turnOf(),
  errand,
  caller: errand.mandate.caller,
  conversation: `@${errand.feature}:${errand.ref}`,
});

export async function start(now = "2026-02-04T06:00Z", place = { home: scratch() }) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(now) });
  onTestFinished(() => vi.useRealTimers());
  const store = await open(place, [access, schedules]);
  const [orders, sent] = [[], []];
  const config = {
    timezone: "UTC",
    server: { host: "127.0.0.1", port: 7297 },
    owners: ["irc:own"],
    agents: { default: {} },
    channels: { api: {}, irc: { allow: ["ann", "bob"] } },
    limits: { member_schedules: 10, member_schedule_minutes: 15 },
  };
  const host = {
    config,
    store,
    toolNames: ["flow_run", "mcp_*"],
    conversations: { transcripts: async () => [] },
    queues: { repliesTo: async () => [{ state: "sent" }] },
    emit() {},
    changed() {},
    redact: (text) => text,
    queueTurn: async (tx, order) => tx.afterCommit(() => orders.push({ ...order, at: new Date().toISOString() })),
    send: async (tx, { to, markdown }) => tx.afterCommit(() => sent.push(`${to.chat}: ${markdown}`)),
  };
  const parts = await schedules.setup(host);
  const conclude = (errand, outcome) => store.write((tx) => parts.concluded({ turn: "t", errand, ...outcome }, tx));
  const answer = (errand, reply = "Done.", turn = "t") => conclude(errand, { outcome: "answered", reply, turn });
  async function tick(time = Date.now()) {
    setClock(time);
    while ((await lookAhead(host)).due <= Date.now()) await fireDue(host);
  }
  return {
    host,
    parts,
    orders,
    sent,
    conclude,
    answer,
    tick,
    fail: (errand) => conclude(errand, { outcome: "failed", reason: "401", reply: "The key was refused." }),
    add: (request) => owner.add(host, request.tool ? request : { prompt: "Q1", ...request }),
    change: (id, what) => owner.change(host, id, what),
    all: async () => (await owner.list(host, "", 100)).schedules,
    history: async (id = undefined) =>
      (await owner.runs(host, id)).map((run) => `${run.cause} ${run.outcome}`).reverse(),
    /** Calls a tool as the core would, and resolves to its text. */
    async call(name, input, turn = turnOf()) {
      const tool = parts.tools.find((each) => each.name === name);
      const refusal = parts.forbids(tool, turn);
      if (refusal) return refusal;
      const { text, commit } = await tool.run(tool.input.parse(input), { turn, past: { readings: [] } });
      if (commit) await store.write(commit);
      return text;
    },
    /** Stays up until then, waking for each due time and ending each run at once. */
    async runUntil(end, finish = answer) {
      for (let { due } = await lookAhead(host); due <= Date.parse(end); { due } = await lookAhead(host)) {
        const before = orders.length;
        await tick(Math.max(due, Date.now()));
        for (const order of orders.slice(before)) await finish(order);
      }
      setClock(end);
      return orders.map(({ at }) => at.replace(":00.000", ""));
    },
  };
}
