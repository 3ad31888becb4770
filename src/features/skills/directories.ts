// The two places that list skills: a hub's registry and skills.sh. Their addresses come from the config.
import * as z from "zod";
import { nearest } from "../../contracts/settings.ts";
import { errorMessage } from "../../kit/errors.ts";
import type { Network } from "../../kit/network.ts";
import { detail, parseEach } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import type { Place } from "./settings.ts";
import { type Found, isId, SkillError } from "./types.ts";

const MAX_RESULTS_EACH = 15;
const MAX_REDIRECTS = 3;

export type Online = Pick<Place, "config"> & { network: Network };

export const REPOSITORY = /^\w[\w.-]{0,99}\/(?!\.+$)[\w.-]{1,100}$/;

const words = (max: number): z.ZodType<string> =>
  z
    .string()
    .transform((text) => oneLine(text, max))
    .catch("");
const hubEntry = z.object({
  id: z.string().refine(isId),
  name: words(100),
  description: words(300),
  category: words(100),
  source_repo: z.string().regex(REPOSITORY),
});
const skillsShEntry = z.object({
  skillId: z.string().refine(isId),
  name: words(100),
  source: z.string().regex(REPOSITORY),
  installs: detail(z.number()),
});

function getJson<T>(
  { network }: Online,
  setting: string,
  first: string,
  schema: z.ZodType<T>,
  signal: AbortSignal,
): Promise<T> {
  return withDeadline(20 * SECOND, signal, async (deadline) => {
    let address = first;
    for (let redirects = 0; ; redirects++) {
      const response = await network.request(address, { signal: deadline });
      if (response.ok) {
        const parsed = schema.safeParse(await response.json());
        if (!parsed.success) throw new Error("its answer is not a list of skills");
        return parsed.data;
      }
      response.discard();
      const next = new URL(response.headers.location ?? address, address);
      // The config vouches for this origin and no other.
      if (next.href === address || next.origin !== new URL(first).origin || redirects === MAX_REDIRECTS)
        throw new Error(`it answered ${response.status}`);
      address = next.href;
    }
  }).catch((error) => {
    throw new SkillError(
      `${new URL(first).host} gave no list: ${errorMessage(error)}. Its address is skills.${setting} in the config.`,
    );
  });
}

async function registry(online: Online, signal: AbortSignal): Promise<z.output<typeof hubEntry>[]> {
  const entries = await getJson(online, "hub_url", online.config.skills.hub_url, z.array(z.unknown()), signal);
  return parseEach(hubEntry, entries, () => {});
}

/** The `OWNER/REPO` that holds one of the hub's skills. */
export async function hubRepository(online: Online, id: string, signal: AbortSignal): Promise<string> {
  const entries = await registry(online, signal);
  const entry = entries.find((each) => each.id === id);
  if (entry) return entry.source_repo;
  const meant = nearest(
    id,
    entries.map((each) => each.id),
  );
  throw new SkillError(`The hub has no skill "${oneLine(id, 100)}".${meant ? ` Did you mean hub:${meant}?` : ""}`);
}

async function searchHub(online: Online, query: string, signal: AbortSignal): Promise<Found["results"]> {
  const wanted = query.toLowerCase().split(/\s+/);
  const has = (...texts: string[]): number =>
    wanted.filter((word) => texts.join(" ").toLowerCase().includes(word)).length;
  return (await registry(online, signal))
    .map((entry) => ({ ...entry, score: 2 * has(entry.id, entry.name) + has(entry.description, entry.category) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ id, name, description }) => ({ source: `hub:${id}`, name, description, from: "hub" }));
}

async function searchSkillsSh(online: Online, query: string, signal: AbortSignal): Promise<Found["results"]> {
  const address = `${online.config.skills.skills_sh_url}/api/search?q=${encodeURIComponent(query.toWellFormed())}`;
  const { skills } = await getJson(
    online,
    "skills_sh_url",
    address,
    z.object({ skills: z.array(z.unknown()) }),
    signal,
  );
  return parseEach(skillsShEntry, skills, () => {}).map(({ skillId, name, source, installs }) => ({
    source: `${source}/${skillId}`,
    name,
    description: "",
    from: "skills.sh",
    installs,
  }));
}

/** One directory that fails does not cost the other's results. */
export async function search(online: Online, query: string, signal: AbortSignal): Promise<Found> {
  const found: Found = { results: [], failures: [] };
  const answers = await Promise.allSettled([searchHub(online, query, signal), searchSkillsSh(online, query, signal)]);
  for (const answer of answers) {
    if (answer.status === "fulfilled") found.results.push(...answer.value.slice(0, MAX_RESULTS_EACH));
    else found.failures.push(errorMessage(answer.reason));
  }
  if (found.failures.length === answers.length) throw new SkillError(found.failures.join("\n"));
  return found;
}
