// Single-use pairing codes. A link and a QR code only carry one.
import type { Tx } from "../../contracts/store.ts";
import { fingerprint, randomCode } from "../../kit/secret.ts";
import { duration, MINUTE, SECOND } from "../../kit/time.ts";
import { record } from "../audit/api.ts";
import { labelOf } from "./devices.ts";
import type { Invitation } from "./types.ts";

const LIFE_MS = 10 * MINUTE;
/** 60 bits, so guessing is hopeless from any number of addresses, and no shared limit lets strangers lock the owner out. */
const CODE_LENGTH = 12;

export const ONCE = `works once, within ${duration(LIFE_MS)}`;

export const newDeviceId = (): string => randomCode(8).toLowerCase();

/** Forgives the case, spaces and dashes of a code that was typed. */
const fingerprintOf = (code: string): string =>
  fingerprint(
    code
      .normalize("NFKC")
      .toUpperCase()
      .replace(/[^A-Z\d]/g, ""),
  );

interface Promised {
  id: string;
  /** Empty leaves it to the browser's own description. */
  name: string;
  /** The id of the device that asked for the code, if one did. */
  made_by: string | null;
}

export async function invite(tx: Tx, address: string, name = "", madeBy: string | null = null): Promise<Invitation> {
  const id = newDeviceId();
  const code = randomCode(CODE_LENGTH).replace(/.{4}(?!$)/g, "$&-");
  await tx.run(
    "INSERT INTO device_codes (fingerprint, id, name, made_by, expires_at) VALUES (?, ?, ?, ?, ?)",
    fingerprintOf(code),
    id,
    name,
    madeBy,
    Date.now() + LIFE_MS,
  );
  // Browsers send a fragment to no server, proxy or referrer.
  return { id, code, url: `${address}/#code=${code}`, expires_in_seconds: LIFE_MS / SECOND };
}

/** A code that someone asked for, unlike the one that every start prints, is worth an entry in the audit record. */
export async function inviteAs(
  tx: Tx,
  actor: string,
  address: string,
  name = "",
  madeBy?: string,
): Promise<Invitation> {
  const invitation = await invite(tx, address, name, madeBy);
  const subject = labelOf({ id: invitation.id, name: name || "A device" });
  await record(tx, { kind: "access", action: "invited", subject, actor, detail: madeBy && `from device ${madeBy}` });
  return invitation;
}

/** A code dies with the device that made it, or whoever holds a revoked device could come straight back. */
export const redeem = (tx: Tx, code: string): Promise<Promised | undefined> =>
  tx.get(
    `DELETE FROM device_codes WHERE fingerprint = ? AND expires_at > ?
     AND (made_by IS NULL OR made_by IN (SELECT id FROM devices)) RETURNING id, name, made_by`,
    fingerprintOf(code),
    Date.now(),
  );

export const dashboardHint = ({ url }: Invitation): string => `Open the dashboard. The link ${ONCE}:\n  ${url}`;
