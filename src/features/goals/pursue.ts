// An active goal has one turn in its conversation's lane. The transaction that ends that turn queues the next, or halts.
import type { Errand, Report } from "../../contracts/errand.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { plural } from "../../kit/text.ts";
import { renewMandate } from "../access/api.ts";
import { countTurn, type Goal, goalOf, halt, lockGoal } from "./records.ts";
import { FEATURE, type GoalHost } from "./settings.ts";
import { overspent } from "./watch.ts";
import { order, standing } from "./wording.ts";

const MAX_IDLE_TURNS = 3;
/** These limits are on one turn, and long work is expected to meet them. Any other failure pauses the goal. */
const TURN_LIMITS = ["too many steps", "took too long"];

export async function queueGoalTurn(
  host: GoalHost,
  tx: Tx,
  { conversation, text, turns }: Pick<Goal, "conversation" | "text" | "turns">,
  { mandate, agent, model }: Pick<Errand, "mandate" | "agent" | "model">,
): Promise<void> {
  const errand = { feature: FEATURE, ref: conversation, label: "this chat's goal", mandate, agent, model };
  const turn = await host.queueTurn(tx, { ...errand, conversation, text: order(text, turns + 1, host.config.limits) });
  await countTurn(tx, conversation, turn);
}

export async function goalTurnEnded(host: GoalHost, tx: Tx, report: Report): Promise<void> {
  const { errand, tainted } = report;
  await lockGoal(tx, errand.ref);
  const goal = await goalOf(tx, errand.ref, report.turn);
  if (!goal) return;
  const say = (text: string): Promise<void> => host.send(tx, finalMessage(errand.mandate.from, text));
  const end = async (ended: Goal): Promise<void> => {
    await halt(tx, ended);
    await say(standing(ended));
  };
  const mandate = await renewMandate(tx, host.config, errand.mandate);
  // Not a word more goes to a chat whose person may have been shut out.
  if (mandate?.caller.role !== "owner")
    return halt(tx, { ...goal, state: "paused", note: "Whoever set it is no longer an owner." });

  if (report.outcome === "answered" && report.reply) await say(report.reply);
  if (goal.state !== "active") return end(goal);
  const note = await whyPause(host, tx, goal, report);
  if (note) return end({ ...goal, state: "paused", note });
  // No person speaks between two turns, so what one has read still counts in the next.
  await queueGoalTurn(host, tx, goal, { ...errand, mandate: { ...mandate, tainted } });
}

async function whyPause(host: GoalHost, tx: Tx, goal: Goal, report: Report): Promise<string | undefined> {
  const { limits } = host.config;
  if (report.outcome === "ignored") return "It was stopped.";
  if (report.outcome === "failed" && !TURN_LIMITS.includes(report.reason)) return report.reply ?? "Its turn failed.";
  const spent = overspent(goal, limits);
  if (spent) return spent;
  if (goal.turns >= limits.goal_turns) return `It has had its ${plural(goal.turns, "turn")} (\`limits.goal_turns\`).`;
  if (goal.idle_turns >= MAX_IDLE_TURNS) return `It made no progress in ${MAX_IDLE_TURNS} turns.`;
  const waiting = await host.conversations.unfinished(tx, goal.conversation);
  return waiting.some(({ isErrand }) => !isErrand) ? "A new message comes first." : undefined;
}
