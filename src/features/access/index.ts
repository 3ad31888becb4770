import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import { defineFeature } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpRoute, readBody } from "../../contracts/http.ts";
import { API_OWNER } from "./api.ts";
import { cli, pairingHint } from "./cli.ts";
import { Gate } from "./gate.ts";
import { changeAccess, listAccess, RefusedChange } from "./manage.ts";
import { ownerCode } from "./owner-code.ts";
import { erasePerson, migrations, pruneRequests } from "./people.ts";
import { channelOf, settings } from "./settings.ts";

/** Who may talk to paw, and as what: owners, pairing, allowlists and open channels. */
export const access = defineFeature({
  name: "access",
  settings,
  migrations,
  erasePerson,
  cli,
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  setup(host) {
    const gate = new Gate(host);
    return {
      admit: (arrival, tx) => gate.admit(arrival, tx),
      welcomes: (approach, reader) => gate.welcomes(approach, reader),
      routes: routes(host),
      prune: pruneRequests,
      commands: [
        {
          name: "pair",
          description: "Become the first owner, with the code that paw printed",
          role: "guest",
          unlisted: true,
          // The right code is redeemed at the gate, so one that gets this far is wrong.
          atIntake: async ({ turn }) =>
            turn.caller.role === "owner" ? "You are an owner already." : "That pairing code is wrong or has been used.",
        },
      ],
      async hints() {
        const code = await ownerCode(host.store, host.config);
        const strays = host.config.owners.filter((owner) => !Object.hasOwn(host.config.channels, channelOf(owner)));
        for (const owner of strays) host.log.warn(`the owner ${owner} is on a channel that is not configured`);
        return code ? [pairingHint(code)] : [];
      },
    };
  },
});

function routes(host: Host<typeof settings>): HttpRoute[] {
  return [
    {
      method: "GET",
      path: "/api/v1/access",
      access: "owner",
      handle: async () => Response.json(await listAccess(host)),
    },
    {
      method: "POST",
      path: "/api/v1/access",
      access: "owner",
      async handle({ request }) {
        const { user, action } = await readBody(
          request,
          z.object({ user: z.string(), action: z.enum(["approve", "deny", "remove"]) }),
        );
        const result = await changeAccess(host, action, user, API_OWNER.user).catch((error) => {
          throw error instanceof RefusedChange ? new HttpError(400, error.message) : error;
        });
        host.changed();
        return Response.json({ user, result });
      },
    },
  ];
}
