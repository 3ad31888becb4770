import { closeSync, openSync } from "node:fs";
import BetterSqlite from "better-sqlite3";
import type { Param } from "../contracts/store.ts";
import { errorCode, errorMessage } from "../kit/errors.ts";
import type { Engine, Statements } from "./engine.ts";

interface Writer {
  change(statements: Statements): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Group commit: the writes of one tick share a transaction, and so one sync, with a savepoint for each. */
export class SqliteEngine implements Engine {
  readonly name = "sqlite";
  readonly skipLocked = "";
  readonly #db: BetterSqlite.Database;
  readonly #prepared = new Map<string, BetterSqlite.Statement<Param[]>>();
  #queue: Writer[] = [];
  #batch: Promise<void> | undefined;

  readonly #statements: Statements = {
    all: async <Row>(sql: string, ...params: Param[]) => this.#prepare(sql).all(...params) as Row[],
    get: async <Row>(sql: string, ...params: Param[]) => this.#prepare(sql).get(...params) as Row | undefined,
    run: async (sql, ...params) => this.#prepare(sql).run(...params).changes,
    script: async (sql) => void this.#db.exec(sql),
  };

  constructor(readonly file: string) {
    closeSync(openSync(file, "a", 0o600));
    this.#db = new BetterSqlite(file);
    this.#db.pragma("journal_mode = WAL");
    // The driver's default, NORMAL, can lose the last commits on power loss.
    this.#db.pragma("synchronous = FULL");
    this.#db.pragma("journal_size_limit = 16777216");
    // A claim makes temporary tables, and setting one up on disk costs ten times as much as the rest of it.
    this.#db.pragma("temp_store = MEMORY");
  }

  // Reads share the writers' connection, so they wait for an open batch instead of seeing what may yet be undone.
  async all<Row>(sql: string, ...params: Param[]): Promise<Row[]> {
    while (this.#batch) await this.#batch;
    return this.#statements.all(sql, ...params);
  }

  async get<Row>(sql: string, ...params: Param[]): Promise<Row | undefined> {
    while (this.#batch) await this.#batch;
    return this.#statements.get(sql, ...params);
  }

  transact<T>(change: (statements: Statements) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#queue.push({ change, resolve, reject }) === 1) setImmediate(() => this.#flush());
    });
  }

  outage(error: unknown): string | undefined {
    const code = errorCode(error) ?? "";
    if (code === "SQLITE_FULL") return `the disk that holds ${this.file} is full. Free some space`;
    if (!/^SQLITE_(IOERR|BUSY|READONLY|CANTOPEN|CORRUPT|NOTADB)/.test(code)) return undefined;
    return `cannot write ${this.file} (${errorMessage(error)}). Check that the disk is not full, and the file's permissions`;
  }

  async enableVectors(): Promise<void> {
    this.#db.loadExtension((await import("sqlite-vec")).getLoadablePath());
  }

  async close(): Promise<void> {
    await this.#flush();
    this.#db.close();
  }

  async #flush(): Promise<void> {
    while (this.#batch) await this.#batch;
    const writers = this.#queue.splice(0);
    if (writers.length === 0) return;
    this.#batch = this.#commit(writers).finally(() => {
      this.#batch = undefined;
    });
    await this.#batch;
  }

  async #commit(writers: Writer[]): Promise<void> {
    try {
      const settlements: (() => void)[] = [];
      this.#prepare("BEGIN IMMEDIATE").run();
      for (const writer of writers) settlements.push(await this.#apply(writer));
      this.#prepare("COMMIT").run();
      for (const settle of settlements) settle();
    } catch (error) {
      if (this.#db.inTransaction) this.#prepare("ROLLBACK").run();
      for (const { reject } of writers) reject(error);
    }
  }

  /** Resolves to the function that gives this writer its result, once the batch is on disk. */
  async #apply({ change, resolve, reject }: Writer): Promise<() => void> {
    this.#prepare("SAVEPOINT writer").run();
    try {
      const value = await change(this.#statements);
      this.#prepare("RELEASE writer").run();
      return () => resolve(value);
    } catch (error) {
      // A full disk can end the whole transaction, and with it the earlier writers' changes.
      if (!this.#db.inTransaction) throw error;
      this.#db.exec("ROLLBACK TO writer; RELEASE writer");
      return () => reject(error);
    }
  }

  #prepare(sql: string): BetterSqlite.Statement<Param[]> {
    const known = this.#prepared.get(sql);
    if (known) return known;
    // SQLite compiles a statement anew on every run when its LIMIT is a bare parameter.
    const statement = this.#db.prepare<Param[]>(sql.replaceAll("LIMIT ?", "LIMIT +?"));
    this.#prepared.set(sql, statement);
    return statement;
  }
}
