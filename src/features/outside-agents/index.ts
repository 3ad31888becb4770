import * as z from "zod";
import { defineFeature, type Verdict } from "../../contracts/feature.ts";
import { hasRole } from "../../contracts/message.ts";
import { audienceKeys } from "../../contracts/outside/settings.ts";
import type { Turn } from "../../contracts/turn.ts";

const LEAST_ROLE = { owners: "owner", members: "member", everyone: "guest" } as const;

/** An outside agent acts on paw's machine, so it works only for those whom its settings name. */
export const outsideAgents = defineFeature({
  name: "outside-agents",
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  setup({ config }) {
    const outside = Object.entries(config.agents).filter(([_, agent]) => "serves" in agent);
    const audiences = new Map(outside.map(([name, agent]) => [name, z.object(audienceKeys).parse(agent)]));

    function refusal({ agent, caller, message }: Turn): Verdict | undefined {
      const audience = audiences.get(agent);
      if (!audience) return undefined;
      const deny = (limit: string, key: string): Verdict => ({
        type: "deny",
        reason: `This agent ${limit}. An owner can change that with \`${key}\` under \`[agents.${agent}]\`.`,
      });
      if (!hasRole(caller.role, LEAST_ROLE[audience.serves])) return deny(`serves only ${audience.serves}`, "serves");
      return message.direct || audience.in_groups ? undefined : deny("answers only in direct chats", "in_groups");
    }

    return { guard: async (action, turn) => (action.type === "model" ? refusal(turn) : undefined) };
  },
});
