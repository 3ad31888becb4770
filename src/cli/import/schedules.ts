import { toolNamesOf } from "../../contracts/catalog.ts";
import { RefusedError } from "../../contracts/errors.ts";
import { conversationId } from "../../contracts/message.ts";
import { ownerChats } from "../../features/access/api.ts";
import { prepareSchedule, type SchedulesConfig } from "../../features/schedules/api.ts";
import type { Destination } from "./destination.ts";
import type { Item, Plan } from "./plan.ts";

/** `channels` are those that moved. One that paw had under the same name may be another bot, in other chats. */
export async function bringSchedules(
  to: Destination,
  config: SchedulesConfig,
  { jobs }: Plan,
  channels: Set<string>,
): Promise<void> {
  const context = { config, store: to.store, toolNames: toolNamesOf(to.catalog) };
  const owners = (await ownerChats(to.store, config)).map((owner) => conversationId(owner.to));
  for (const { key, name, agent, prompt, when, anchor, to: address, paused: why } of jobs) {
    to.progress(`schedule ${name}`);
    const report = (outcome: Item["outcome"], note = ""): void => to.report({ kind: "schedule", name, outcome, note });
    const chat = address && conversationId(address);
    const reachable =
      !address || owners.includes(conversationId(address)) || (channels.has(address.channel) && !address.person);
    const paused = [why, !reachable && `It reported to ${chat}, which paw cannot do.`].filter(Boolean).join(" ");
    const request = { ...when, agent, prompt: to.redact(prompt), to: reachable ? chat : undefined };
    try {
      const prepared = await prepareSchedule(context, { key: `import ${key}`, request, anchor, paused });
      if (!prepared) {
        report("present");
        continue;
      }
      if (!to.dryRun) await prepared.save();
      const { id, when: words, to: where } = prepared.view;
      report("moves", `${words}, to ${where}.${paused && ` Paused: ${paused} To start it: paw schedule resume ${id}`}`);
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      report("stays", error.message);
    }
  }
}
