import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpCall, readBody } from "../../contracts/http.ts";
import { audited } from "./changes.ts";

export async function throwSwitch(host: Host, { request, params: { name = "" } }: HttpCall): Promise<{ on: boolean }> {
  const { on } = await readBody(request, z.object({ on: z.boolean() }));
  if (!Object.hasOwn(host.config.channels, name)) throw new HttpError(404, "There is no such channel.");
  if (name === "api" && !on) throw new HttpError(400, "The api channel carries the dashboard's chat, so it stays on.");
  await host.switchChannel(name, on);
  await audited(host, { action: on ? "started" : "stopped", subject: `channels.${name}` });
  return { on };
}
