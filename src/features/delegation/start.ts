import { suggestion } from "../../contracts/settings.ts";
import { holdLock, type Reader, type Tx } from "../../contracts/store.ts";
import { mandateOf, type ToolContext, type ToolResult } from "../../contracts/tool.ts";
import { randomCode } from "../../kit/secret.ts";
import { oneLine, plural, storable } from "../../kit/text.ts";
import { MINUTE, SECOND } from "../../kit/time.ts";
import { childIn, depthOf, followUpIn } from "./family.ts";
import { DEADLINE, REASSURE } from "./jobs.ts";
import { findChild, saveChild, treeSize } from "./records.ts";
import { type DelegationHost, FEATURE } from "./settings.ts";
import { waitFor } from "./waiting.ts";

const ID_LENGTH = 8;
const TITLE_LENGTH = 60;
const REASSURE_AFTER_MS = 30 * SECOND;

interface Request {
  task: string;
  agent?: string;
  background?: boolean;
}

/** Nothing happens before the result's own transaction, so a call that a crash repeats starts one sub-agent. */
export async function delegate(host: DelegationHost, request: Request, context: ToolContext): Promise<ToolResult> {
  const { turn, past } = context;
  const { agents, limits } = host.config;
  const agent = request.agent || turn.agent;
  if (!Object.hasOwn(agents, agent))
    throw new Error(`There is no agent named "${agent}". ${suggestion(agent, Object.keys(agents))}`);
  // A follow-up stays in its tree, or sub-agents could start each other for ever.
  const kin = childIn(turn) ?? followUpIn(turn);
  const root = (kin && (await findChild(host.store, kin))?.root) || turn.id;
  await checkRoom(host.store, root, limits.sub_agents);

  const id = randomCode(ID_LENGTH);
  const title = oneLine(storable(request.task), TITLE_LENGTH);
  const mandate = mandateOf(turn, past);
  // A sub-agent's turn is its whole life, so it could never take up a later report.
  const background = request.background && depthOf(turn) === 0;
  const start = async (tx: Tx): Promise<void> => {
    await holdLock(tx, `sub-agents ${root}`);
    await checkRoom(tx, root, limits.sub_agents);
    await saveChild(tx, { id, root, agent, task: title, mandate }, turn);
    const model = agent === turn.agent ? turn.preferences.model : undefined;
    const label = `sub-agent ${id} (${agent}), whose task is "${title}"`;
    await host.queueTurn(tx, { feature: FEATURE, ref: id, mandate, agent, model, label, text: request.task });
    const later = (name: string, ms: number): Promise<void> =>
      host.queueJob(tx, { name, lane: `${name}:${id}`, payload: id, dueAt: Date.now() + ms });
    await later(DEADLINE, limits.sub_agent_minutes * MINUTE);
    if (!background && !turn.errand) await later(REASSURE, REASSURE_AFTER_MS);
  };
  if (!background) return { wait: waitFor(host, [id], start) };
  const text = `Sub-agent ${id} has started. Wait for it with sub_agents, or end your turn: its report then comes to you.`;
  return { text, loads: ["sub_agents"], commit: start };
}

async function checkRoom(reader: Reader, root: string, most: number): Promise<void> {
  if ((await treeSize(reader, root)) >= most)
    throw new Error(`One request may start ${plural(most, "sub-agent")} (limits.sub_agents). Do the rest yourself.`);
}
