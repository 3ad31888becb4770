// Paired devices. Only a token's fingerprint is stored, and every check reads the store, so revoking holds on all nodes.
import type { Reader, Store, Tx } from "../../contracts/store.ts";
import { fingerprint, randomToken } from "../../kit/secret.ts";
import { DAY, MINUTE } from "../../kit/time.ts";
import { record } from "../audit/api.ts";
import type { Device } from "./types.ts";

const MAX_IDLE_MS = 90 * DAY;
/** Tells a revoked device's token from the server's, which is not in the table either. */
export const TOKEN_PREFIX = "paw_device_";

const LIVE = "SELECT id, name, paired_at, used_at FROM devices WHERE used_at > ?";
const idleLimit = (): number => Date.now() - MAX_IDLE_MS;

export const listDevices = (reader: Reader): Promise<Device[]> =>
  reader.all(`${LIVE} ORDER BY paired_at DESC, id`, idleLimit());

export const deviceWith = (reader: Reader, token: string | undefined): Promise<Device | undefined> =>
  reader.get(`${LIVE} AND fingerprint = ?`, idleLimit(), fingerprint(token ?? ""));

export async function authenticate(store: Store, token: string): Promise<boolean> {
  const device = await deviceWith(store, token);
  if (device && device.used_at < Date.now() - MINUTE) {
    // A full disk must not lock the owner out of the page that says so.
    store.write((tx) => tx.run("UPDATE devices SET used_at = ? WHERE id = ?", Date.now(), device.id)).catch(() => {});
  }
  return device !== undefined;
}

type Named = Pick<Device, "id" | "name">;

export const labelOf = ({ id, name }: Named): string => `${name} (${id})`;

/** Resolves to its token. */
export async function addDevice(tx: Tx, device: Named, actor: string, detail: string): Promise<string> {
  const token = TOKEN_PREFIX + randomToken();
  await tx.run(
    "INSERT INTO devices (id, fingerprint, name, paired_at, used_at) VALUES (?, ?, ?, ?, ?)",
    device.id,
    fingerprint(token),
    device.name,
    Date.now(),
    Date.now(),
  );
  await record(tx, { kind: "access", action: "paired", subject: labelOf(device), actor, detail });
  return token;
}

export async function revokeDevice(tx: Tx, id: string, actor: string, detail?: string): Promise<Named | undefined> {
  const device = await tx.get<Named>("DELETE FROM devices WHERE id = ? RETURNING id, name", id);
  if (!device) return undefined;
  await record(tx, { kind: "access", action: "revoked", subject: labelOf(device), actor, detail });
  return device;
}

export async function pruneDevices(tx: Tx): Promise<void> {
  const idle = await tx.all<Named>("SELECT id FROM devices WHERE used_at <= ?", idleLimit());
  for (const { id } of idle) await revokeDevice(tx, id, "paw", "it was no longer used");
  for (const table of ["device_codes", "sign_in_attempts"]) {
    await tx.run(`DELETE FROM ${table} WHERE expires_at <= ?`, Date.now());
  }
}
