// What the routes under /api/v1/skills do.
import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpCall, readBody } from "../../contracts/http.ts";
import { API_OWNER } from "../access/api.ts";
import * as changes from "./changes.ts";
import { search } from "./directories.ts";
import { query, wanted } from "./inputs.ts";
import { prepare } from "./review.ts";
import type { settings } from "./settings.ts";
import type { Found, Review } from "./types.ts";

type SkillHost = Host<typeof settings>;
type Done = { id: string; result: string };

const BY = { actor: API_OWNER.user };

function done(host: SkillHost, id: string, result: string): Done {
  host.changed();
  return { id, result };
}

export async function find(host: SkillHost, { request }: HttpCall): Promise<Found> {
  const words = query.safeParse(new URL(request.url).searchParams.get("search"));
  if (!words.success) throw new HttpError(400, "Add ?search= with the words to search for, in up to 200 characters.");
  return search(host, words.data, request.signal);
}

export async function review(host: SkillHost, { request }: HttpCall): Promise<Review> {
  return (await prepare(host, await readBody(request, wanted), { cwd: host.home }, request.signal)).review;
}

/** The `hash` of the review is the owner's approval of those very files. */
export async function install(host: SkillHost, { request }: HttpCall): Promise<Done> {
  const body = await readBody(request, wanted.extend({ hash: z.string(), agent: z.string().optional() }));
  const agent = body.agent && changes.agentNamed(host, body.agent);
  const candidate = await prepare(host, body, { cwd: host.home }, request.signal);
  const { hash, skill } = candidate.review;
  if (hash !== body.hash) throw new HttpError(409, "The skill has changed since it was reviewed. Review it again.");
  await changes.install(host, candidate, BY, agent);
  return done(host, skill.id, `${skill.id} is installed.`);
}

export async function enable(host: SkillHost, { request, params: { id = "" } }: HttpCall): Promise<Done> {
  const { agent, enabled } = await readBody(
    request,
    z.object({ agent: z.string().optional(), enabled: z.boolean().default(true) }),
  );
  return done(host, id, await changes.setEnabled(host, id, changes.agentNamed(host, agent), enabled, BY));
}

export async function remove(host: SkillHost, { params: { id = "" } }: HttpCall): Promise<Done> {
  return done(host, id, await changes.remove(host, id, BY));
}
