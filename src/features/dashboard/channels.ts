import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpCall, readBody } from "../../contracts/http.ts";
import { API_OWNER } from "../access/api.ts";
import { audited } from "./changes.ts";

export async function switchChannel(
  host: Host,
  { request, params: { name = "" } }: HttpCall,
): Promise<{ on: boolean }> {
  const { on } = await readBody(request, z.object({ on: z.boolean() }));
  if (!Object.hasOwn(host.config.channels, name)) throw new HttpError(404, "There is no such channel.");
  if (name === API_OWNER.channel && !on)
    throw new HttpError(400, "The api channel carries the dashboard's chat, so it stays on.");
  await host.switchChannel(name, on);
  await audited(host, { action: on ? "started" : "stopped", subject: `channels.${name}` });
  return { on };
}
