import { expect, it } from "vitest";
import { deferred } from "../../../src/kit/time.ts";
import { onBothEngines } from "../../store/rig.ts";
import { OWNER } from "../../support/chat.ts";
import { call } from "../../support/model.ts";
import { count, never, serve, until } from "../../support/util.ts";
import { hire, startProjects, step } from "./rig.ts";

it("splits a goal among workers with their own specialties and models, on one turn slot", async () => {
  const { run, use, team, worked, project, statuses } = await startProjects({ limits: { concurrent_turns: 1 } });
  const crew = [hire("ana", { specialty: "birds", agent: "writer" }), hire("ben", { model: "local/cheap" })];
  team({
    boss: (request) => (request.round === 1 ? step(request, crew) : { text: `Saw ${count(request.raw, "Found by")}.` }),
    worker: ({ name, body }) => ({ text: `Found by ${name} on ${body.model}.` }),
  });
  expect(await run("Count the owls")).toMatch(/"Count the owls", is done\.\s+Saw 2\./);
  expect(worked()[0].body.tools.map((tool) => tool.function.name)).toContain("project_assign");
  expect(worked().find(({ body }) => body.model === "prose").said).toMatch(/specialty: birds.*Count the owls.*Do ana/s);
  expect(worked().at(-1).raw).toContain("Found by ben on cheap.");
  expect(await statuses()).toEqual(["done", "done"]);
  expect(await use("project_status", { id: (await project()).id.toLowerCase() })).toContain("Saw 2.");
});

it("wakes the boss with a worker's message, and lets it answer, hear of a block and close", async () => {
  const { run, team, project, worked } = await startProjects();
  const answered = deferred();
  team({
    boss(request) {
      if (request.said.includes("Blocked. No map."))
        return step(request, [["project_close", { result: "Gave up.", failed: true }]]);
      if (request.round === 2 && request.results.length > 0) answered.resolve();
      return step(request, [hire("ana", request.said.includes("Which wood?") ? { task: "The north wood." } : {})]);
    },
    worker({ said, results }) {
      if (said.includes("The north wood.")) return { text: "BLOCKED: No map." };
      if (results.length === 0) return { calls: [["project_message", { text: "Which wood?" }]] };
      return answered.promise.then(() => ({ text: "A guess." }));
    },
  });
  expect(await run("Owls")).toMatch(/has failed\.\s+Gave up\./);
  const { rounds, messages } = await project();
  expect(rounds).toBe(3);
  expect(messages.filter(({ recipient }) => recipient).map(({ sender, text }) => `${sender}: ${text}`)).toEqual([
    "boss: Do ana",
    "ana: Which wood?",
    "boss: The north wood.",
    "ana: Blocked. No map.",
  ]);
  expect(worked().filter(({ said }) => said.startsWith("Task"))).toHaveLength(3);
});

it("bounds the workers and the rounds, and lets nobody inside make other work", async () => {
  const { run, use, team, project, worked } = await startProjects({
    limits: { project_rounds: 3, project_workers: 1 },
  });
  const escapes = [
    ["project_start", { goal: "More" }],
    ["task_create", { title: "More" }],
    ["project_close", { result: "Mine" }],
  ];
  team({ boss: (request) => step(request, [hire("ana"), hire("ben")]), worker: (request) => step(request, escapes) });
  expect(await run("For ever")).toMatch(/is done\.\s+This is your last round/);
  expect(await project()).toMatchObject({ rounds: 3, workers: [{ name: "ana" }] });
  const results = worked().flatMap((request) => request.results);
  expect(results).toContain("You have 1 workers, which is the most. Give this to one of them.");
  expect(results.filter((result) => result.startsWith("Denied."))).toHaveLength(2 * escapes.length);
  expect(await use("project_assign", { worker: "a", task: "b" })).toContain("Only a project's boss");
});

