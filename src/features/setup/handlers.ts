import * as z from "zod";
import { CommandError, HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { readBody } from "../../contracts/http.ts";
import { check, draftOf, formsOn, pull } from "../../contracts/setup/draft.ts";
import { modelFault, save } from "../../contracts/setup/save.ts";
import type { Site } from "../../contracts/setup/site.ts";
import { errorMessage } from "../../kit/errors.ts";
import { eventStream } from "../../kit/sse.ts";
import { parseToml } from "../../kit/toml.ts";
import { API_OWNER } from "../access/api.ts";
import { Vault } from "../vault/api.ts";
import type { PullEvent, SetupForms } from "./types.ts";

const Choice = z.object({ type: z.string().max(64), answers: z.record(z.string().max(64), z.string()).default({}) });
const Model = z.string().refine((name) => !modelFault(name), "must be one word of up to 200 characters");

type Handler = (site: Site, host: Host, request: Request) => Promise<Response>;

const handlers = {
  async forms(site) {
    const forms: SetupForms = {
      providers: await formsOn(site, "providers"),
      channels: await formsOn(site, "channels"),
    };
    return Response.json(forms);
  },

  async check(site, { network }, request) {
    const { section, ...choice } = await readBody(
      request,
      Choice.extend({ section: z.enum(["providers", "channels"]) }),
    );
    return Response.json((await check(site, await draftOf(site, section, choice), network)) ?? { ok: true });
  },

  async pull(site, { network, redact }, request) {
    const { model, ...choice } = await readBody(request, Choice.extend({ model: Model }));
    const stop = new AbortController();
    const steps = pull(site, await draftOf(site, "providers", choice), model, { network, signal: stop.signal });
    async function relay(send: (event: PullEvent) => void): Promise<void> {
      try {
        for await (const progress of steps) send(progress);
        send({ done: true });
      } catch (error) {
        send({ error: redact(errorMessage(error)) });
      }
    }
    return eventStream<PullEvent>((send, close) => {
      void relay(send).then(close);
      return () => stop.abort();
    });
  },

  async save(site, host, request) {
    const Body = z.strictObject({ provider: Choice.extend({ model: Model }).optional(), channel: Choice.optional() });
    const { provider, channel } = await readBody(request, Body);
    const secrets = await save(site, {
      provider: provider && (await draftOf(site, "providers", provider)),
      model: provider?.model,
      channel: channel && (await draftOf(site, "channels", channel)),
    });
    host.changed();
    return Response.json({ secrets });
  },
} satisfies Record<string, Handler>;

export async function handle(name: keyof typeof handlers, host: Host, request: Request): Promise<Response> {
  try {
    const handler: Handler = handlers[name];
    return await handler(siteOf(host), host, request);
  } catch (error) {
    throw error instanceof CommandError ? new HttpError(400, error.message) : error;
  }
}

function siteOf(host: Host): Site {
  const vault = new Vault(host);
  return {
    ...host.kinds,
    written: parseToml(host.configText()),
    environment: host.environment,
    stored: async (name) => (await vault.reveal([name]))[0]?.value,
    store: (name, value) => vault.setValue(name, value, API_OWNER.user),
    edit: (edits) => host.editConfig(edits),
  };
}
