// Memories and passages in the store, with the counts that searching relies on kept in step.
import type { Dialect, Param, Reader, Store, Tx } from "../../contracts/store.ts";
import { fingerprint } from "../../kit/secret.ts";
import { storable } from "../../kit/text.ts";
import type { Place, Space } from "./spaces.ts";
import { DEFAULT_IMPORTANCE, type Memory } from "./types.ts";
import { termOf, termsIn, wordsIn } from "./words.ts";

export type Draft = Pick<Memory, "content" | "source"> &
  Partial<Omit<Memory, "id" | keyof Place>> & { transcript?: string };

export type Change = Partial<Pick<Memory, "content" | "category" | "importance" | "untrusted">>;

export type Row = Omit<Memory, "untrusted"> & { untrusted: number; space: number; terms: string };

export const ROWS = `SELECT memories.id, kind, holder, agent, content, category, importance, source, author, untrusted,
  created_at, updated_at, space, terms FROM memories JOIN memory_spaces ON memory_spaces.id = space`;

/** Rows a transaction takes on, so that other writers never wait long. */
export const BATCH = 100;

export function toMemory({ space: _space, terms: _terms, ...row }: Row): Memory {
  return { ...row, untrusted: row.untrusted === 1 };
}

/** The rows of a JSON parameter, as `key` and `value`. */
export const EACH: Record<Dialect, { of: string; in: string }> = {
  sqlite: { of: "json_each(?)", in: "json_each(?)" },
  postgres: { of: "json_each_text(CAST(? AS json))", in: "json_array_elements_text(CAST(? AS json))" },
};

/** Texts that differ only in case, spacing or a final full stop are one memory. */
const digestOf = (content: string): string =>
  fingerprint(
    content
      .normalize("NFKC")
      .toLowerCase()
      .replace(/\s+/g, " ")
      .replace(/[.。]$/, ""),
  ).slice(0, 22);

const indexed = (space: number, content: string): string =>
  wordsIn(content)
    .map((word) => termOf(space, word))
    .join(" ");

