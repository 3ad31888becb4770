// Each notice is queued in the transaction that adds or removes the outage's row, and so is queued once.
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { codeSpan, escapeMarkdown, oneLine } from "../../kit/text.ts";
import { duration } from "../../kit/time.ts";
import { ownerChats } from "../access/api.ts";

const MAX_DETAIL_LENGTH = 500;

/** False while no owner can be reached. Only one channel is used, since an owner's accounts may all be one person's. */
export async function tellDown(host: Host, channel: string, since: number, detail: string): Promise<boolean> {
  const { channels } = host.health();
  const owners = await ownerChats(host.store, host.config);
  const via = owners.find(({ to }) => to.channel !== channel && channels[to.channel]?.state === "connected")?.to
    .channel;
  if (via === undefined) return false;
  const cause = escapeMarkdown(oneLine(detail, MAX_DETAIL_LENGTH).replace(/\.$/, "")) || "it does not connect";
  const text = `The channel ${codeSpan(channel)} has been down for ${duration(Date.now() - since)}: ${cause}.\n\nI will tell you when it is back.`;
  await host.store.write(async (tx) => {
    const insert = "INSERT INTO outages (channel, since, told_on) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    if ((await tx.run(insert, channel, since, via)) > 0) await tellOwners(host, tx, via, text);
  });
  return true;
}

/** Does nothing unless they heard that it was down. */
export async function tellBack(host: Host, channel: string, backAt: number): Promise<void> {
  if (!(await host.store.get("SELECT 1 FROM outages WHERE channel = ?", channel))) return;
  await host.store.write(async (tx) => {
    const remove = "DELETE FROM outages WHERE channel = ? RETURNING since, told_on";
    const outage = await tx.get<{ since: number; told_on: string }>(remove, channel);
    if (!outage) return;
    const text = `The channel ${codeSpan(channel)} is back, after ${duration(backAt - outage.since)}.`;
    await tellOwners(host, tx, outage.told_on, text);
  });
}

async function tellOwners(host: Host, tx: Tx, via: string, text: string): Promise<void> {
  for (const { to } of await ownerChats(tx, host.config)) {
    if (to.channel === via) await host.send(tx, finalMessage(to, text));
  }
}
