import { renderUnicodeCompact } from "uqr";
import { localUrl } from "../../contracts/config.ts";
import { CommandError, EXIT } from "../../contracts/errors.ts";
import type { CliContext, Printed } from "../../contracts/feature.ts";
import { isRecord } from "../../kit/parse.ts";
import { columns, oneLine } from "../../kit/text.ts";
import { ago } from "../../kit/time.ts";
import { CLI } from "../audit/api.ts";
import { dashboardHint, inviteAs, ONCE } from "./codes.ts";
import { labelOf, listDevices, revokeDevice } from "./devices.ts";
import { deviceName } from "./names.ts";
import { DEVICES_PATH, type Invitation, isLoopbackUrl } from "./types.ts";

async function newInvitation({ config, store, callDaemon }: CliContext, name?: string): Promise<Invitation> {
  // Only a running daemon knows an address that it learnt from a tunnel.
  const running = await callDaemon(DEVICES_PATH).catch(() => undefined);
  if (!running) process.stderr.write("paw is not running here. The link works once it is: run `paw start`.\n");
  const learnt = isRecord(running) && typeof running.public_url === "string" ? running.public_url : undefined;
  return store.write((tx) => inviteAs(tx, CLI, learnt ?? config.server.public_url ?? localUrl(config.server), name));
}

export async function dashboard(context: CliContext): Promise<Printed> {
  const invitation = await newInvitation(context);
  return { data: invitation, text: dashboardHint(invitation) };
}

export async function pair(context: CliContext): Promise<Printed> {
  const name = deviceName.safeParse(context.flags.name);
  if (!name.success) throw new CommandError(name.error.issues[0]?.message ?? "", EXIT.usage);
  const invitation = await newInvitation(context, context.redact(name.data));
  const { url, code } = invitation;
  const ways = `Open ${url}\nor type ${code} on the sign-in page. It ${ONCE}.`;
  const text = isLoopbackUrl(url)
    ? `${ways}\n\nOnly this machine can open that address.\nFor a phone, set mode = "serve" under [tailscale], or public_url under [server].`
    : `${qrCode(url)}\n\nScan this with the device's camera.\n${ways}`;
  return { data: invitation, text };
}

/** Its blocks are the light modules, so a terminal is told to draw white on black whatever its theme. */
function qrCode(url: string): string {
  const drawn = renderUnicodeCompact(url, { border: 3 });
  return process.stdout.isTTY ? drawn.replace(/^.+$/gm, "\x1b[97;40m$&\x1b[0m") : drawn;
}

export async function list({ store }: CliContext): Promise<Printed> {
  const devices = await listDevices(store);
  const rows = devices.map(({ id, name, paired_at, used_at }) => [id, ago(paired_at), ago(used_at), name]);
  const table = columns([["ID", "PAIRED", "LAST USED", "NAME"], ...rows]);
  return { data: { devices }, text: rows.length > 0 ? table : "No device is paired. Add one with: paw device pair" };
}

export async function revoke({ store, args, flags }: CliContext): Promise<Printed> {
  const all = flags.all === true;
  if (all === args.length > 0) throw new CommandError("Give a device's id, or --all.", EXIT.usage);
  const wanted = oneLine(args[0] ?? "", 100).toLowerCase();
  const revoked = await store.write(async (tx) => {
    if (all) await tx.run("DELETE FROM device_codes");
    const devices = (await listDevices(tx)).filter(({ id }) => all || id === wanted);
    for (const { id } of devices) await revokeDevice(tx, id, CLI);
    return devices;
  });
  if (revoked.length === 0 && !all) {
    throw new CommandError(`No device has the id "${wanted}". See the ids with: paw device list`);
  }
  const lines = revoked.map((device) => `${labelOf(device)} is signed out.`);
  return { data: { revoked }, text: lines.join("\n") || "No device was paired." };
}
