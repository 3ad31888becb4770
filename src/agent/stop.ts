import type { MessageBus } from "../bus/message-bus.ts";
import { openTurn } from "../bus/open-turn.ts";
import { commandOf } from "../contracts/command.ts";
import type { Config } from "../contracts/config.ts";
import type { Host } from "../contracts/host.ts";
import type { Registry } from "../contracts/registry.ts";
import type { Tx } from "../contracts/store.ts";
import type { Turn } from "../contracts/turn.ts";
import { type Queued, queued, unfinishedErrands } from "../store/inbox.ts";
import { holdLane, TURNS } from "../store/lanes.ts";
import { appendEntry, loadEntries } from "../store/transcript.ts";
import { dropWaits } from "../store/waits.ts";
import { userEntry } from "./history.ts";

/** Ends the turn in the database first. Its worker is then fenced out, so it does not matter how fast it gives up. */
export function turnStopper(config: Config, bus: MessageBus, registry: Registry): Host["stopTurn"] {
  const stop = (tx: Tx, item: Queued): Promise<boolean> =>
    bus.lanes.skip(tx, { kind: TURNS, id: item.conversation }, item.seq, async () => {
      await dropWaits(tx, item.id);
      if (!commandOf(item, registry.commands)) await closeTranscript(tx, await openTurn(tx, config, item));
      await bus.conclude(tx, item, { outcome: "ignored", reason: "stopped" });
    });

  return async (tx, conversation, may) => {
    const running = await holdRunning(tx, conversation);
    const permitted = running.filter(({ caller }) => may(caller));
    let stopped = false;
    for (const item of permitted) stopped = (await stop(tx, item)) || stopped;
    if (stopped) return "stopped";
    return permitted.length < running.length ? "refused" : "idle";
  };
}

/** A conversation's current turn and the errands that came through it, with their lanes held so that none adds more. */
async function holdRunning(tx: Tx, conversation: string): Promise<Queued[]> {
  const held = new Set<string>();
  let handedOn: Queued[] = [];
  for (let lanes = [conversation]; lanes.length > 0; ) {
    for (const id of lanes) {
      await holdLane(tx, { kind: TURNS, id });
      held.add(id);
    }
    handedOn = (await unfinishedErrands(tx)).filter(({ errand }) =>
      errand?.mandate.conversations.includes(conversation),
    );
    lanes = handedOn.map((item) => item.conversation).filter((id) => !held.has(id));
  }
  const current = await queued(tx, conversation, "first");
  return current ? [current, ...handedOn] : handedOn;
}

/** Later turns should know what was asked, and that it is no longer wanted. */
async function closeTranscript(tx: Tx, turn: Turn): Promise<void> {
  const [last] = await loadEntries(tx, turn.transcript, 1);
  if (last?.turn !== turn.id) await appendEntry(tx, turn, userEntry(turn, { text: turn.message.text, images: [] }));
  await appendEntry(tx, turn, { type: "assistant", text: "(Stopped at the user's request.)", calls: [] });
}
