import { expect, it } from "vitest";
import { sql } from "../../core/rig.ts";
import { GROUP, OWNER } from "../../support/chat.ts";
import { count, never, range, until } from "../../support/util.ts";
import { background, delegate, isFollowUp, obey, script, startDelegating, toolsOf } from "./rig.ts";

const WAIT = ["sub_agents", { action: "wait" }];
const all = (telegram) => telegram.texts(OWNER).join("\n");

async function bringForward(paw, job) {
  await paw.kill();
  expect(sql(paw, "UPDATE lanes SET due_at = 0 WHERE id LIKE ?", `${job}:%`).changes).toBeGreaterThan(0);
  await paw.start();
}

it("reports once after a kill, with one turn slot, and tells a message behind it why it waits", async () => {
  const { telegram, model, paw, begun, release, settled, ask } = await startDelegating({
    limits: { concurrent_turns: 1 },
  });
  await ask(OWNER, "Q1");
  telegram.say(OWNER, script([delegate("slow")]));
  await begun("slow");
  expect(model.requests.at(-1).body.messages.map(({ role }) => role)).toEqual(["system", "user"]);
  telegram.say(OWNER, "Q2");
  await telegram.shows(OWNER, /wait until a sub-agent has reported/);
  telegram.say(OWNER, "/subagents");
  await telegram.shows(OWNER, /\(default\): running, .*: slow/);
  await paw.kill();
  release("slow");
  await paw.start();
  await settled();
  expect(all(telegram)).toMatch(/has finished.\nDid slow\.\nA2\./);
  expect(count(all(telegram), "Did slow.")).toBe(1);
  expect(sql(paw, "SELECT state FROM sub_agents")).toEqual([{ state: "done" }]);
});

it("runs background tasks side by side, and gives reports that were awaited no follow-up", async () => {
  const { telegram, model, begun, release, settled, ask } = await startDelegating();
  telegram.say(OWNER, script([background("slow1"), background("slow2"), background("Q3")], [WAIT]));
  await begun("slow1", "slow2");
  release("slow2");
  release("slow1");
  await settled();
  expect(telegram.texts(OWNER).at(-1)).toMatch(/Did slow1\..*Did slow2\..*A3\./s);

  // This one ends while its parent is busy, so its follow-up is queued already when the parent asks for it.
  await ask(OWNER, script([background("Q4")], [delegate("Q5")], [delegate("Q6")], [WAIT]));
  expect(count(all(telegram), "A4.")).toBe(1);
  expect(model.requests.filter(isFollowUp)).toEqual([]);
});

it("passes on a report that nobody awaits: after a kill, without a model, and never bare in a group", async () => {
  const { telegram, model, paw, begun, release, settled, ask, askInGroup } = await startDelegating();
  telegram.say(OWNER, script([background("slow")]));
  await telegram.shows(OWNER, /Got: Sub-agent \w+ has started/);
  await begun("slow");
  await paw.kill();
  release("slow");
  await paw.start();
  await settled();
  expect(telegram.texts(OWNER).at(-1)).toMatch(/^Passing on: .*Did slow\./s);

  model.respond = (request) => (isFollowUp(request) ? { status: 400 } : obey(request));
  expect(await ask(OWNER, script([background("Q7")]))).toMatch(/has finished.\s+A7\./);
  expect(await askInGroup(OWNER, script([background("Q8")]))).toContain("could not pass on its report");
  expect(telegram.texts(GROUP).join()).not.toContain("A8.");
  expect(await askInGroup(OWNER, script([WAIT]))).toContain("A8.");
});

it("ends a whole tree on /stop, and one sub-agent on request", async () => {
  const { telegram, model, paw, begun, settled, ask } = await startDelegating();
  telegram.say(OWNER, script([background("slow1"), delegate(script([delegate("slow2")]))]));
  await begun("slow1", "slow2");
  const calls = model.requests.length;
  expect(await ask(OWNER, "/stop")).toContain("Stopped.");
  expect(sql(paw, "SELECT state FROM sub_agents")).toEqual(range(3).map(() => ({ state: "stopped" })));
  expect(model.requests).toHaveLength(calls);

  telegram.say(OWNER, script([background("slow3")]));
  const [{ id }] = await until("it to start", () => {
    const rows = sql(paw, "SELECT id FROM sub_agents WHERE state = 'running'");
    return rows.length > 0 && rows;
  });
  const stop = [["sub_agents", { action: "stop", ids: [id] }]];
  telegram.mention(GROUP, OWNER, script(stop));
  await telegram.shows(GROUP, /There is no sub-agent/);
  telegram.say(OWNER, script(stop, [["sub_agents", { action: "list" }]]));
  await settled();
  expect(telegram.texts(OWNER).at(-1)).toContain(`${id} (default): stopped`);
  expect(model.requests.filter(isFollowUp)).toEqual([]);
});

it("says that it is still working, and at the time limit ends the child and tells the parent", async () => {
  const { telegram, paw, begun, settled } = await startDelegating();
  telegram.say(OWNER, script([delegate("slow")]));
  await begun("slow");
  await bringForward(paw, "delegation.progress");
  await telegram.shows(OWNER, /A sub-agent is working on that/);
  await bringForward(paw, "delegation.deadline");
  await telegram.shows(OWNER, /Got: .* ran out of time and was stopped/);
  await settled();
});

it("lets a task go on past the time limit of the finished sub-agent that made it", async () => {
  const { telegram, paw, model } = await startDelegating();
  model.respond = (request) => (request.said.startsWith("Task 1:") ? never : obey(request));
  telegram.say(OWNER, script([delegate(script([["task_create", { title: "Long", lead: "default" }]]))]));
  await telegram.shows(OWNER, /has finished/);
  await bringForward(paw, "delegation.deadline");
  await until(
    "the limit to pass",
    () => sql(paw, "SELECT 1 FROM jobs WHERE name = 'delegation.deadline'").length === 0,
  );
  expect(sql(paw, "SELECT status FROM tasks")).toEqual([{ status: "in_progress" }]);
});

it("bounds depth, number and length, also for follow-ups that delegate again", async () => {
  const { model, ask } = await startDelegating({ limits: { sub_agents: 3 } });
  const deep = await ask(OWNER, script([delegate(script([delegate(script([delegate("Q1")]))]))]));
  expect(deep).toContain("may go no deeper");
  expect(model.requests.filter((request) => !toolsOf(request).includes("delegate"))).toHaveLength(2);
  expect(await ask(OWNER, script(range(4).map((n) => delegate(`Q${n}`))))).toMatch(/A2\.\s+One request may start 3/);
  expect(await ask(OWNER, script([delegate("Q1", { agent: "defualt" })]))).toContain('Did you mean "default"?');

  model.respond = ({ results }) => (results.length ? { text: results[0] } : { calls: [delegate("x".repeat(30_001))] });
  expect(await ask(OWNER, "Q1")).toMatch(/Wrong arguments: task: .*30000/);

  model.respond = (request) => (request.said === "long" ? { text: "word ".repeat(9000) } : obey(request));
  await ask(OWNER, script([delegate("long")]));
  expect(model.requests.at(-1).results[0]).toContain("characters truncated");
  expect(model.requests.at(-1).results[0].length).toBeLessThan(8200);

  model.respond = (request) =>
    isFollowUp(request) && request.results.length === 0 ? { calls: [background("again")] } : obey(request);
  await ask(OWNER, script([background("again")]));
  expect(model.requests.filter(({ said }) => said === "again")).toHaveLength(3);
});
