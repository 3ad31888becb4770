// Installs paw outside the checkout, from a "git" URL or a packed "tarball", and has it answer a message.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const MAX_MIB = 200;
// Root can write to the install and read all of it, which would hide what fails for everyone else.
const NOBODY = { uid: 65_534, gid: 65_534 };
const account = process.getuid() === 0 ? NOBODY : { uid: process.getuid(), gid: process.getgid() };
const folder = mkdtempSync(join(tmpdir(), "paw-install-"));
const run = (command, args, cwd) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: [0, "pipe", 2] });
const sources = {
  git: () => `git+${pathToFileURL(process.cwd())}`,
  tarball: () => join(folder, run("npm", ["pack", "--silent", "--pack-destination", folder]).trim()),
};

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function ask(paw, text) {
  const port = await freePort();
  const token = crypto.randomUUID();
  const home = join(folder, "home");
  chmodSync(folder, 0o755);
  mkdirSync(home, { mode: 0o700 });
  chownSync(home, account.uid, account.gid);
  writeFileSync(join(home, "paw.config.toml"), `[server]\nport = ${port}\ntoken = "${token}"\n`);
  const env = { PATH: process.env.PATH, HOME: home, PAW_HOME: home };
  const daemon = spawn(paw, ["start"], { ...account, cwd: home, env, stdio: [0, "pipe", 2] });
  try {
    for await (const printed of daemon.stdout.iterator({ destroyOnReturn: false })) {
      if (printed.includes("is running")) break;
    }
    for (const page of ["/", "/widget.js"]) assert((await fetch(`http://127.0.0.1:${port}${page}`)).ok, page);
    const response = await fetch(`http://127.0.0.1:${port}/api/v1/messages`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ chat: "install", text, wait: true }),
    });
    return (await response.json()).reply;
  } finally {
    if (daemon.kill()) await once(daemon, "exit");
  }
}

try {
  writeFileSync(join(folder, "package.json"), JSON.stringify({ allowScripts: { "better-sqlite3": true } }));
  run("npm", ["install", "--loglevel=error", sources[process.argv[2]]()], folder);
  assert.match(await ask(join(folder, "node_modules/.bin/paw"), "Is it installed?"), /Is it installed\?/);
  const mib = Number.parseInt(run("du", ["-sm", "node_modules"], folder), 10);
  assert(mib < MAX_MIB, `the install takes ${mib} MiB`);
  console.log(`It answers as user ${account.uid}, and takes ${mib} MiB.`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
