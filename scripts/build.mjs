// Builds dist/: the daemon, then the browser code.
import { rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildDaemon, buildPrograms } from "./build-daemon.mjs";
import { buildWeb } from "./build-web.mjs";
import { noticesFor } from "./notices.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
const inputs = await Promise.all([
  buildDaemon("src/main.ts", "dist"),
  buildPrograms("dist/programs"),
  buildWeb("dist/web"),
]);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor(inputs.flat()));
