import { loadConfig } from "../../../config/load.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import { explain, type Finding, fail, ok, skip, warn } from "../../contracts/doctor.ts";
import { CommandError } from "../../contracts/errors.ts";
import { errorMessage } from "../../kit/errors.ts";
import { oneLine } from "../../kit/text.ts";
import type { Database } from "../../store/database.ts";
import { countDead, newestDead } from "../../store/dead-letters.ts";
import { isBehind, refuseNewer, versionsOf, withCore } from "../../store/migrate.ts";
import { openUnchanged, sqliteFile } from "../../store/open.ts";
import type { Options } from "./config.ts";

export interface Examined {
  findings: Finding[];
  /** Set when it has tables, of whatever version. The caller closes it. */
  opened?: Database;
  /** The same, when they are this version's. */
  current?: Database;
}

const DAMAGED = /malformed|not a database/;
const RESTORE = "Stop paw, keep a copy of the file, and bring back a backup or a snapshot with `paw restore`.";

/** It migrates nothing, so that a paw of another version can go on running. */
export async function examineDatabase(catalog: Catalog, home: string, options: Options): Promise<Examined> {
  const url = urlIn(catalog, options);
  if (url && options.offline) return { findings: [skip("database", "PostgreSQL was not contacted: --offline")] };
  const name = url ? "PostgreSQL" : sqliteFile(home);
  let opened: Database | undefined;
  try {
    opened = await openUnchanged({ home, url });
    const versions = opened && (await versionsOf(opened.engine, opened.dialect));
    if (!opened || !versions?.size) {
      await opened?.close();
      return { findings: [skip("database", `${name} holds nothing yet`)] };
    }
    const schemas = withCore(catalog.features);
    refuseNewer(versions, schemas, name);
    await requireIntact(opened);
    if (isBehind(versions, schemas)) {
      return {
        opened,
        findings: [warn("database", `${name} is from an older paw`, "Start paw, or restart it, to upgrade it.")],
      };
    }
    const state = ok("database", `${name} ${url ? "answers" : "is intact"}, and of this version`);
    return { opened, current: opened, findings: [state, await examineDeadLetters(opened)] };
  } catch (error) {
    await opened?.close();
    const text = errorMessage(error);
    if (DAMAGED.test(text)) return { findings: [fail("database", `${name} is damaged`, RESTORE)] };
    const fix = url ? "Check url under [store], and that the server is running." : "Check the file and its owner.";
    return { findings: [fail("database", ...explain(error instanceof CommandError ? text : `${name}: ${text}`, fix))] };
  }
}

/** The config's own check reports why it cannot be read. */
function urlIn(catalog: Catalog, { file, redactor }: Options): string | undefined {
  try {
    return loadConfig(catalog, { file, env: process.env, storeOnly: true, redactor }).config.store.url?.reveal();
  } catch {
    return undefined;
  }
}

async function requireIntact({ engine }: Database): Promise<void> {
  if (engine.name !== "sqlite") return;
  const verdict = await engine.get<{ integrity_check: string }>("PRAGMA integrity_check(1)");
  if (verdict?.integrity_check !== "ok") throw new Error("malformed");
}

async function examineDeadLetters(store: Database): Promise<Finding> {
  const [newest] = await newestDead(store, 1);
  if (!newest) return ok("dead letters", "none");
  const message = `${await countDead(store)} given up, the newest for ${newest.conversation}`;
  return warn(
    "dead letters",
    `${message} (${oneLine(newest.error, 200)})`,
    "See them with `paw dead list`, mend the cause, then `paw dead retry` or `paw dead drop` them.",
  );
}
