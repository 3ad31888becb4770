import { hostname } from "node:os";
import { version } from "../../package.json";
import type { Log } from "../contracts/log.ts";
import { errorMessage } from "../kit/errors.ts";
import { fingerprint } from "../kit/secret.ts";
import type { Cluster } from "../store/cluster.ts";
import type { Database } from "../store/database.ts";
import { Membership } from "../store/membership.ts";
import { PostgresEngine } from "../store/postgres.ts";
import type { Edition } from "./edition.ts";

/** Enough to tell two values apart, and too little to find one by guessing. */
const DIGEST_LENGTH = 4;

export function joinCluster(db: Database, home: string, log: Log): Promise<Cluster> {
  if (!(db.engine instanceof PostgresEngine)) throw new Error("a cluster needs PostgreSQL");
  return Membership.join(db, db.engine, `${hostname()}:${home}`, log);
}

/** Asks the other nodes for what all must share, and answers those that start later. Both sides warn of a difference. */
export function compareWithPeers(cluster: Cluster, current: () => Edition, log: Log): void {
  const name = cluster.nodes.find(({ self }) => self)?.name ?? cluster.node;
  const failed = (error: unknown): void => log.warn(`the nodes were not compared: ${errorMessage(error)}`);
  const answered = new Set<string>();
  cluster.hear("shared", (theirs, from) => {
    const isNew = !answered.has(from);
    answered.add(from);
    digestsOf(current()).then((digests) => {
      if (theirs.asks) cluster.tell("shared", { name, digests, asks: false });
      const different = Object.keys(digests).filter((what) => digests[what] !== theirs.digests[what]);
      if (!isNew || different.length === 0) return;
      log.warn(`this node and ${theirs.name} differ in ${different.join(", ")}. docs/cluster.md says what to share`);
    }, failed);
  });
  if (!cluster.hasPeers) return;
  digestsOf(current()).then((digests) => cluster.tell("shared", { name, digests, asks: true }), failed);
}

async function digestsOf({ loaded: { config }, registry }: Edition): Promise<Record<string, string>> {
  const values = [
    {
      "paw's version": version,
      "the server token": config.server.token?.reveal() ?? "",
      "the agents' names": Object.keys(config.agents).sort().join(),
      "the channels' names": Object.keys(config.channels).sort().join(),
    },
    ...(await Promise.all(registry.hooks("shared").map((shared) => shared()))),
  ];
  const entries = values.flatMap((each) => Object.entries<string>(each));
  return Object.fromEntries(entries.map(([what, value]) => [what, fingerprint(value).slice(0, DIGEST_LENGTH)]));
}
