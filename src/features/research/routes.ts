// What the owner's routes do.
import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import { type HttpCall, readBody } from "../../contracts/http.ts";
import { newId } from "../../kit/id.ts";
import { OWNER } from "../tasks/api.ts";
import { searchFindings } from "./findings.ts";
import { adviceOn, boundsOf, obstacleFor } from "./readiness.ts";
import { EVERYTHING, findRun, listRuns } from "./records.ts";
import { Runs } from "./runs.ts";
import { eraseRuns } from "./schema.ts";
import type { ResearchHost } from "./settings.ts";
import { DEPTHS, MAX_QUERY_LENGTH, MAX_QUESTION_LENGTH, type Overview, type Run } from "./types.ts";

const MAX_LISTED = 100;

const REQUEST = z.object({
  question: z.string().trim().min(1).max(MAX_QUESTION_LENGTH),
  depth: z.enum(DEPTHS).default("quick"),
});

type Handler = (host: ResearchHost, call: HttpCall) => Promise<Response>;

async function runAt({ store }: ResearchHost, id = ""): Promise<Run> {
  const run = await findRun(store, EVERYTHING, id);
  if (!run) throw new HttpError(404, "There is no such run.");
  return run;
}

export const list: Handler = async ({ config, store }) => {
  const options = config.research;
  return Response.json({
    bounds: options && { quick: boundsOf(options, "quick"), deep: boundsOf(options, "deep") },
    advice: options && (obstacleFor(config, options.agent ?? "default") ?? adviceOn(config)),
    runs: await listRuns(store, EVERYTHING, MAX_LISTED),
  } satisfies Overview);
};

export const start: Handler = async (host, { request }) => {
  const asked = { ...(await readBody(request, REQUEST)), id: newId() };
  await host.store.write((tx) =>
    new Runs(host).start(tx, { ...asked, mandate: OWNER.mandate, agent: "default", to: "dashboard" }),
  );
  return Response.json(await runAt(host, asked.id));
};

export const search: Handler = async ({ store }, { request }) => {
  const query = new URL(request.url).searchParams.get("search") ?? "";
  if (query.length > MAX_QUERY_LENGTH) throw new HttpError(400, `search has at most ${MAX_QUERY_LENGTH} characters.`);
  return Response.json({ findings: await searchFindings(store, EVERYTHING, query) });
};

export const read: Handler = async (host, { params }) => Response.json(await runAt(host, params.id));

export const download: Handler = async (host, { params }) => {
  const { id, report } = await runAt(host, params.id);
  if (report === null) throw new HttpError(409, "This run has no report.");
  const disposition = `attachment; filename="research-${id}.md"`;
  return new Response(`${report}\n`, {
    headers: { "content-type": "text/markdown; charset=utf-8", "content-disposition": disposition },
  });
};

export const stop: Handler = async (host, { params }) => {
  const { id } = await runAt(host, params.id);
  await host.store.write((tx) => new Runs(host).stop(tx, id));
  return Response.json(await runAt(host, id));
};

export const remove: Handler = async (host, { params }) => {
  const { id } = await runAt(host, params.id);
  await host.store.write(async (tx) => {
    await new Runs(host).stop(tx, id);
    await eraseRuns(tx, "id", id);
    host.changed(tx);
  });
  return Response.json({ removed: id });
};
