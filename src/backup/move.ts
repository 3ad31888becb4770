import { existsSync } from "node:fs";
import { loadConfig } from "../../config/load.ts";
import { fileToEdit } from "../../config/locate.ts";
import type { Catalog } from "../contracts/catalog.ts";
import { CommandError, EXIT } from "../contracts/errors.ts";
import type { Printed } from "../contracts/feature.ts";
import { errorMessage } from "../kit/errors.ts";
import { columns, plural } from "../kit/text.ts";
import { copySqlite } from "../store/copy.ts";
import { lockHome } from "../store/home-lock.ts";
import { sqliteFile } from "../store/open.ts";
import { PostgresEngine } from "../store/postgres.ts";
import { transfer } from "../store/transfer.ts";
import { withWorkbench } from "./workbench.ts";

/** `paw store move`. The address comes only from the config, since anyone on the machine can read a command line. */
export async function move(catalog: Catalog, configFlag: string | undefined): Promise<Printed> {
  const loaded = loadConfig(catalog, { file: configFlag, env: process.env, storeOnly: true });
  const [url, file] = [loaded.config.store.url?.reveal(), sqliteFile(loaded.home)];
  if (url === undefined) {
    const fix = `Set url = "postgres://user@host/name" under [store] in ${fileToEdit(loaded.file, loaded.home)}.`;
    throw new CommandError(`The config names no database to move to. ${fix}`, EXIT.config);
  }
  if (!existsSync(file)) throw new CommandError(`There is nothing to move: ${file} does not exist. Check PAW_HOME.`);

  const unlock = lockHome(loaded.home, "Stop it first, so that nothing arrives during the move.");
  const target = new PostgresEngine(url);
  try {
    const { tables, notes } = await withWorkbench(loaded.home, ({ scratch, progress }) => {
      progress.show("Reading the database");
      copySqlite(file, sqliteFile(scratch));
      return transfer(sqliteFile(scratch), target, catalog.features, (done) => progress.show("Moving", done));
    });
    const rows = tables.reduce((sum, table) => sum + table.rows, 0);
    const lines = [
      columns(tables.filter((table) => table.rows > 0).map((table) => [table.name, String(table.rows)])),
      `\nMoved ${plural(rows, "row")} into PostgreSQL, and verified the counts of all ${tables.length} tables.`,
      ...notes,
      "Start paw to use it.",
      `${file} is as it was. Delete it once you are sure.`,
    ];
    return { text: lines.join("\n").trim(), data: { rows, tables, notes } };
  } catch (error) {
    if (error instanceof CommandError) throw error;
    const cause = loaded.redactor.redact(target.outage(error) ?? errorMessage(error));
    throw new CommandError(`Nothing was moved: ${cause}.`);
  } finally {
    await target.close();
    unlock();
  }
}
