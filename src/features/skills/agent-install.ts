// An install that a model asks for.
import type { Host } from "../../contracts/host.ts";
import type { ToolContext } from "../../contracts/tool.ts";
import { isInside, resolveLinks } from "../../kit/paths.ts";
import { during } from "../audit/api.ts";
import { Reach } from "../files/api.ts";
import { typedIn } from "../injection/api.ts";
import { guardOf } from "../web/api.ts";
import { install } from "./changes.ts";
import { type Candidate, prepare, reviewText, type Wanted } from "./review.ts";
import type { settings } from "./settings.ts";
import type { Chooser } from "./source.ts";
import { SkillError } from "./types.ts";

type SkillHost = Host<typeof settings>;

async function modelAsChooser(host: SkillHost, source: string, { turn, past }: ToolContext): Promise<Chooser> {
  const reach = await Reach.of(host, turn.agent);
  const own = await Promise.all([host.home, host.configFile].map((path) => resolveLinks(path)));
  return {
    cwd: reach.workspace,
    admitPath(path) {
      if (!reach.allows(path) || own.some((sealed) => isInside(path, sealed)))
        throw new SkillError(
          "A skill can be installed only from a folder in your workspace or roots, with none of paw's own files in it.",
        );
    },
    async admitRemote(url, typed) {
      // The review is fetched before anyone approves, so its address must not be a way to carry data out.
      const exposed = past.readings.some(({ from, distrust }) => from === "others" || distrust);
      const asked = [
        typedIn(turn),
        ...past.readings.flatMap(({ from, text, distrust }) => (from === "asker" && !distrust ? text : [])),
      ];
      if (typed && exposed && !asked.some((text) => text.includes(source)))
        throw new SkillError(
          "You have read untrusted content, so an address must be one that the user wrote. Ask them to send it, or use a source from skill_search.",
        );
      return { addresses: await guardOf(host.config).admit(url, { listedPrivate: turn.caller.role === "owner" }) };
    },
  };
}

export async function propose(
  host: SkillHost,
  wanted: Wanted,
  context: ToolContext,
): Promise<Candidate & { details: string }> {
  const candidate = await prepare(host, wanted, await modelAsChooser(host, wanted.source, context), context.signal);
  return {
    ...candidate,
    details: `To be enabled for the agent ${context.turn.agent}.\n${reviewText(candidate.review)}`,
  };
}

export async function carryOut(host: SkillHost, candidate: Candidate, { turn }: ToolContext): Promise<string> {
  await install(host, candidate, during(turn), turn.agent);
  host.changed();
  const { id, credentials } = candidate.review.skill;
  const keys = credentials.filter(({ required }) => required).map(({ key }) => key);
  return `${id} is installed and enabled.${keys.length > 0 ? ` The owner must still give it ${keys.join(", ")}, never in a chat.` : ""}`;
}