/** Resolves to each draft's id. One that is there already is `known`, and stays as it is. */
export async function add(tx: Tx, place: Place, drafts: Draft[]): Promise<{ id: number; known: boolean }[]> {
  const opened = await tx.get<{ id: number }>(
    `INSERT INTO memory_spaces (kind, holder, agent, size) VALUES (?, ?, ?, 0)
     ON CONFLICT (holder, agent, kind) DO UPDATE SET size = memory_spaces.size RETURNING id`,
    ...[place.kind, storable(place.holder), place.agent],
  );
  if (!opened) throw new Error("the memory was not stored");
  const added: string[] = [];
  const results: { id: number; known: boolean }[] = [];
  for (const draft of drafts) {
    const { category = "fact", importance = DEFAULT_IMPORTANCE, source, author = "", transcript = null } = draft;
    const { created_at = Date.now(), updated_at = created_at } = draft;
    const content = storable(draft.content);
    const digest = digestOf((transcript ?? "") + content);
    const known = await twinOf(tx, opened.id, digest);
    const terms = indexed(opened.id, content);
    const row =
      known ??
      (await tx.get<{ id: number }>(
        `INSERT INTO memories (space, digest, category, importance, source, author, untrusted, created_at, updated_at,
           transcript, content, terms) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
        ...[opened.id, digest, category, importance, source, storable(author), Number(draft.untrusted ?? false)],
        ...[created_at, updated_at, transcript, content, terms],
      ));
    if (!known) added.push(terms);
    if (row) results.push({ id: row.id, known: known !== undefined });
  }
  await count(tx, opened.id, added, 1);
  return results;
}

const twinOf = (reader: Reader, space: number, digest: string): Promise<{ id: number } | undefined> =>
  reader.get("SELECT id FROM memories WHERE space = ? AND digest = ?", space, digest);

export async function isKnown(reader: Reader, { kind, holder, agent }: Place, content: string): Promise<boolean> {
  const sql = `${ROWS} WHERE holder = ? AND agent = ? AND kind = ? AND digest = ?`;
  return (await reader.get(sql, holder, agent, kind, digestOf(storable(content)))) !== undefined;
}

export const find = (reader: Reader, id: number): Promise<Row | undefined> =>
  reader.get(`${ROWS} WHERE memories.id = ? AND transcript IS NULL`, id);

/** If it comes to read the same as another memory, it takes that one's place. */
export async function change(tx: Tx, id: number, to: Change): Promise<Memory | undefined> {
  // On PostgreSQL this holds the row, so that nobody changes it between the read and the write.
  await tx.run("UPDATE memories SET updated_at = ? WHERE id = ? AND transcript IS NULL", Date.now(), id);
  const old = await find(tx, id);
  if (!old) return undefined;
  const { category = old.category, importance = old.importance, untrusted = old.untrusted === 1 } = to;
  const content = storable(to.content ?? old.content);
  const sql = "UPDATE memories SET category = ?, importance = ?, untrusted = ? WHERE id = ?";
  await tx.run(sql, category, importance, Number(untrusted), id);
  if (content !== old.content) {
    const [digest, terms] = [digestOf(content), indexed(old.space, content)];
    await remove(tx, "space = ? AND digest = ? AND id <> ?", old.space, digest, id);
    const reworded = "UPDATE memories SET content = ?, digest = ?, terms = ?, embedded = '' WHERE id = ?";
    await tx.run(reworded, content, digest, terms, id);
    await tx.run("DELETE FROM memory_vectors WHERE id = ?", id);
    await count(tx, old.space, [terms], 1);
    await count(tx, old.space, [old.terms], -1);
  }
  return { ...toMemory(old), content, category, importance, untrusted };
}

/** Resolves to how many rows met the condition. */
export async function remove(tx: Tx, where: string, ...params: Param[]): Promise<number> {
  const sql = `DELETE FROM memories WHERE ${where} RETURNING space, terms`;
  const rows = await tx.all<Pick<Row, "space" | "terms">>(sql, ...params);
  for (const space of new Set(rows.map((row) => row.space))) {
    const gone = rows.flatMap((row) => (row.space === space ? row.terms : []));
    await count(tx, space, gone, -1);
  }
  return rows.length;
}

/** The same in many short transactions. */
export async function removeGradually(store: Store, where: string, ...params: Param[]): Promise<number> {
  const some = `id IN (SELECT id FROM memories WHERE ${where} LIMIT ${BATCH})`;
  for (let total = 0; ; ) {
    const removed = await store.write((tx) => remove(tx, some, ...params));
    total += removed;
    if (removed < BATCH) return total;
  }
}

/** Newest first. */
export async function newest(reader: Reader, spaces: Space[], limit: number, before = 2 ** 53 - 1): Promise<Memory[]> {
  let rows: Row[] = [];
  for (const { id } of spaces) {
    const sql = `${ROWS} WHERE space = ? AND memories.id < ? ORDER BY memories.id DESC LIMIT ?`;
    rows = [...rows, ...(await reader.all<Row>(sql, id, before, limit))].sort((a, b) => b.id - a.id).slice(0, limit);
  }
  return rows.map(toMemory);
}

async function count(tx: Tx, space: number, documents: string[], step: 1 | -1): Promise<void> {
  if (documents.length === 0) return;
  await tx.run("UPDATE memory_spaces SET size = size + ? WHERE id = ?", step * documents.length, space);
  const steps = new Map<string, number>();
  for (const terms of documents)
    for (const term of new Set(termsIn(terms))) steps.set(term, (steps.get(term) ?? 0) + step);
  const [json, each] = [JSON.stringify(Object.fromEntries(steps)), EACH[tx.dialect].of];
  await tx.run(
    `INSERT INTO memory_terms (term, memories) SELECT key, CAST(value AS BIGINT) FROM ${each} WHERE TRUE
     ON CONFLICT (term) DO UPDATE SET memories = memory_terms.memories + excluded.memories`,
    json,
  );
  if (step < 0)
    await tx.run(`DELETE FROM memory_terms WHERE memories <= 0 AND term IN (SELECT key FROM ${each})`, json);
}

/** Notes how far a transcript has been cut into passages. */
export function moveCursor(tx: Tx, transcript: string, seq: number): Promise<number> {
  return tx.run(
    "INSERT INTO memory_cursors (transcript, seq) VALUES (?, ?) ON CONFLICT (transcript) DO UPDATE SET seq = excluded.seq",
    transcript,
    seq,
  );
}
