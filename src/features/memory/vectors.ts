// Nearest neighbours by an exact scan, a slice at a time, so that other chats get their turn in between.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Conversion } from "../../contracts/feature.ts";
import type { Dialect, Reader, Store, Tx } from "../../contracts/store.ts";
import type { Hit } from "./keywords.ts";
import { EACH, ROWS, type Row } from "./records.ts";
import type { Space } from "./spaces.ts";

const SLICE = 1000;
const NEAREST = 20;

export interface Meaning {
  /** Vectors compare only with others of the same `key`. */
  key: string;
  vector: number[];
  /** The least cosine similarity that counts as a match. */
  least: number;
  /** When the scan must stop. It goes from the newest memory to the oldest. */
  until: number;
}

const VECTORS: Record<Dialect, { value: string; distance: string; encode(vector: number[]): string }> = {
  // A cosine ignores scale, so a byte a dimension loses next to nothing.
  sqlite: {
    value: "unhex(?)",
    distance: "vec_distance_cosine(vec_int8(embedding), vec_int8(unhex(?)))",
    encode(vector) {
      const scale = 127 / vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
      return Buffer.from(vector.map((value) => Math.round(value * scale))).toString("hex");
    },
  },
  postgres: {
    value: "CAST(? AS vector)",
    distance: "embedding <=> CAST(? AS vector)",
    encode: (vector) => JSON.stringify(vector.map(Math.fround)),
  },
};

/** A server can put another model behind the same name, and then only the length gives it away. */
export const keyOf = (model: string, { length }: number[]): string => `${model} ${length}`;

export async function enableVectors(store: Store): Promise<void> {
  await store.enableVectors();
  if (store.dialect === "postgres") await store.write(addVectorColumn);
}

async function addVectorColumn(tx: Tx): Promise<void> {
  await tx.run("ALTER TABLE memory_vectors ADD COLUMN IF NOT EXISTS embedding vector");
  await tx.run("ALTER TABLE memory_vectors ALTER COLUMN embedding SET STORAGE MAIN");
}

/** SQLite's signed bytes become pgvector's numbers. Without pgvector, the memories are marked as never embedded. */
export async function moveVectors(source: Reader, target: Tx): Promise<Conversion> {
  if (!(await source.get("SELECT 1 FROM memory_vectors LIMIT 1"))) return { rows: {} };
  if (!(await target.get("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"))) {
    return {
      rows: { memory_vectors: () => undefined, memories: (row) => ({ ...row, embedded: "" }) },
      note: "This server has no pgvector, so the memories' vectors stayed behind. Search goes by keyword until you install it, and paw then makes them again.",
    };
  }
  await target.run("CREATE EXTENSION IF NOT EXISTS vector");
  await addVectorColumn(target);
  const numbers = (bytes: unknown): string => VECTORS.postgres.encode([...new Int8Array(bytes as Buffer)]);
  return { rows: { memory_vectors: (row) => ({ ...row, embedding: numbers(row.embedding) }) } };
}

/** Does nothing if the memory has changed meanwhile. Without a vector, it only notes that the model has seen it. */
export async function saveVector(
  tx: Tx,
  memory: Pick<Row, "id" | "content">,
  key: string,
  vector?: number[],
): Promise<void> {
  const { id, content } = memory;
  if ((await tx.run("UPDATE memories SET embedded = ? WHERE id = ? AND content = ?", key, id, content)) === 0) return;
  await tx.run("DELETE FROM memory_vectors WHERE id = ?", id);
  // A vector of zeros has no direction.
  if (!vector?.some(Boolean)) return;
  const { value, encode } = VECTORS[tx.dialect];
  await tx.run(`INSERT INTO memory_vectors (id, embedding) VALUES (?, ${value})`, id, encode(vector));
}

export async function byMeaning(store: Store, spaces: Space[], meaning: Meaning): Promise<Hit[]> {
  const { key, vector, least, until } = meaning;
  if (!vector.some(Boolean)) return [];
  const { distance, encode } = VECTORS[store.dialect];
  const encoded = encode(vector);
  let nearest: { id: number; distance: number }[] = [];
  for (const { id: space } of spaces) {
    const slice = "memories WHERE space = ? AND embedded = ? AND id < ? ORDER BY id DESC";
    for (let before: number | undefined = 2 ** 53 - 1; before !== undefined; await yieldToOthers()) {
      const found = await store.all<(typeof nearest)[number]>(
        `SELECT id, ${distance} AS distance FROM memory_vectors
         WHERE id IN (SELECT id FROM ${slice} LIMIT ${SLICE}) ORDER BY distance LIMIT ${NEAREST}`,
        ...[encoded, space, key, before],
      );
      nearest = [...nearest, ...found].sort((a, b) => a.distance - b.distance).slice(0, NEAREST);
      if (Date.now() > until) break;
      const oldest = `SELECT id FROM ${slice} LIMIT 1 OFFSET ${SLICE - 1}`;
      const last: { id: number } | undefined = await store.get(oldest, space, key, before);
      before = last?.id;
    }
  }
  const margins = new Map(nearest.map(({ id, distance }) => [id, 1 - distance - least]));
  const best = Math.max(...margins.values());
  const rows = await store.all<Row>(
    `${ROWS} WHERE memories.id IN (SELECT CAST(value AS BIGINT) FROM ${EACH[store.dialect].in})`,
    JSON.stringify([...margins].flatMap(([id, margin]) => (margin > 0 ? id : []))),
  );
  return rows.map((row) => ({ row, relevance: (margins.get(row.id) ?? 0) / best }));
}
