import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Destination, OVERWRITE } from "./destination.ts";
import type { Item, Plan } from "./plan.ts";

export async function bringIdentity(to: Destination, { identity }: Plan): Promise<void> {
  for (const { agent, name, text } of identity) {
    const report = (outcome: Item["outcome"], note = ""): void =>
      to.report({ kind: "identity", name: `${agent}: ${name}`, outcome, note });
    const [file, clean] = [join(to.home, "agents", agent, name), to.redact(text)];
    const own = existsSync(file) ? await readFile(file, "utf8") : "";
    if (own === clean) report("present");
    else if (own.trim() && !to.overwrite) report("stays", OVERWRITE);
    else {
      report("moves", clean === text ? "" : "A secret in it is redacted.");
      if (to.dryRun) continue;
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(file, clean, { mode: 0o600, flush: true });
    }
  }
}
