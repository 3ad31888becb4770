import type { ChannelHealth } from "../contracts/events.ts";
import type { Store, Tx } from "../contracts/store.ts";
import { HEARTBEAT_MS } from "../contracts/trace.ts";
import { newId } from "../kit/id.ts";
import { clip, storable } from "../kit/text.ts";

const MAX_DETAIL_LENGTH = 400;

/** Records a channel's states for `paw trace`. A heartbeat extends the current one, so a gap means that paw did not run. */
export class Uptime {
  #spell: (ChannelHealth & { id: string; since: number; seenAt: number }) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #written: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly channel: string,
  ) {}

  note(health: ChannelHealth): void {
    const now = Date.now();
    // Beats that were missed mean a suspended machine, which heard nothing.
    const last = this.#spell && now - this.#spell.seenAt <= 2 * HEARTBEAT_MS ? this.#spell : undefined;
    const same = last?.state === health.state;
    const spell = { id: same ? last.id : newId(), since: same ? last.since : now, ...health, seenAt: now };
    this.#spell = spell;
    const save = (tx: Tx, { id, state, detail, since }: typeof spell): Promise<number> =>
      tx.run(
        `INSERT INTO channel_spells (id, channel, state, detail, since, seen_at) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET detail = excluded.detail, seen_at = excluded.seen_at`,
        ...[id, this.channel, state, storable(clip(detail, MAX_DETAIL_LENGTH)), since, now],
      );
    const write = (): Promise<void> =>
      this.store.write(async (tx) => {
        if (last && !same) await save(tx, last);
        await save(tx, spell);
      });
    // An outage of the store is reported elsewhere, and the next beat writes the whole row again.
    this.#written = this.#written.then(write).catch(() => {});
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.note(health), HEARTBEAT_MS).unref();
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#written;
  }
}
