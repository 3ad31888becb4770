// An OpenClaw folder beside a paw that has no data yet.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { catalog } from "../../../src/catalog.ts";
import { readOpenClaw } from "../../../src/cli/import/openclaw/read.ts";
import { toolNamesOf } from "../../../src/contracts/catalog.ts";
import { scratch } from "../../support/util.ts";

/** A value that is not a text is written as JSON. */
export function folderOf(files, folder = join(scratch(), "claw")) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

export const snapshot = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((name) => {
      const path = join(folder, name);
      return [name, statSync(path).isFile() && readFileSync(path, "latin1")];
    }),
  );

export const read = (folder) =>
  readOpenClaw(folder, {}, { providers: catalog.providers, toolNames: toolNamesOf(catalog) });

export const planOf = (config, files = {}) => read(folderOf({ "openclaw.json": config, ...files }));

export const skill = (name, body = "Do it well.") =>
  `---\nname: ${name}\ndescription: Helps with ${name}.\n---\n${body}\n`;
