import type { ToolAction, Verdict } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import { type Turn, where } from "../../contracts/turn.ts";
import { randomCode } from "../../kit/secret.ts";
import { duration, MINUTE } from "../../kit/time.ts";
import { ownerChats } from "../access/api.ts";
import { during, record } from "../audit/api.ts";
import { saveApproval } from "./records.ts";
import type { Approval } from "./types.ts";
import { buttons, fieldsOf, requestText } from "./wording.ts";

const EXPIRES_MS = 15 * MINUTE;
const CODE_LENGTH = 6;

/** The verdict that holds a call until an owner decides. "Always" is on offer only when there is a `scope`. */
export function askOwner(host: Host, action: ToolAction, turn: Turn, reason: string, scope?: string): Verdict {
  return {
    type: "wait",
    wait: {
      timeoutMs: EXPIRES_MS,
      expired: `Denied. No owner approved the call within ${duration(EXPIRES_MS)}.`,
      notice: "That has to wait: an earlier request here needs an owner's approval first. /stop cancels that request.",
      async commit(tx, wait) {
        const approval: Approval = {
          ...where(turn),
          code: randomCode(CODE_LENGTH),
          agent: turn.agent,
          caller: turn.caller.id,
          tool: action.name,
          fields: [action.input, { details: action.details }]
            .flatMap(fieldsOf)
            .map(({ name, value }) => ({ name, value: host.redact(value) })),
          reason,
          // A rule is listed for as long as it stands, so it holds no secret.
          scope: scope !== undefined && scope === host.redact(scope) && !scope.includes("\0") ? scope : null,
          expires_at: Date.now() + EXPIRES_MS,
        };
        await saveApproval(tx, wait, approval);
        const detail = [
          `${approval.code} ${host.redact(reason)}`,
          ...approval.fields.map(({ name, value }) => `${name}: ${value}`),
        ].join("\n");
        await record(tx, { kind: "approval", action: "requested", subject: action.name, ...during(turn), detail });
        await announce(host, tx, approval, turn);
        tx.afterCommit(() => {
          host.emit({ type: "approval", ...where(turn), tool: action.name, state: "requested" });
          host.changed();
        });
      },
    },
  };
}

async function announce(
  host: Host,
  tx: Tx,
  approval: Approval,
  { id, caller, message, conversation, errand }: Turn,
): Promise<void> {
  const here = { turn: id, replyTo: message.ref };
  const choices = buttons(approval);
  const label = errand && (errand.label ?? `${errand.feature} ${errand.ref}`);
  if (caller.role === "owner")
    return host.send(tx, finalMessage(message.from, requestText(approval, label), { ...here, choices }));
  const owners = await ownerChats(tx, host.config);
  const owner = owners.find(({ to }) => to.channel === message.from.channel) ?? owners[0];
  const asker = `${caller.name} (${caller.id}) in ${conversation}`;
  if (owner) await host.send(tx, finalMessage(owner.to, requestText(approval, asker), { choices }));
  await host.send(tx, finalMessage(message.from, "That needs an owner's approval, and I have asked for it.", here));
}
