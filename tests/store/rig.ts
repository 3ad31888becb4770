import { describe, onTestFinished } from "vitest";
import { Lanes } from "../../src/store/lanes.ts";
import { openDatabase } from "../../src/store/open.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { scratch } from "../support/util.ts";

/** `place` is `{ home }` or `{ url }`. The database closes when the test ends. */
export async function open(place, features = []) {
  const db = await openDatabase({ home: scratch(), tell() {}, ...place, features });
  onTestFinished(() => db.close());
  return db;
}

/** Defines the tests once for each engine. `place()` resolves to where an empty database can be opened. */
export function onBothEngines(define) {
  describe("SQLite", () => define(async () => ({ home: scratch() })));
  describe.skipIf(noPostgres)("PostgreSQL", () => {
    const postgres = usePostgres();
    define(async () => ({ url: await postgres.database() }));
  });
}

export function recordingLog() {
  const lines = [];
  const add = (line) => void lines.push(line);
  return { lines, debug: add, info: add, warn: add, error: add };
}

export const finish = (lease) => lease.commit((tx) => lease.advance(tx));

/** Lanes of one kind whose items are just their numbers. `begun` and `givenUp` list items as "a1". */
export function testLanes(db) {
  const log = recordingLog();
  const lanes = new Lanes(db, log);
  const lane = (id) => ({ kind: "test", id });
  const [begun, givenUp] = [[], []];
  return {
    lanes,
    lane,
    log,
    begun,
    givenUp,
    append: (id, dueAt = undefined) => db.write((tx) => lanes.append(tx, lane(id), async () => {}, dueAt)),
    row: (id) => db.get("SELECT * FROM lanes WHERE id = ?", id),
    idle: async () => !(await db.get("SELECT id FROM lanes WHERE done < tail")),
    run(work = finish, slots = 8) {
      const runner = lanes.run("test", {
        slots,
        begin: async (_tx, lease) => () => {
          begun.push(lease.lane.id + lease.seq);
          return work(lease);
        },
        giveUp: async (_tx, lease) => void givenUp.push(lease.lane.id + lease.seq),
      });
      onTestFinished(() => runner.stop(0));
      return runner;
    },
  };
}
