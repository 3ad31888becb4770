// To have agents do something, `createTask` with a `watcher` and then `dispatch`, in one transaction. The watcher's job
// is queued after each move. It may run twice, so it should compare the task's `moves` with what it saw last.
export { type Actor, changeTask, checkStaff, clean, createTask, releaseTask } from "./board.ts";
export { dispatch, STOPPED } from "./dispatch.ts";
export { onlyChatOf, taskOf, tasksAbove } from "./lineage.ts";
export { OWNER } from "./owner.ts";
export { cardOf, findTask, lockBoard, type Task } from "./table.ts";
export { isActive, spoken, type TaskCard } from "./types.ts";
