import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Json } from "../contracts/store.ts";
import { deferred, onAbort } from "../kit/time.ts";
import type { Cluster, Hold } from "./cluster.ts";
import type { Database } from "./database.ts";
import type { PartyLine } from "./party-line.ts";

interface HoldRow {
  name: string;
  node: string;
  note: string;
}

interface Own {
  controller: AbortController;
  lost: boolean;
  note: string;
}

/** What one node has the sole right to. A hold's row is deleted with its node's, so it has no expiry of its own. */
export class Holds {
  #rows = new Map<string, HoldRow>();
  readonly #own = new Map<string, Own>();
  readonly #waiting = new Set<() => void>();
  /** Those being taken or used here. Any other row in this node's name is left over from a release that failed. */
  readonly #wanted = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    private readonly db: Database,
    private readonly line: PartyLine,
  ) {
    // It arrives ahead of the event that makes pages ask for it.
    cluster.hear("roster", ({ hold, note }, node) => {
      if (hold !== undefined) this.#rows.set(hold, { name: hold, node, note: JSON.stringify(note ?? null) });
    });
  }

  of(node: string): string[] {
    return [...this.#rows.values()].filter((row) => row.node === node).map(({ name }) => name);
  }

  noteOn(name: string): Json {
    const row = this.#rows.get(name);
    return row && row.node !== this.cluster.node ? (JSON.parse(row.note) ?? undefined) : undefined;
  }

  async run(name: string, signal: AbortSignal, work: (hold: Hold) => Promise<void>): Promise<void> {
    for (; !signal.aborted; await this.#refreshed(signal)) {
      const holder = this.#rows.get(name)?.node ?? this.cluster.node;
      if (holder !== this.cluster.node || this.#wanted.has(name) || !this.cluster.isAlive()) continue;
      const own: Own = { controller: new AbortController(), lost: false, note: "null" };
      const stopListening = onAbort(signal, () => own.controller.abort());
      this.#wanted.add(name);
      try {
        if (!(await this.#take(name, own))) continue;
        await work(this.#holdOn(name, own));
        if (!own.lost) return;
      } finally {
        stopListening();
        this.#own.delete(name);
        await this.#release(name).catch(() => {});
        this.#wanted.delete(name);
      }
    }
  }

  loseAll(): void {
    for (const own of this.#own.values()) {
      own.lost = true;
      own.controller.abort();
    }
  }

  /** Reads who holds what, and makes good this node's writes that failed. */
  async refresh(): Promise<void> {
    const rows = await this.line.query<HoldRow>("SELECT name, node, note FROM holds ORDER BY name");
    this.#rows = new Map(rows.map((row) => [row.name, row]));
    for (const { name, note } of rows.filter(({ node }) => node === this.cluster.node)) {
      const own = this.#own.get(name);
      if (!this.#wanted.has(name)) await this.#release(name);
      else if (own && own.note !== note) await this.#save(name, own);
    }
    for (const resume of this.#waiting) resume();
  }

  async #refreshed(signal: AbortSignal): Promise<void> {
    const { promise, resolve } = deferred();
    const stopListening = onAbort(signal, resolve);
    this.#waiting.add(resolve);
    await promise;
    this.#waiting.delete(resolve);
    stopListening();
  }

  /** It is listed first, so that a lapse during the query loses it too. */
  async #take(name: string, own: Own): Promise<boolean> {
    this.#own.set(name, own);
    const sql = `INSERT INTO holds (name, node, note) VALUES (?, ?, 'null')
      ON CONFLICT (name) DO UPDATE SET note = excluded.note WHERE holds.node = excluded.node RETURNING name`;
    // Through the pool, whose commits are durable: a crash of the server must not give it to a second node.
    const taken = await this.db.all(sql, name, this.cluster.node).catch(() => []);
    return taken.length > 0 && !own.controller.signal.aborted;
  }

  async #release(name: string): Promise<void> {
    const released = await this.line.query(
      "DELETE FROM holds WHERE name = ? AND node = ? RETURNING name",
      name,
      this.cluster.node,
    );
    if (released.length > 0) this.cluster.tell("roster", {});
  }

  #save(name: string, { note }: Own): Promise<unknown> {
    return this.line.query("UPDATE holds SET note = ? WHERE name = ? AND node = ?", note, name, this.cluster.node);
  }

  #holdOn(name: string, own: Own): Hold {
    const isHeld = (): boolean => !own.lost && this.cluster.isAlive();
    return {
      signal: own.controller.signal,
      isHeld,
      fence: async (tx) => {
        const sql = "SELECT name FROM holds WHERE name = ? AND node = ? FOR KEY SHARE";
        if (isHeld() && (await tx.get(sql, name, this.cluster.node))) return;
        throw new StoreUnavailableError("another node may have taken over");
      },
      note: (note) => {
        if (!isHeld()) return;
        own.note = JSON.stringify(note ?? null);
        this.#save(name, own).catch(() => {});
        this.cluster.tell("roster", { hold: name, note });
      },
    };
  }
}
