import * as z from "zod";
import type { ChatCommand } from "../../contracts/command.ts";
import { HttpError } from "../../contracts/errors.ts";
import { defineFeature, type ToolAction } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpRoute, readBody } from "../../contracts/http.ts";
import { hasRows, type Tx } from "../../contracts/store.ts";
import { API_OWNER } from "../access/api.ts";
import { decide, type Outcome, type Ruling, revoke } from "./decide.ts";
import { hasLevel, type Level, settings } from "./levels.ts";
import { erasePerson, hasRule, listApprovals, migrations, prune } from "./records.ts";
import { askOwner } from "./request.ts";
import { DECISIONS } from "./types.ts";
import { listText } from "./wording.ts";

/** The level from which a call runs unasked, and what is said of it below that. */
function needs({ risk, beyondWorkspace }: ToolAction): { level: Level; reason: string } {
  if (risk === "exec") return { level: "auto", reason: "It runs a program." };
  if (risk === "external") return { level: "auto", reason: "It has effects outside paw." };
  if (risk !== "write") return { level: "ask", reason: "" };
  return beyondWorkspace
    ? { level: "auto-edit", reason: "It changes a file outside the workspace." }
    : { level: "workspace-write", reason: "It changes a file or other saved work." };
}

/** Holds a risky call until an owner decides on it, in a chat or on the dashboard. */
export const approvals = defineFeature({
  name: "approvals",
  settings,
  migrations,
  erasePerson,
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  setup: (host) => ({
    async guard(action, turn) {
      if (action.type !== "tool") return undefined;
      if (action.alwaysAsk) return askOwner(host, action, turn, "It is never done unasked.");
      const { level, reason } = needs(action);
      if (hasLevel(host.config, turn, level)) return { type: "allow" };
      const scope = action.scope ?? JSON.stringify(action.input);
      const ruled = await hasRule(host.store, { agent: turn.agent, caller: turn.caller.id, tool: action.name, scope });
      return ruled ? { type: "allow" } : askOwner(host, action, turn, reason, scope);
    },
    commands: commands(host),
    inUse: () => hasRows(host.store, "approvals", "approval_rules"),
    routes: routes(host),
    prune,
  }),
});

function commands(host: Host): ChatCommand[] {
  const withCode = (
    name: string,
    description: string,
    act: (tx: Tx, ruling: Ruling) => Promise<Outcome>,
  ): ChatCommand => ({
    name,
    description,
    role: "owner",
    async atIntake({ argument, turn }, tx) {
      const [, code, note] = argument.match(/^(\S+)\s*(.*)$/s) ?? [];
      if (!code) return `Add the code, as in /${name} CODE. /approvals lists them.`;
      return (await act(tx, { by: turn.caller.id, code, note })).text;
    },
  });
  return [
    withCode("approve", "Let a waiting call run", (tx, ruling) =>
      decide(host, tx, ruling.note?.toLowerCase() === "always" ? "always" : "approve", ruling),
    ),
    withCode("deny", "Refuse a waiting call", (tx, ruling) => decide(host, tx, "deny", ruling)),
    withCode("revoke", 'Take back an "always"', (tx, ruling) => revoke(host, tx, ruling)),
    {
      name: "approvals",
      description: "List what waits and what is always allowed",
      role: "owner",
      atIntake: async ({ turn }, tx) =>
        turn.message.direct ? listText(await listApprovals(host, tx)) : "Ask me that in a private chat.",
    },
  ];
}

function routes(host: Host): HttpRoute[] {
  const path = "/api/v1/approvals";
  return [
    { method: "GET", path, access: "owner", handle: async () => Response.json(await listApprovals(host, host.store)) },
    {
      method: "POST",
      path,
      access: "owner",
      async handle({ request }) {
        const { code, action } = await readBody(
          request,
          z.object({ code: z.string(), action: z.enum([...DECISIONS, "revoke"]) }),
        );
        const ruling = { by: API_OWNER.user, code };
        const { done, text } = await host.store.write((tx) =>
          action === "revoke" ? revoke(host, tx, ruling) : decide(host, tx, action, ruling),
        );
        if (!done) throw new HttpError(409, text);
        return Response.json({ result: text });
      },
    },
  ];
}
