// What the owner's routes do.
import * as z from "zod";
import type { Mandate } from "../../contracts/errand.ts";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { readBody } from "../../contracts/http.ts";
import { errorMessage } from "../../kit/errors.ts";
import { storable } from "../../kit/text.ts";
import { API_OWNER } from "../access/api.ts";
import { dryRun } from "./dry-run.ts";
import { type Program, step } from "./executor.ts";
import { Library } from "./library.ts";
import { toToml } from "./parse.ts";
import { type Commission, type RunRow, storedOf } from "./records.ts";
import { Runs } from "./runs.ts";
import {
  type Checked,
  type DryRun,
  FEATURE,
  type FlowFile,
  type FlowSummary,
  LIMITS,
  type Run,
  type RunSummary,
} from "./types.ts";

const MAX_LISTED_RUNS = 50;
const SUMMARY = "id, flow, state, caller, model_calls, started_at, finished_at";

const DRAFT = z
  .object({ toml: z.string(), graph: z.record(z.string(), z.unknown()), version: z.string() })
  .partial()
  .refine(({ toml, graph }) => (toml === undefined) !== (graph === undefined), "Give either toml or graph.");

const RUN_REQUEST = z.object({
  name: z.string(),
  input: z.string().max(LIMITS.data).default(""),
  files: z.record(z.string(), z.string()).default({}),
  serial: z.boolean().default(false),
});

const OWNER: Mandate = {
  caller: { id: API_OWNER.user, name: "Owner", role: "owner" },
  from: { channel: API_OWNER.channel, chat: FEATURE },
  direct: true,
  agents: [],
  conversations: [],
  readOnly: false,
  tainted: false,
};

/** Turns what `work` throws into a 400. */
function orBadRequest<T>(work: () => T, cause: string): T {
  try {
    return work();
  } catch (error) {
    throw new HttpError(400, `${cause} ${errorMessage(error)}`);
  }
}

async function readDraft(request: Request): Promise<{ toml: string; version?: string }> {
  const { toml, graph = {}, version } = await readBody(request, DRAFT);
  const text = toml ?? orBadRequest(() => toToml(graph), "The graph cannot be written as TOML:");
  return { toml: text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), version };
}

/** It serves one request. */
export class Desk {
  readonly #library: Library;

  constructor(private readonly host: Host) {
    this.#library = new Library(host);
  }

  list(): { flows: FlowSummary[] } {
    const files = this.#library.names().flatMap((name) => this.#library.find(name) ?? []);
    const flows = files.map(({ name, example, graph, problems }) => {
      return { name, description: graph?.description ?? "", example, nodes: graph?.nodes.length ?? 0, problems };
    });
    return { flows };
  }

  read(name: string): FlowFile {
    return this.#library.get(name);
  }

  async check(request: Request): Promise<Checked> {
    return this.#library.check((await readDraft(request)).toml, [""]);
  }

  async save(name: string, request: Request): Promise<FlowFile> {
    const { toml, version } = await readDraft(request);
    this.#library.save(name, toml, version);
    this.host.changed();
    return this.read(name);
  }

  remove(name: string): { removed: string } {
    this.#library.remove(name);
    this.host.changed();
    return { removed: name };
  }

  async dryRun(request: Request): Promise<DryRun> {
    const program = await this.#program(request);
    return orBadRequest(() => dryRun(program), "It would fail.");
  }

  async start(request: Request): Promise<Run> {
    const commission = { ...(await this.#program(request)), mandate: OWNER, agent: "default" };
    return this.run(await this.host.store.write((tx) => new Runs(this.host).start(tx, commission)));
  }

  async stop(id: string): Promise<Run> {
    await this.host.store.write((tx) => new Runs(this.host).stop(tx, storable(id)));
    return this.run(id);
  }

  async runs(flow: string | null): Promise<{ runs: RunSummary[] }> {
    const sql = `SELECT ${SUMMARY} FROM flow_runs ${flow ? "WHERE flow = ?" : ""} ORDER BY id DESC LIMIT ${MAX_LISTED_RUNS}`;
    return { runs: await this.host.store.all(sql, ...(flow ? [storable(flow)] : [])) };
  }

  async run(id: string): Promise<Run> {
    const { store, redact } = this.host;
    const row = await store.get<RunRow>(
      `SELECT ${SUMMARY}, commission, result FROM flow_runs WHERE id = ?`,
      storable(id),
    );
    if (!row) throw new HttpError(404, "There is no such run.");
    const { commission: json, result, ...summary } = row;
    const commission: Commission = JSON.parse(json);
    const { nodes } = step(commission, await storedOf(store, id));
    for (const node of Object.values(nodes)) {
      if (node.state === "running" && row.state !== "running") node.state = "stopped";
      node.text &&= redact(node.text);
    }
    return {
      ...summary,
      graph: commission.bundle[0]?.[1] ?? { nodes: [], edges: [] },
      input: commission.input.text,
      output: row.state === "done" ? result : null,
      error: row.state === "done" ? null : result,
      nodes,
    };
  }

  async #program(request: Request): Promise<Program> {
    const { name, input, files, serial } = await readBody(request, RUN_REQUEST);
    const given = new Map(Object.entries(files));
    return { bundle: new Library(this.host, (each) => given.get(each)).bundle(name), input: { text: input }, serial };
  }
}
