import type { Mandate } from "../../contracts/errand.ts";
import type { Job } from "../../contracts/feature.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { conversationOfChild } from "./family.ts";
import { findChild } from "./records.ts";
import type { DelegationHost } from "./settings.ts";

export const DEADLINE = "delegation.deadline";
export const REASSURE = "delegation.progress";

/** What falls due while a sub-agent runs. Each does nothing if it has ended by then. */
export function jobs(host: DelegationHost): Job[] {
  const job = (name: string, act: (tx: Tx, id: string) => Promise<void>): Job => ({
    name,
    run: (id) => host.store.write((tx) => act(tx, String(id))),
  });
  return [
    job(DEADLINE, async (tx, id) => {
      const late = await tx.run("UPDATE sub_agents SET state = 'out of time' WHERE id = ? AND state = 'running'", id);
      if (late) await host.stopTurn(tx, conversationOfChild(id), () => true);
    }),
    job(REASSURE, async (tx, id) => {
      const child = await findChild(tx, id);
      if (child?.state !== "running") return;
      const { from }: Mandate = JSON.parse(child.mandate);
      const text = "A sub-agent is working on that. /subagents shows its progress, and /stop ends it.";
      await host.send(tx, finalMessage(from, text));
    }),
  ];
}
