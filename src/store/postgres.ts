import pg from "pg";
import type { Param } from "../contracts/store.ts";
import { errorCode, errorMessage } from "../kit/errors.ts";
import { SECOND } from "../kit/time.ts";
import type { Engine, Statements } from "./engine.ts";

/** Advisory locks are numbered; this spells "paw" and a digit. */
const SCHEMA_LOCK = 0x70617701;
const DEADLOCK = "40P01";
const MAX_DEADLOCKS = 5;
const { INT8, NUMERIC } = pg.types.builtins;

/** The driver failed before the server could answer. */
class ConnectionError extends Error {}

export type Session = Statements & { close(): void };

export class PostgresEngine implements Engine {
  readonly name = "postgres";
  readonly skipLocked = "FOR UPDATE SKIP LOCKED";
  readonly lockSchema = `SELECT pg_advisory_xact_lock(${SCHEMA_LOCK})`;
  readonly #pool: pg.Pool;
  readonly #direct: Statements;
  readonly #numbered = new Map<string, string>();
  readonly #clients = new Set<pg.Client>();

  constructor(url: string) {
    const types = new pg.TypeOverrides();
    for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
    this.#pool = new pg.Pool({
      connectionString: url,
      types,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10 * SECOND,
      connectionTimeoutMillis: 30 * SECOND,
      // A frozen process must not hold row locks for ever.
      idle_in_transaction_session_timeout: 10 * SECOND,
    });
    // A lost connection also fails the query that uses it, which is where it is handled.
    this.#pool.on("error", () => {});
    this.#pool.on("connect", (client) => {
      this.#clients.add(client);
      client.on("error", () => {}).once("end", () => this.#clients.delete(client));
    });
    this.#direct = this.#statementsOn(this.#pool, rethrow);
  }

  all<Row>(sql: string, ...params: Param[]): Promise<Row[]> {
    return this.#direct.all(sql, ...params);
  }

  get<Row>(sql: string, ...params: Param[]): Promise<Row | undefined> {
    return this.#direct.get(sql, ...params);
  }

  async transact<T>(change: (statements: Statements) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const client = await this.#pool.connect().catch(rethrow);
      // A failed statement ends the transaction even if its error is swallowed, and COMMIT would not say so.
      let failure: unknown;
      const statements = this.#statementsOn(client, (error) => {
        if (error instanceof pg.DatabaseError) failure ??= error;
        return rethrow(failure ?? error);
      });
      let broken = false;
      try {
        await statements.script("BEGIN");
        const value = await change(statements);
        if (failure) throw failure;
        await statements.script("COMMIT");
        return value;
      } catch (error) {
        broken = await client.query("ROLLBACK").then(
          () => false,
          () => true,
        );
        if (errorCode(error) !== DEADLOCK || attempt === MAX_DEADLOCKS) throw error;
      } finally {
        client.release(broken);
      }
    }
  }

  outage(error: unknown): string | undefined {
    // Classes 08, 28, 3D, 53, 57 and 58: connection, login, database name, resources, shutdown and system errors.
    const refused = error instanceof pg.DatabaseError && /^(08|28|3D|53|57|58|25P03|25006)/.test(error.code ?? "");
    if (!refused && !(error instanceof ConnectionError)) return undefined;
    return `cannot use PostgreSQL (${errorMessage(error)}). Check the server, and store.url`;
  }

  /** A connection of its own. One whose query has timed out must be closed. */
  async session(timeoutMs: number, onNotification: (payload: string) => void): Promise<Session> {
    const client = new pg.Client({
      ...this.#pool.options,
      connectionTimeoutMillis: timeoutMs,
      query_timeout: timeoutMs,
    });
    client.on("error", () => {}).on("notification", ({ payload = "" }) => onNotification(payload));
    await client.connect().catch(rethrow);
    return { ...this.#statementsOn(client, rethrow), close: () => void client.end().catch(() => {}) };
  }

  /** Fails every query that is under way in the pool. */
  dropConnections(): void {
    for (const client of this.#clients) client.connection.stream.destroy();
  }

  enableVectors(): Promise<void> {
    return this.#direct.script(`${this.lockSchema}; CREATE EXTENSION IF NOT EXISTS vector`);
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  #statementsOn(client: pg.Pool | pg.ClientBase, fail: (error: unknown) => never): Statements {
    const query = (sql: string, params: Param[]): Promise<pg.QueryResult> =>
      client.query(this.#number(sql), params).catch(fail);
    return {
      all: async (sql, ...params) => (await query(sql, params)).rows,
      get: async (sql, ...params) => (await query(sql, params)).rows[0],
      run: async (sql, ...params) => (await query(sql, params)).rowCount ?? 0,
      script: async (sql) => void (await client.query(sql).catch(fail)),
    };
  }

  /** `?` becomes `$1`, `$2` and so on. No query holds a literal question mark. */
  #number(sql: string): string {
    let count = 0;
    const numbered = this.#numbered.get(sql) ?? sql.replaceAll("?", () => `$${++count}`);
    this.#numbered.set(sql, numbered);
    return numbered;
  }
}

function rethrow(error: unknown): never {
  throw error instanceof pg.DatabaseError ? error : new ConnectionError(errorMessage(error), { cause: error });
}
