import * as z from "zod";
import { CommandError, HttpError } from "../../contracts/errors.ts";
import { defineFeature } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpRoute, readBody } from "../../contracts/http.ts";
import { hasRows } from "../../contracts/store.ts";
import { API_OWNER } from "../access/api.ts";
import { CLI } from "../audit/api.ts";
import { cli } from "./cli.ts";
import { VaultInputError, VaultKeyError } from "./errors.ts";
import { findKey, KEY_FILE, KEY_VARIABLE } from "./key.ts";
import { NUDGE_PATH, SECRETS_PATH } from "./types.ts";
import { migrations, Vault } from "./vault.ts";
import { Watch } from "./watch.ts";

/** Encrypted secrets, which the config and `fetch` use by name and nobody reads back. */
export const vault = defineFeature({
  name: "vault",
  migrations,
  cli,
  key: {
    name: "the vault's key",
    variable: KEY_VARIABLE,
    file: KEY_FILE,
    trouble: (storage) => new Vault(storage).keyTrouble(),
  },
  variables: async (names, storage) =>
    new Map((await new Vault(storage).reveal(names)).map(({ name, value }) => [name, value])),
  setVariable: (name, value, storage) => new Vault(storage).setValue(name, value, CLI),
  concealSecrets: (place) => new Vault(place).concealAll(),
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  async setup(host) {
    host.conceal(host.environment.get(KEY_VARIABLE) ?? "");
    const watch = new Watch(host);
    const { problem } = await watch.refresh();
    // Alone, paw starts and shows the problem. A node would take turns that the others could have answered.
    if (problem && host.store.dialect === "postgres") throw new CommandError(problem);
    // What is stored on another node is redacted here from then on, and not only after the next poll.
    host.onEvent((event) => {
      if (event.node && event.type === "changed" && event.feature === "vault") watch.refresh().catch(() => {});
    });
    return {
      shared: async () => ({ "the vault's key": findKey(host)?.text ?? "" }),
      context: async ({ caller }) => (caller.role === "owner" ? watch.prompt : undefined),
      service: (signal) => watch.poll(signal),
      inUse: () => hasRows(host.store, "secrets"),
      routes: routes(host, watch),
    };
  },
});

function routes(host: Host, watch: Watch): HttpRoute[] {
  const actor = API_OWNER.user;
  const list = async (): Promise<Response> => Response.json(await watch.refresh());
  const changed = (): Promise<Response> => {
    host.changed();
    return list();
  };
  return [
    { method: "GET", path: SECRETS_PATH, access: "owner", handle: list },
    { method: "POST", path: NUDGE_PATH, access: "owner", handle: changed },
    {
      method: "POST",
      path: SECRETS_PATH,
      access: "owner",
      async handle({ request }) {
        const form = z.object({ name: z.string(), value: z.string(), hosts: z.array(z.string()).default([]) });
        await new Vault(host).set(await readBody(request, form), actor).catch((error) => {
          if (error instanceof VaultInputError) throw new HttpError(400, error.message);
          throw error instanceof VaultKeyError ? new HttpError(409, error.message) : error;
        });
        return changed();
      },
    },
    {
      method: "DELETE",
      path: `${SECRETS_PATH}/:name`,
      access: "owner",
      async handle({ params: { name = "" } }) {
        if (!(await new Vault(host).remove(name, actor))) throw new HttpError(404, "There is no such secret.");
        return changed();
      },
    },
  ];
}
