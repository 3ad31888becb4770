import { writeFile } from "node:fs/promises";
import { cannotCreate, RefusedError } from "../../contracts/errors.ts";
import type { CliContext, Printed } from "../../contracts/feature.ts";
import type { Tx } from "../../contracts/store.ts";
import { columns, oneLine, plural } from "../../kit/text.ts";
import { detailOf } from "./activity.ts";
import { changeTask, createTask, removeTask } from "./board.ts";
import { newTask, readId, taskChange, taskFilter } from "./input.ts";
import { OWNER, parsed, readTask } from "./owner.ts";
import { NUDGE_PATH } from "./routes.ts";
import { cardOf, searchTasks, type Task } from "./table.ts";
import { spoken, type TaskDetail } from "./types.ts";

const MAX_LISTED = 2000;
const MAX_TITLE_SHOWN = 70;

const idIn = ({ args: [id = ""] }: CliContext): number => readId(id);

export async function list({ store, args: [search], flags }: CliContext): Promise<Printed> {
  const found = await searchTasks(store, parsed(taskFilter, { search, status: flags.status }), MAX_LISTED + 1);
  const tasks = found.slice(0, MAX_LISTED).map(cardOf);
  const rows = tasks.map(({ id, status, priority, lead, title }) => [
    String(id),
    status,
    priority,
    lead ?? "",
    oneLine(title, MAX_TITLE_SHOWN),
  ]);
  const more = found.length > tasks.length ? "\nThere are more. paw task export has them all." : "";
  const table = columns([["ID", "STATUS", "PRIORITY", "LEAD", "TITLE"], ...rows]) + more;
  return { text: rows.length > 0 ? table : "No tasks.", data: { tasks } };
}

export async function show(context: CliContext): Promise<Printed> {
  const task = await readTask(context.store, idIn(context));
  const { id, title, status, priority, lead, collaborators, model, reason, description, activity } = task;
  const facts = { status, reason, priority, lead, collaborators: collaborators.join(", "), model };
  const table = columns(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  const feed = activity.map(
    ({ at, actor, kind, text }) =>
      `${new Date(at).toISOString().slice(0, 16)}Z ${actor}${kind === "change" ? " " : ": "}${text}`,
  );
  const text = [`Task ${id}: ${title}`, table, description, feed.join("\n")].filter(Boolean).join("\n\n");
  // A model wrote some of this, and must not drive the terminal.
  return { text: text.replace(/(?![\n\t])\p{Cc}/gu, ""), data: task };
}

export function add(context: CliContext): Promise<Printed> {
  const fields = parsed(newTask, { ...fieldsIn(context), title: context.args[0] });
  return applied(context, (tx) => createTask(context, tx, OWNER, fields));
}

export function edit(context: CliContext): Promise<Printed> {
  const fields = fieldsIn(context);
  if (Object.keys(fields).length === 0) throw new RefusedError("Nothing to change. Add --help to see the options.");
  return applied(context, (tx) => changeTask(context, tx, OWNER, idIn(context), parsed(taskChange, fields)));
}

export async function remove(context: CliContext): Promise<Printed> {
  const id = idIn(context);
  await context.store.write((tx) => removeTask(tx, id));
  await context.nudge(NUDGE_PATH);
  return { text: `Task ${id} is removed.`, data: { removed: id } };
}

export async function dump({ store, args: [file] }: CliContext): Promise<Printed> {
  const tasks: TaskDetail[] = [];
  const all = await searchTasks(store, {}, Number.MAX_SAFE_INTEGER);
  for (const task of all.sort((a, b) => a.id - b.id)) tasks.push(await detailOf(store, task));
  const text = JSON.stringify({ tasks }, null, 2);
  if (!file) return { text, data: { tasks } };
  await writeFile(file, `${text}\n`, { flag: "wx", mode: 0o600 }).catch((error) => {
    throw cannotCreate(file, error);
  });
  return { text: `Wrote ${plural(tasks.length, "task")} to ${file}.`, data: { file, count: tasks.length } };
}

function fieldsIn({ flags }: CliContext): object {
  const { config: _file, json: _json, collaborator, sendBack, ...named } = flags;
  return {
    ...named,
    ...(Array.isArray(collaborator) && { collaborators: collaborator.filter(Boolean) }),
    ...(sendBack === true && { send_back: true }),
  };
}

async function applied({ store, nudge }: CliContext, change: (tx: Tx) => Promise<Task>): Promise<Printed> {
  const { id } = await store.write(change);
  await nudge(NUDGE_PATH);
  const task = await readTask(store, id);
  const waits = task.status === "assigned" ? " It starts when paw is running and has room." : "";
  return { text: `Task ${id}: ${spoken(task.status)}.${waits}`, data: task };
}
