// The board and its projects on a real bus with no workers, so that no errand ever ends.
import { expect, it, onTestFinished, vi } from "vitest";
import { projects } from "../../../src/features/projects/index.ts";
import { start, stop } from "../../../src/features/projects/rounds.ts";
import { activityOf, MAX_ACTIVITY } from "../../../src/features/tasks/activity.ts";
import { changeTask, createTask, MAX_OPEN_TASKS } from "../../../src/features/tasks/board.ts";
import { tasks } from "../../../src/features/tasks/index.ts";
import { newTask, taskChange } from "../../../src/features/tasks/input.ts";
import { OWNER } from "../../../src/features/tasks/owner.ts";
import { DAY } from "../../../src/kit/time.ts";
import { openHost } from "../../cluster/race-rig.ts";
import { onBothEngines } from "../../store/rig.ts";
import { range } from "../../support/util.ts";
import { turnOf } from "../schedules/rig.ts";

async function openBoard(url = undefined) {
  const host = await openHost(url, { concurrent_tasks: 4, project_rounds: 20, project_workers: 8 });
  host.config.channels.api = {};
  const { store } = host;
  return {
    host,
    add: (fields, options = {}) => store.write((tx) => createTask(host, tx, OWNER, fields, options)),
    edit: (id, change) => store.write((tx) => changeTask(host, tx, OWNER, id, change)),
    begin: (id) => store.write((tx) => start(host, tx, id, { goal: "Owls" }, OWNER.mandate)),
    column: async (sql) => (await store.all(sql)).flatMap(Object.values),
  };
}

/** Calls a tool in a turn that has called it this often already. */
function callAfter(times, parts, name, input) {
  const past = { readings: [], calls: range(times).map(() => ({ name })) };
  const tool = parts.tools.find((each) => each.name === name);
  return tool.run(tool.input.parse(input), { turn: turnOf(), past });
}

onBothEngines((place) => {
  it("prunes tasks that are long done and projects that are long over, and nothing else", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    const { host, add, edit, begin, column } = await openBoard((await place()).url);
    const end = (id) => host.store.write((tx) => stop(host, tx, id));
    await add({ title: "Old", status: "done" });
    await add({ title: "Discussed", status: "done" });
    await add({ title: "Watched", status: "done" }, { watcher: "job" });
    await add({ title: "Unread", status: "review" });
    for (const id of ["OLD", "LATE", "GOING"]) await begin(id);
    await end("OLD");
    vi.setSystemTime(Date.now() + 2 * DAY);
    await edit(2, { comment: "One more thing." });
    await end("LATE");

    for (const feature of [tasks, projects]) {
      await host.store.write((tx) => feature.setup(host).prune(tx, Date.now() - DAY));
    }
    expect(await column("SELECT title FROM tasks ORDER BY id")).toEqual(["Discussed", "Watched", "Unread"]);
    expect(await column("SELECT DISTINCT task FROM task_activity ORDER BY task")).toEqual([2, 3, 4]);
    expect(await column("SELECT id FROM projects ORDER BY id")).toEqual(["GOING", "LATE"]);
  });
});

it("bounds the board, a task's feed, and the tasks of one turn", async () => {
  const { host, add, edit } = await openBoard();
  const parts = tasks.setup(host);
  await expect(callAfter(20, parts, "task_create", { title: "More" })).rejects.toThrow("may create 20 tasks");
  await Promise.all(range(MAX_OPEN_TASKS).map(() => add({ title: "Open" })));
  await expect(add({ title: "More" })).rejects.toThrow("1000 unfinished tasks");
  await Promise.all(range(MAX_ACTIVITY + 1).map((n) => edit(1, { comment: `C${n}` })));
  const feed = await activityOf(host.store, 1);
  expect([feed.length, feed[0].text]).toEqual([MAX_ACTIVITY, "C1"]);
});

it.each([
  [newTask, { title: "x".repeat(201) }],
  [taskChange, { description: "x".repeat(12_001) }],
  [taskChange, { comment: "x".repeat(6001) }],
  [taskChange, { collaborators: [..."abcde"] }],
])("refuses a task's field that is too large (%#)", (schema, fields) => {
  expect(schema.safeParse(fields).error.issues).toMatchObject([{ code: "too_big" }]);
});

it("bounds the projects at once, their texts, and a worker's messages", async () => {
  const { host, begin } = await openBoard();
  for (const n of range(10)) await begin(`P${n}`);
  await expect(begin("MORE")).rejects.toThrow("10 projects are under way");
  const parts = projects.setup(host);
  await expect(callAfter(3, parts, "project_message", { text: "Again" })).rejects.toThrow("sent 3 messages");
  expect(() => callAfter(0, parts, "project_start", { goal: "x".repeat(5001) })).toThrow("too_big");
  expect(() => callAfter(0, parts, "project_message", { text: "x".repeat(5001) })).toThrow("too_big");
  expect(() => callAfter(0, parts, "project_close", { result: "x".repeat(20_001) })).toThrow("too_big");
});
