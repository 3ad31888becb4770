import type { ChatCommand } from "../../contracts/command.ts";
import type { Tx } from "../../contracts/store.ts";
import { mandateOf } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { queueGoalTurn } from "./pursue.ts";
import { deleteGoal, findGoal, type Goal, halt, lockGoal, saveGoal } from "./records.ts";
import type { GoalHost } from "./settings.ts";
import { allowance, NO_GOAL, quoted, standing, status } from "./wording.ts";

const MAX_GOAL_LENGTH = 4000;

type Verb = (host: GoalHost, tx: Tx, goal: Goal, turn: Turn) => Promise<string>;

const show: Verb = async ({ config }, _tx, goal) => status(goal, config.limits);

const pause: Verb = async (host, tx, goal) => {
  if (goal.state !== "active") return standing(goal);
  const paused: Goal = { ...goal, state: "paused", note: "You asked for that." };
  await halt(tx, paused);
  await interrupt(host, tx, goal);
  return standing(paused);
};

const resume: Verb = async (host, tx, goal, turn) => {
  if (goal.turn !== null || goal.state === "complete") return standing(goal);
  return begin(host, tx, turn, goal.text, "**Goal resumed.**");
};

const drop: Verb = async (host, tx, goal) => {
  await deleteGoal(tx, goal.conversation);
  await interrupt(host, tx, goal);
  return "The goal is dropped.";
};

/** With the words that people guess, each of which would otherwise start paid work on a goal such as "cancel". */
const VERBS: [words: string[], Verb][] = [
  [["", "status", "show", "help"], show],
  [["pause", "stop"], pause],
  [["resume", "continue", "start"], resume],
  [["drop", "clear", "cancel", "delete", "off", "done"], drop],
];

/** It acts on arrival, or it would wait behind the turn that it is about. */
export const goalCommand = (host: GoalHost): ChatCommand => ({
  name: "goal",
  description: "Keep working on a goal; or pause, resume or drop it",
  role: "owner",
  async atIntake({ argument, turn }, tx) {
    await lockGoal(tx, turn.conversation);
    const goal = await findGoal(tx, turn.conversation);
    const [, verb] = VERBS.find(([words]) => words.includes(argument.toLowerCase())) ?? [];
    if (verb) return goal ? verb(host, tx, goal, turn) : NO_GOAL;
    if (goal?.turn) return `I am still working on this goal. Send /goal drop first.\n\n> ${quoted(goal)}`;
    if (argument.length > MAX_GOAL_LENGTH)
      return `A goal may have ${MAX_GOAL_LENGTH} characters. Put the details in a message or a file, and refer to them.`;
    const replaced = goal && goal.state !== "complete" ? `, in place of "${quoted(goal)}"` : "";
    return begin(host, tx, turn, argument, `**Goal set**${replaced}.`);
  },
});

async function begin(host: GoalHost, tx: Tx, turn: Turn, text: string, opening: string): Promise<string> {
  const { conversation, agent, preferences } = turn;
  if (host.config.agents[agent]?.model === undefined)
    return "This agent cannot call paw's tools, so it could never end a goal. Choose one that has a model with /agent.";
  await saveGoal(tx, turn, text);
  // The turns run in this conversation, so they follow its mode as it changes.
  const mandate = { ...mandateOf(turn), readOnly: false };
  await queueGoalTurn(host, tx, { conversation, text, turns: 0 }, { mandate, agent, model: preferences.model });
  return `${opening} I will work on it for up to ${allowance(host.config.limits)}. A message or /stop pauses it.`;
}

/** Ends the goal's turn if it has begun. One that is still queued refuses itself when its time comes. */
async function interrupt(host: GoalHost, tx: Tx, { conversation, turn }: Goal): Promise<void> {
  const [current] = await host.conversations.unfinished(tx, conversation);
  if (current?.turn === turn) await host.stopTurn(tx, conversation, () => true);
}
