import { version } from "../../package.json";
import type { Config } from "../contracts/config.ts";
import type { Health, Status } from "../contracts/events.ts";
import type { Reader } from "../contracts/store.ts";
import { countDead, newestDead } from "../store/dead-letters.ts";
import { backlogs } from "../store/lanes.ts";
import type { Core } from "./core.ts";

const DEAD_LETTERS_SHOWN = 10;

/** Needs no query, so it answers while the database does not. */
export function healthOf({ store: db, channels, bus: { redactor } }: Core): Health {
  return {
    store: db.outage ? { state: "failing", detail: redactor.redact(db.outage) } : { state: "ok", detail: "" },
    channels: channels.health,
  };
}

export async function statusOf(core: Core, config: Config, db: Reader): Promise<Status> {
  return {
    version,
    started_at: Math.round(performance.timeOrigin),
    ...healthOf(core),
    config_problem: core.settings.problem,
    agents: Object.fromEntries(
      Object.entries(config.agents).map(([name, { backend, model }]) => [name, { backend, model }]),
    ),
    nodes: core.cluster.nodes,
    queues: { ...(await backlogs(db)), dead: await countDead(db) },
    dead_letters: (await newestDead(db, DEAD_LETTERS_SHOWN)).map(({ text: _, ...letter }) => letter),
  };
}
