import type { Json, Reader, State, Store, Tx } from "../contracts/store.ts";

export const transcriptScope = (transcript: string): string => `transcript:${transcript}`;

export async function eraseTranscriptState(tx: Tx, transcript: string): Promise<void> {
  await tx.run("DELETE FROM state WHERE scope = ?", transcriptScope(transcript));
}

export async function saveState(tx: Tx, scope: string, key: string, value: Json): Promise<void> {
  if (value === undefined) {
    await tx.run("DELETE FROM state WHERE scope = ? AND key = ?", scope, key);
    return;
  }
  await tx.run(
    "INSERT INTO state (scope, key, value) VALUES (?, ?, ?) ON CONFLICT (scope, key) DO UPDATE SET value = excluded.value",
    scope,
    key,
    JSON.stringify(value),
  );
}

export async function stateKeys(reader: Reader, scope: string): Promise<string[]> {
  return (await reader.all<{ key: string }>("SELECT key FROM state WHERE scope = ?", scope)).map(({ key }) => key);
}

export function scopedState(store: Store, scope: string): State {
  const get: State["get"] = async (key) => {
    const row = await store.get<{ value: string }>("SELECT value FROM state WHERE scope = ? AND key = ?", scope, key);
    return row && JSON.parse(row.value);
  };
  return {
    get,
    set: (key, value) => store.write((tx) => saveState(tx, scope, key, value)),
    async setOnce(key, value) {
      const sql = "INSERT INTO state (scope, key, value) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
      await store.write((tx) => tx.run(sql, scope, key, JSON.stringify(value)));
      return get(key);
    },
  };
}
