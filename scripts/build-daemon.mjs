import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, transform } from "esbuild";
import { rolldown } from "rolldown";
import { parseSync, Visitor } from "rolldown/utils";

// What every start needs is bundled, which spares Node hundreds of file reads. Other dependencies load from
// node_modules when their feature is first used. A development dependency that the code imports is bundled too,
// which keeps a large package of which little is used, such as the MCP client, out of the install.
const BUNDLED = [
  "commander",
  "eventemitter3",
  "eventsource-parser",
  "fastest-levenshtein",
  "grammy",
  "marked",
  "pino",
  "proxy-from-env",
  "smol-toml",
  "zod",
];

function externals() {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  return Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !BUNDLED.includes(name));
}

const TARGET = "node20.19";
const COMPACT = { target: TARGET, minifyWhitespace: true, minifySyntax: true, logLevel: "warning" };

/** Writes paw.js, and the chunks that it runs. Resolves to the files that went into them. */
export async function buildDaemon(entry, outdir) {
  const names = externals();
  // Rolldown puts all that the entry needs into one chunk, where esbuild would make a hundred.
  const bundle = await rolldown({
    input: { main: entry },
    platform: "node",
    preserveEntrySignatures: false,
    external: (id) => names.some((name) => id === name || id.startsWith(`${name}/`)),
    transform: { target: TARGET },
    // Such as that code which is meant to load on demand is also imported at start.
    onLog: (level, log, handle) => handle(level === "warn" ? "error" : level, log),
  });
  const { output: chunks } = await bundle.generate({ format: "esm", comments: false });
  await bundle.close();
  mkdirSync(join(outdir, "chunks"), { recursive: true });
  await Promise.all(
    chunks.map(async (chunk) => writeFileSync(join(outdir, "chunks", chunk.fileName), await asScript(chunk, chunks))),
  );
  await buildModules({ paw: "./src/launcher/launch.ts" }, outdir);
  return chunks.flatMap(({ moduleIds }) => moduleIds);
}

/** A feature's NAME.program.ts runs as a process of its own, from NAME.program.js in `outdir`. */
export const buildPrograms = (outdir) => buildModules(["./src/features/**/*.program.ts"], outdir);

async function buildModules(entryPoints, outdir) {
  const { metafile } = await build({
    ...COMPACT,
    entryPoints,
    entryNames: "[name]",
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: externals(),
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** V8 caches the code of scripts, and on Node 20 not that of modules. src/launcher/chunks.ts runs what this makes. */
async function asScript({ fileName, code, imports }, chunks) {
  const options = { ...COMPACT, format: "cjs", define: { "import.meta": "__meta" } };
  const { code: body } = await transform(withoutImportCalls(fileName, code), options);
  return `({imports:${JSON.stringify(imports.map((name) => (chunks.some((chunk) => chunk.fileName === name) ? `./${name}` : name)))},run(module,require,__import,__meta){"use strict";${body}}})`;
}

function withoutImportCalls(fileName, code) {
  const starts = [];
  new Visitor({ ImportExpression: ({ start }) => starts.push(start) }).visit(parseSync(fileName, code).program);
  return [0, ...starts].map((start, at) => code.slice(start, starts[at])).join("__");
}
