import { StoreUnavailableError } from "../contracts/errors.ts";
import type { Dialect, Param, Store, Tx } from "../contracts/store.ts";
import type { Engine, Statements } from "./engine.ts";

/** The `Store` on either engine. It runs each transaction's effects, and knows whether writes are working. */
export class Database implements Store {
  /** Why writes fail, until one succeeds. */
  outage: string | undefined;
  onOutageChange: (outage: string | undefined) => void = () => {};

  constructor(readonly engine: Engine) {}

  get dialect(): Dialect {
    return this.engine.name;
  }

  enableVectors(): Promise<void> {
    return this.engine.enableVectors().catch((error) => this.rethrow(error));
  }

  all<Row>(sql: string, ...params: Param[]): Promise<Row[]> {
    return this.engine.all<Row>(sql, ...params).catch((error) => this.rethrow(error));
  }

  get<Row>(sql: string, ...params: Param[]): Promise<Row | undefined> {
    return this.engine.get<Row>(sql, ...params).catch((error) => this.rethrow(error));
  }

  async write<T>(change: (tx: Tx) => Promise<T>): Promise<T> {
    let tx: Transaction | undefined;
    const attempt = (statements: Statements): Promise<T> => {
      tx?.settle("rollback");
      tx = new Transaction(statements, this.dialect);
      return change(tx);
    };
    const value = await this.engine.transact(attempt).catch((error) => {
      tx?.settle("rollback");
      return this.rethrow(error);
    });
    // A transaction that changed nothing commits even on a full disk.
    if (tx?.changed) this.#setOutage(undefined);
    tx?.settle("commit");
    return value;
  }

  /** Throws the error, as a `StoreUnavailableError` if that is what it means. */
  rethrow(error: unknown): never {
    const outage = this.noteOutage(error);
    throw outage === undefined ? error : new StoreUnavailableError(outage, { cause: error });
  }

  /** If the error means that the database is out of order, records that and says why. */
  noteOutage(error: unknown): string | undefined {
    const outage = this.engine.outage(error);
    if (outage !== undefined) this.#setOutage(outage);
    return outage;
  }

  close(): Promise<void> {
    return this.engine.close();
  }

  #setOutage(outage: string | undefined): void {
    const changed = (outage === undefined) !== (this.outage === undefined);
    this.outage = outage;
    if (changed) this.onOutageChange(outage);
  }
}

class Transaction implements Tx {
  changed = false;
  readonly #effects = { commit: [] as (() => void)[], rollback: [] as (() => void)[] };

  constructor(
    private readonly statements: Statements,
    readonly dialect: Dialect,
  ) {}

  all<Row>(sql: string, ...params: Param[]): Promise<Row[]> {
    return this.statements.all(sql, ...params);
  }

  get<Row>(sql: string, ...params: Param[]): Promise<Row | undefined> {
    return this.statements.get(sql, ...params);
  }

  async run(sql: string, ...params: Param[]): Promise<number> {
    const changes = await this.statements.run(sql, ...params);
    this.changed ||= changes > 0;
    return changes;
  }

  afterCommit(effect: () => void): void {
    this.#effects.commit.push(effect);
  }

  afterRollback(effect: () => void): void {
    this.#effects.rollback.push(effect);
  }

  /** One effect that throws must not cost the others, since a claim's work starts as one. */
  settle(how: "commit" | "rollback"): void {
    const errors: unknown[] = [];
    for (const effect of this.#effects[how].splice(0)) {
      try {
        effect();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
