import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** The licences of the packages that these files are from, which have to travel with that code. */
export function noticesFor(inputs) {
  const folders = new Set(
    inputs.flatMap((input) => resolve(input).match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))].join(
      "\n\n",
    );
  });
  return notices.join(`\n\n${"-".repeat(80)}\n\n`);
}
