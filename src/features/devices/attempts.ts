// Failed sign-ins by address. They are counted in the store, so that a restart or another node gives no fresh tries.
import type { Reader, Tx } from "../../contracts/store.ts";
import { MINUTE } from "../../kit/time.ts";

const MAX_FAILURES = 10;

/** Only a read, so that a flood costs no writes. */
export const isLockedOut = async (reader: Reader, address: string): Promise<boolean> =>
  (await reader.get(
    "SELECT tries FROM sign_in_attempts WHERE address = ? AND tries >= ? AND expires_at > ?",
    address,
    MAX_FAILURES,
    Date.now(),
  )) !== undefined;

/** Whether a try is left. It counts before the proof is looked at, so parallel tries queue on the address's row. */
export async function takeTry(tx: Tx, address: string): Promise<boolean> {
  await tx.run("DELETE FROM sign_in_attempts WHERE address = ? AND expires_at <= ?", address, Date.now());
  const counted = await tx.run(
    `INSERT INTO sign_in_attempts (address, tries, expires_at) VALUES (?, 1, ?)
     ON CONFLICT (address) DO UPDATE SET tries = sign_in_attempts.tries + 1 WHERE sign_in_attempts.tries < ?`,
    address,
    Date.now() + MINUTE,
    MAX_FAILURES,
  );
  return counted > 0;
}

export async function returnTry(tx: Tx, address: string): Promise<void> {
  await tx.run("UPDATE sign_in_attempts SET tries = tries - 1 WHERE address = ?", address);
}
