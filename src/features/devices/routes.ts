import * as z from "zod";
import { localUrl } from "../../contracts/config.ts";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { bearerToken, type HttpCall, readBody } from "../../contracts/http.ts";
import type { Tx } from "../../contracts/store.ts";
import { storable } from "../../kit/text.ts";
import { API_OWNER } from "../access/api.ts";
import { isLockedOut, returnTry, takeTry } from "./attempts.ts";
import { inviteAs, newDeviceId, redeem } from "./codes.ts";
import { addDevice, deviceWith, labelOf, listDevices, revokeDevice, TOKEN_PREFIX } from "./devices.ts";
import { deviceName, nameFrom } from "./names.ts";
import type { DeviceList } from "./types.ts";

const OWNER = API_OWNER.user;

const proof = z.object({ code: z.string().max(100).optional(), token: z.string().optional(), name: deviceName });

/** Trades a code, or the server token, for a token of the device's own. Nothing else about the request counts. */
export async function signIn(host: Host, { request, address }: HttpCall): Promise<Response> {
  const { code, token, name } = await readBody(request, proof);
  const tooMany = new HttpError(429, "Too many attempts. Wait a minute.");
  if (await isLockedOut(host.store, address)) throw tooMany;

  async function prove(tx: Tx): Promise<{ id: string; name?: string; how: string } | undefined> {
    if (host.config.server.token?.matches(token?.trim())) return { id: newDeviceId(), how: "the server token" };
    const promised = code === undefined ? undefined : await redeem(tx, code);
    return promised && { ...promised, how: promised.made_by ? `a code of device ${promised.made_by}` : "a code" };
  }

  const paired = await host.store.write(async (tx) => {
    if (!(await takeTry(tx, address))) throw tooMany;
    const proven = await prove(tx);
    if (!proven) return undefined;
    await returnTry(tx, address);
    // A browser that follows a link while it is signed in gives up the token that it had.
    const former = await deviceWith(tx, bearerToken(request));
    if (former) await revokeDevice(tx, former.id, OWNER, "it signed in again");
    const chosen = proven.name || host.redact(name) || former?.name;
    const device = { id: proven.id, name: chosen || nameFrom(request.headers.get("user-agent")) };
    return { ...device, token: await addDevice(tx, device, OWNER, `from ${address}, with ${proven.how}`) };
  });
  if (!paired) {
    host.log.warn(`a sign-in from ${address} failed`);
    const why = code === undefined ? "That is not the server token." : "That code is wrong, expired or already used.";
    throw new HttpError(401, why);
  }
  host.changed();
  return Response.json(paired);
}

export async function signOut(host: Host, { request }: HttpCall): Promise<Response> {
  const device = await deviceWith(host.store, bearerToken(request));
  if (device) await host.store.write((tx) => revokeDevice(tx, device.id, OWNER, "it signed out"));
  host.changed();
  return Response.json({});
}

export async function list({ store, publicUrls }: Host, { request }: HttpCall): Promise<Response> {
  const current = (await deviceWith(store, bearerToken(request)))?.id;
  const devices = await listDevices(store);
  return Response.json({ devices, current, public_url: publicUrls()[0] } satisfies DeviceList);
}

export async function pair({ store, config, redact, publicUrls }: Host, { request }: HttpCall): Promise<Response> {
  const { name } = await readBody(request, z.object({ name: deviceName }));
  const address = publicUrls()[0] ?? request.headers.get("origin") ?? localUrl(config.server);
  const token = bearerToken(request);
  const asker = await deviceWith(store, token);
  // It was revoked after its request had been let in, and must not pass for the server's token.
  if (!asker && token?.startsWith(TOKEN_PREFIX)) throw new HttpError(401, "This device was signed out.");
  return Response.json(await store.write((tx) => inviteAs(tx, OWNER, address, redact(name), asker?.id)));
}

export async function revoke(host: Host, { request, params, address }: HttpCall): Promise<Response> {
  const id = storable(params.id ?? "");
  const asker = await deviceWith(host.store, bearerToken(request));
  const detail = `from ${asker ? labelOf(asker) : address}`;
  const found = await host.store.write((tx) => revokeDevice(tx, id, OWNER, detail));
  if (!found) throw new HttpError(404, "There is no such device.");
  host.changed();
  return Response.json({});
}
