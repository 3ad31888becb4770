import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Store, Tx } from "../contracts/store.ts";
import { SECOND, sleep } from "../kit/time.ts";

export interface Lane {
  kind: string;
  id: string;
}

export interface Claim {
  id: string;
  done: number;
  epoch: number;
  attempts: number;
}

/** The lane has moved on without this worker, so nothing that it writes may stand. */
export class LeaseLostError extends Error {}

/** One worker's hold on the first unfinished item of a lane. */
export class Lease {
  readonly lane: Lane;
  readonly seq: number;
  readonly epoch: number;
  /** Claims of this item since it last made progress, this one included. */
  readonly attempts: number;
  /** True from `advance` or `defer` on, unless that transaction fails. */
  released = false;
  readonly #controller = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly clock: { readonly skewMs: number },
    kind: string,
    claim: Claim,
    /** Lets the freed slot be filled in the transaction that frees it. */
    private readonly onRelease: (tx: Tx) => Promise<unknown>,
  ) {
    this.lane = { kind, id: claim.id };
    this.seq = claim.done + 1;
    this.epoch = claim.epoch;
    this.attempts = claim.attempts;
  }

  /** Aborts when the lane is taken away, or when the daemon stops waiting for its workers. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  abort(): void {
    this.#controller.abort(new LeaseLostError("the work was stopped"));
  }

  /** Writes only if the lane is still ours. It outwaits a full disk, so that finished work is not done again. */
  async commit<T>(change: (tx: Tx) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await this.store.write((tx) => this.#fenced(tx, change));
      } catch (error) {
        if (!(error instanceof StoreUnavailableError) || this.signal.aborted) throw error;
        await sleep(SECOND, this.signal);
      }
    }
  }

  /** Inside `commit`: the item is finished. */
  advance(tx: Tx): Promise<void> {
    return this.#release(tx, this.seq, Date.now(), 0);
  }

  /** Inside `commit`: the item stays first in its lane, and is claimed again at `dueAt`. */
  defer(tx: Tx, dueAt: number, attempts = 0): Promise<void> {
    return this.#release(tx, this.seq - 1, Math.ceil(dueAt), attempts);
  }

  async #fenced<T>(tx: Tx, change: (tx: Tx) => Promise<T>): Promise<T> {
    const { kind, id } = this.lane;
    const held = await tx.run(
      "UPDATE lanes SET attempts = 1 WHERE kind = ? AND id = ? AND epoch = ?",
      kind,
      id,
      this.epoch,
    );
    if (held === 0) throw new LeaseLostError("the lane has a newer owner");
    const value = await change(tx);
    if (this.released) await this.onRelease(tx);
    return value;
  }

  async #release(tx: Tx, done: number, dueAt: number, attempts: number): Promise<void> {
    this.released = true;
    tx.afterRollback(() => {
      this.released = false;
    });
    await tx.run(
      "UPDATE lanes SET done = ?, due_at = ?, attempts = ?, owner = '', epoch = epoch + 1 WHERE kind = ? AND id = ?",
      done,
      dueAt + this.clock.skewMs,
      attempts,
      this.lane.kind,
      this.lane.id,
    );
  }
}