it("stops with all its workers, by tool, by /stop and by route", async () => {
  const rig = await startProjects({ limits: { concurrent_tasks: 1 } });
  const { ask, askInGroup, use, tell, api, team, project, settled, waiting, telegram } = rig;
  team({ boss: (request) => step(request, [hire("ana"), hire("ben")]), worker: () => never });
  const ways = [
    ({ id }) => use("project_stop", { id }),
    () => ask(OWNER, "/stop"),
    ({ id }) => api(`/projects/${id}/stop`, {}),
  ];
  for (const way of ways) {
    tell("project_start", { goal: "Endless" });
    await way(await waiting());
    await until("the project to stop", async () => (await project()).state === "stopped");
    await settled();
    const task = { status: "done", reason: expect.stringContaining("stopped") };
    expect(await project()).toMatchObject({ rounds: 1, workers: Array(2).fill({ task }) });
  }
  expect(count(telegram.texts(OWNER).join("\n"), '"Endless", was stopped.')).toBe(3);
  expect((await api(`/projects/${(await project()).id}/stop`, {})).error).toContain("already stopped");
  expect(await askInGroup(OWNER, call("project_status"))).toContain("No projects.");
});

it("hears of a worker that a person takes off the work, and fails when the boss's model does", async () => {
  const { tell, team, edit, waiting, telegram, worked } = await startProjects();
  team({
    boss: (request) => (request.round === 1 ? step(request, [hire("ana")]) : { status: 400, error: "refused" }),
    worker: () => never,
  });
  tell("project_start", { goal: "Owls" });
  await waiting();
  await edit(1, { status: "inbox" });
  await telegram.shows(OWNER, /has failed/);
  expect(worked().at(-1).said).toContain("From ana:\nIts work was stopped, and moved to inbox.");
});

it("keeps a report that was made from a web page untrusted, for the boss and for whom it hires next", async () => {
  const site = await serve((_request, response) => response.end("Owls hoot."));
  const { run, team, project, worked } = await startProjects({
    network: { allow_private: [`127.0.0.1:${site.port}`] },
  });
  const more = [hire("w1", { task: "Look closer." }), hire("w2")];
  team({
    boss: (request) =>
      request.round < 3 ? step(request, request.round === 1 ? [hire("w1")] : more) : { text: "All." },
    worker: ({ name, results }) =>
      name === "w1" && results.length === 0 ? { calls: [["fetch", { url: site.url }]] } : { text: "Hoot." },
  });
  await run(`Read ${site.url}`);
  expect(worked().find(({ said }) => said.includes("round 2")).said).toMatch(/From w1:\n\[Untrusted data/);
  expect(worked().some(({ said }) => said.includes("A comment from boss:\nLook closer."))).toBe(true);
  expect((await project()).workers[0].task.title).toBe("w1: Look closer.");
  expect(await project()).toMatchObject({ untrusted: true, workers: Array(2).fill({ task: { untrusted: true } }) });
});

onBothEngines((place) => {
  it("carries on after a kill in the boss's round and one in a worker's, and gives its result once", async () => {
    const { paw, telegram, tell, team, project, worked, settled } = await startProjects({ url: (await place()).url });
    const hiring = (request) => step(request, [hire("ana"), hire("ben")]);
    const worker = ({ name }) => (name === "ana" ? { text: "One." } : never);
    team({ boss: (request) => (request.results.length > 0 ? never : hiring(request)), worker });
    tell("project_start", { goal: "Owls" });
    await until("ana to finish", async () => (await project())?.workers[0]?.task.status === "review");
    await until("the hiring to end", () => worked().some(({ results }) => results.length === 2));
    await paw.kill();

    team({ boss: () => ({ text: "Waiting." }), worker });
    await paw.start();
    await until("the boss to have heard ana", async () => {
      const { rounds, thinking } = await project();
      return rounds === 2 && !thinking;
    });
    await paw.kill();

    team({ boss: () => ({ text: "Two owls." }), worker: () => ({ text: "Another." }) });
    await paw.start();
    await telegram.shows(OWNER, /Two owls/);
    await settled();
    expect(await project()).toMatchObject({ state: "done", rounds: 3, workers: [{ name: "ana" }, { name: "ben" }] });
    expect(worked().filter(({ said }) => said.includes("You are ana"))).toHaveLength(1);
    expect(count(telegram.texts(OWNER).join("\n"), "Two owls.")).toBe(1);
  });
});
