import type { Host } from "../../contracts/host.ts";
import { type HttpCall, readBody } from "../../contracts/http.ts";
import type { Tx } from "../../contracts/store.ts";
import { oneLine } from "../../kit/text.ts";
import { latestActivity } from "./activity.ts";
import { changeTask, createTask, MAX_OPEN_TASKS, removeTask } from "./board.ts";
import { dispatch } from "./dispatch.ts";
import { newTask, readId, taskChange, taskFilter } from "./input.ts";
import { OWNER, parsed, readTask } from "./owner.ts";
import { cardOf, countWhere, searchTasks, type Task } from "./table.ts";
import type { Board, TaskDetail } from "./types.ts";

const MAX_DONE_SHOWN = 50;
const MAX_RECENT = 30;
const MAX_RECENT_LENGTH = 200;

const idIn = ({ params }: HttpCall): number => readId(params.id ?? "");

export async function list({ store }: Host, { request }: HttpCall): Promise<Board> {
  const filter = parsed(taskFilter, Object.fromEntries(new URL(request.url).searchParams));
  const open = Math.min(await countWhere(store, "status <> 'done'"), MAX_OPEN_TASKS);
  const recent = await latestActivity(store, MAX_RECENT);
  return {
    tasks: (await searchTasks(store, filter, open + MAX_DONE_SHOWN)).map(cardOf),
    activity: recent.map((entry) => ({ ...entry, text: oneLine(entry.text, MAX_RECENT_LENGTH) })),
  };
}

export const show = ({ store }: Host, call: HttpCall): Promise<TaskDetail> => readTask(store, idIn(call));

export async function add(host: Host, { request }: HttpCall): Promise<TaskDetail> {
  const fields = await readBody(request, newTask);
  return applied(host, (tx) => createTask(host, tx, OWNER, fields));
}

export async function edit(host: Host, call: HttpCall): Promise<TaskDetail> {
  const change = await readBody(call.request, taskChange);
  return applied(host, (tx) => changeTask(host, tx, OWNER, idIn(call), change));
}

export async function remove(host: Host, call: HttpCall): Promise<{ removed: number }> {
  await host.store.write((tx) => removeTask(tx, idIn(call)));
  host.changed();
  return { removed: idIn(call) };
}

export async function catchUp(host: Host): Promise<object> {
  await host.store.write((tx) => dispatch(host, tx));
  return {};
}

const applied = (host: Host, change: (tx: Tx) => Promise<Task>): Promise<TaskDetail> =>
  host.store.write(async (tx) => {
    const { id } = await change(tx);
    await dispatch(host, tx);
    return readTask(tx, id);
  });
