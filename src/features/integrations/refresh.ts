// Fills a widget anew at its interval. It spends money, so there is a row only once the owner has switched it on.
import { conversationOf } from "../../contracts/errand.ts";
import type { Host } from "../../contracts/host.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { API_OWNER } from "../access/api.ts";
import { type Actor, record } from "../audit/api.ts";
import { type Skill, SkillError, type Skills } from "../skills/api.ts";
import { readiness } from "./readiness.ts";
import { type Row, rowOf, settle } from "./refresh-outcome.ts";
import { FEATURE, MIN_REFRESH_MS, type Refresh } from "./types.ts";

export async function refreshOf(reader: Reader, skill: string): Promise<Refresh | null> {
  const row = await rowOf(reader, skill);
  return row ? { agent: row.agent, every_ms: row.every_ms, paused: row.due_at === null, problem: row.problem } : null;
}

async function obstacle(host: Host, skills: Skills, id: string, agent: string): Promise<string | undefined> {
  const skill =
    Object.hasOwn(host.config.agents, agent) && (await skills.enabled(agent)).find((each) => each.id === id);
  if (!skill) return `${id} is not enabled for the agent ${agent}, or does not load.`;
  if (!skill.widget?.refresh_ms) return `${id} has no widget that refreshes.`;
  return (await readiness(host))(skill)[0]?.message;
}

/** The interval is the one that the owner saw: an update of the skill cannot shorten it. */
export async function switchOn(
  host: Host,
  skills: Skills,
  { id, widget }: Skill,
  agent: string,
  by: Actor,
): Promise<void> {
  const problem = await obstacle(host, skills, id, agent);
  if (problem) throw new SkillError(problem);
  await host.store.write(async (tx) => {
    await tx.run(
      `INSERT INTO skill_refreshes (skill, agent, every_ms, due_at) VALUES (?, ?, ?, ?) ON CONFLICT (skill) DO UPDATE
       SET agent = excluded.agent, every_ms = excluded.every_ms, due_at = excluded.due_at, failures = 0, problem = NULL`,
      ...[id, agent, Math.max(widget?.refresh_ms ?? 0, MIN_REFRESH_MS), Date.now()],
    );
    await record(tx, { kind: "skill", action: "scheduled", subject: id, ...by, agent });
  });
  await runDue(host, skills);
}

export function switchOff(host: Host, id: string, by: Actor): Promise<void> {
  return host.store.write(async (tx) => {
    if ((await tx.run("DELETE FROM skill_refreshes WHERE skill = ?", id)) === 0) return;
    await host.stopTurn(tx, conversationOf({ feature: FEATURE, ref: id }), () => true);
    await record(tx, { kind: "skill", action: "unscheduled", subject: id, ...by });
  });
}

/** Runs that were missed are not made up for, and one never overlaps the last. */
export async function runDue(host: Host, skills: Skills): Promise<void> {
  const now = Date.now();
  for (const row of await host.store.all<Row>(
    "SELECT * FROM skill_refreshes WHERE due_at <= ? AND errand IS NULL",
    now,
  )) {
    const { skill, agent, every_ms, due_at } = row;
    const problem = await obstacle(host, skills, skill, agent);
    await host.store.write(async (tx) => {
      // Of several daemons, one finds the row as it read it.
      const claim = "UPDATE skill_refreshes SET due_at = ? WHERE skill = ? AND due_at = ? AND errand IS NULL";
      if ((await tx.run(claim, now + every_ms, skill, due_at)) === 0) return;
      if (problem) return settle(host, tx, row, problem);
      await tx.run(
        "UPDATE skill_refreshes SET errand = ?, filled = 0 WHERE skill = ?",
        await queue(host, tx, row),
        skill,
      );
    });
  }
}

async function queue(host: Host, tx: Tx, { skill, agent }: Row): Promise<string> {
  const { channel, id } = API_OWNER;
  const errand = { feature: FEATURE, ref: skill };
  // Each run starts with an empty history, or it would cost more than the last. Only the last one's is kept.
  const conversation = conversationOf(errand);
  const earlier = await host.conversations.transcripts(tx, conversation, 2 ** 31 - 1, 10);
  if (earlier.length > 0) await host.conversations.startAfresh(tx, conversation);
  for (const transcript of earlier.slice(1)) await host.conversations.erase(tx, conversation, transcript.id);
  return host.queueTurn(tx, {
    ...errand,
    agent,
    text: `Refresh the dashboard widget of the skill "${skill}". Load it with skill_read, look up what is current, and show that with skill_output. Change nothing else. Nobody is here to answer questions. If you cannot get the data, show nothing and say why.`,
    mandate: {
      caller: { id: `${channel}:${id}`, name: `the widget of ${skill}`, role: "owner" },
      from: { channel, chat: conversation },
      direct: true,
      agents: [],
      conversations: [],
      readOnly: false,
      tainted: false,
    },
  });
}
