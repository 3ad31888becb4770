import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { OWNER } from "../../support/chat.ts";
import { never, until } from "../../support/util.ts";
import { startBoard, taskIn } from "./rig.ts";

it("starts and stops work beside a daemon, and has the next one catch up with what it missed", async () => {
  const { paw, work, worked, reaches, settled, statuses } = await startBoard();
  const task = async (...args) => (await paw.cli("task", ...args)).stdout;
  work(() => never);
  expect(await task("add", "First", "--lead", "default")).toBe("Task 1: in progress.\n");
  await task("add", "Second", "--lead", "default");
  await until("both to start", () => worked().length === 2);
  await task("edit", "1", "--status", "done");
  expect((await paw.status()).queues.inbound).toBe(1);

  await paw.kill();
  await task("edit", "#2", "--status", "blocked", "--comment", "Not now");
  expect(await task("add", "Third", "--lead", "writer", "--collaborator", "critic")).toContain("when paw is running");
  work(() => ({ text: "About \u001b[2Jowls." }));
  await paw.start();
  await reaches(3, "review");
  await settled();
  expect(worked().slice(2).map(taskIn)).toEqual([3, 3]);
  expect(await statuses()).toEqual(["done", "blocked", "review"]);

  await paw.stop();
  expect(await task("list")).toMatch(/^ID.*\n2 +blocked.*\n3 +review +normal +writer +Third\n1 +done/);
  expect(JSON.parse(await task("search", "OWLS", "--json")).tasks.map(({ id }) => id)).toEqual([3]);
  expect(await task("show", "3")).toContain("writer: About [2Jowls.");
  await task("remove", "1");
  await task("export", "tasks.json");
  const { tasks } = JSON.parse(readFileSync(join(paw.folder, "tasks.json"), "utf8"));
  expect(tasks).toMatchObject([{ id: 2, reason: "Not now" }, { result: expect.stringContaining("owls") }]);
  expect(await paw.cli("task", "export", "tasks.json")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("exists"),
  });
  expect(await paw.cli("task", "edit", "9", "--title", "x")).toMatchObject({
    code: 1,
    stderr: "There is no task 9. The list has their numbers.\n",
  });
  expect((await paw.cli("task", "add", "x", "--priority", "asap")).code).toBe(2);
}, 120_000);

it("erases a person's tasks and projects, even those under way", async () => {
  const { paw, telegram, tell, add, api, work, worked, settled } = await startBoard();
  work(() => never);
  await add({ title: "The dashboard's" });
  tell("task_create", { title: "Theirs", lead: "default" });
  tell("project_start", { goal: "Theirs" });
  await until("both to start", () => worked().length === 2);
  await telegram.shows(OWNER, /has started/);
  expect(await paw.cli("memory", "erase", `telegram:${OWNER}`, "--yes")).toMatchObject({ code: 0 });
  await settled();
  expect((await api("/tasks")).tasks.map(({ title }) => title)).toEqual(["The dashboard's"]);
  expect((await api("/projects")).projects).toEqual([]);
});
