import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { ANN, startChat } from "../support/chat.ts";
import { Paw } from "../support/paw.ts";
import { SQLITE } from "../support/store.ts";
import { until } from "../support/util.ts";
import { entriesOf, read, refused, run, setSecret, stateOf, write } from "./rig.ts";

const KEY = "canary-vault-key-0123456789-0123456789";
const unzipped = (file) => gunzipSync(readFileSync(file)).toString("latin1");

async function withHome(config = {}) {
  const paw = await Paw.create({ ...config, store: SQLITE });
  await run(paw, "secret", "list");
  return { paw, file: join(paw.folder, "paw.tar.gz") };
}

it("restores what a busy daemon had into an empty home, and never beside it", async () => {
  const { paw, ask, model } = await startChat({ config: { store: SQLITE } });
  const file = join(paw.folder, "backup");
  await run(paw, "access", "approve", `telegram:${ANN}`);
  await ask(ANN, "my code is 4711 Q1");
  const long = `agents/default/workspace/${"ü".repeat(90)}/run me.sh`;
  const large = randomBytes(700_000);
  write(paw.home, long, "echo", 0o755);
  write(paw.home, "agents/default/workspace/large", large);
  write(paw.home, "agents/default/SOUL.md", "Be kind.");
  write(paw.home, "flows/empty", "");
  symlinkSync("../SOUL.md", join(paw.home, "agents/default/workspace/soul"));

  let done = false;
  const backingUp = run(paw, "backup", file).finally(() => {
    done = true;
  });
  while (!done) expect(await paw.ask("Q5")).toBe("A5.");
  await backingUp;
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(execFileSync("tar", ["tzf", file], { encoding: "utf8" })).toMatch(/^paw-backup.json\n.*home\/paw.db\n/s);
  expect(await refused(paw, "restore", file, "--force")).toMatch(/already running.*Stop it/);
  expect(await run(paw, "restore", file, "--check")).toContain("is whole");

  await paw.stop();
  for (const lost of [paw.home, paw.configFile]) rmSync(lost, { recursive: true });
  await run(paw, "restore", file);
  const modes = ["", "paw.db", long].map((path) => statSync(join(paw.home, path)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o700]);
  expect(readFileSync(join(paw.home, "agents/default/workspace/large")).equals(large)).toBe(true);
  expect(readlinkSync(join(paw.home, "agents/default/workspace/soul"))).toBe("../SOUL.md");
  expect(read(paw.home, "flows/empty")).toBe("");
  await paw.start();
  expect(await ask(ANN, "Q2")).toBe("A2.");
  expect(model.requests.at(-1).raw).toMatch(/Be kind.*code is 4711/);
});

it("leaves out the vault's key and the server's token unless asked, and says what to do", async () => {
  const { paw, file } = await withHome();
  await setSecret(paw, "NOTION");
  const key = read(paw.home, "vault.key").trim();
  write(paw.home, "vault.key.bak", key);
  write(paw.home, "token", "canary-made-token");
  expect(await run(paw, "backup", file)).toMatch(/leaves out the vault's key.*--with-keys.*server's token/s);
  for (const secret of [key, "canary-made-token"]) expect(unzipped(file)).not.toContain(secret);
  await run(paw, "backup", `${file}.all`, "--with-keys");

  rmSync(paw.home, { recursive: true });
  expect(await run(paw, "restore", file)).toMatch(/vault's key is missing.*PAW_VAULT_KEY.*If that key is lost/);
  rmSync(paw.home, { recursive: true });
  expect(await run(paw, "restore", `${file}.all`)).not.toContain("key is missing");
  expect([read(paw.home, "vault.key").trim(), read(paw.home, "token")]).toEqual([key, "canary-made-token"]);
});

it("takes the key out of .env, and keeps the one at hand when it restores over that", async () => {
  const { paw, file } = await withHome();
  write(paw.home, ".env", `A=1\r\nexport PAW_VAULT_KEY = "${KEY}" # mine\r\n# PAW_VAULT_KEY=${KEY}\nB=2`);
  await setSecret(paw, "NOTION");
  await run(paw, "backup", file);
  expect(unzipped(file)).not.toContain(KEY);
  write(paw.home, ".env", `A=changed\nPAW_VAULT_KEY=${KEY}\n`);
  expect(await run(paw, "restore", file, "--force")).not.toContain("vault");
  expect(read(paw.home, ".env")).toBe(`A=1\nB=2\nPAW_VAULT_KEY=${KEY}\n`);
});

it("includes a key from the environment when asked for keys", async () => {
  const { paw, file } = await withHome();
  await setSecret(paw, "NOTION", { PAW_VAULT_KEY: KEY });
  expect(await paw.spawn(["backup", file, "--with-keys"], { PAW_VAULT_KEY: KEY }).exited).toBe(0);
  rmSync(paw.home, { recursive: true });
  expect(await run(paw, "restore", file)).not.toContain("vault");
});

it("overwrites only when told, and keeps what it replaces with a killed daemon's log", async () => {
  const { paw, file } = await withHome();
  write(paw.home, "agents/default/SOUL.md", "old");
  await run(paw, "backup", file);
  await paw.start();
  await run(paw, "memory", "add", "api:ann", "Likes tea");
  await paw.kill();
  write(paw.home, "agents/default/SOUL.md", "new");
  const before = stateOf(paw.home);
  expect(await refused(paw, "restore", file)).toMatch(/already has paw.db, paw.db-wal.*--force/s);
  expect(stateOf(paw.home)).toEqual(before);

  const { replaced } = JSON.parse(await run(paw, "restore", file, "--force", "--json"));
  expect([paw.home, replaced].map((folder) => read(folder, "agents/default/SOUL.md"))).toEqual(["old", "new"]);
  expect(await run(paw, "memory", "list")).not.toContain("Likes tea");
  paw.env.PAW_HOME = replaced;
  expect(await run(paw, "memory", "list")).toContain("Likes tea");
});

it("follows the operator's links but not an agent's, and names what it leaves out", async () => {
  const { paw } = await withHome({ agents: { default: { workspace: "work" } } });
  write(paw.folder, "dotfiles/skills/mine/SKILL.md", "mine");
  write(paw.folder, "private", "canary-outside");
  write(paw.home, "agents/ops/workspace/notes", "notes");
  symlinkSync(join(paw.folder, "dotfiles/skills"), join(paw.home, "skills"));
  symlinkSync(paw.folder, join(paw.home, "all"));
  symlinkSync("../../../../private", join(paw.home, "agents/ops/workspace/out"));
  execFileSync("mkfifo", [join(paw.home, "agents/ops/workspace/pipe")]);
  const file = join(paw.home, "inside.tar.gz");
  await run(paw, "backup", file);
  const { left_out } = JSON.parse(await run(paw, "backup", file, "--json"));
  expect(left_out.join("\n")).toMatch(
    /work \(the workspace of default.*out \(a link.*all \(a link.*an earlier backup/s,
  );
  const files = (await entriesOf(file)).filter(({ type }) => type !== "directory").map(({ name }) => name);
  expect(files.slice(1, -1).sort()).toEqual(
    ["agents/ops/workspace/notes", "paw.config.toml", "paw.db", "skills/mine/SKILL.md"].map((path) => `home/${path}`),
  );
});

it("refuses a home with no database, a missing folder, and a file that is not a backup", async () => {
  const paw = await Paw.create({ store: SQLITE });
  expect(await refused(paw, "backup", "out")).toContain("nothing to back up");
  await run(paw, "secret", "list");
  expect(await refused(paw, "backup", "none/out")).toContain("There is no folder");
  for (const taken of [join(paw.home, "paw.db"), paw.configFile, paw.folder]) {
    expect(await refused(paw, "backup", taken)).toContain("is not an earlier backup");
  }
});

it("keeps the earlier backup and leaves nothing behind when it is interrupted", async () => {
  const { paw, file } = await withHome();
  await run(paw, "backup", file);
  const earlier = readFileSync(file);
  execFileSync("truncate", ["-s", "50G", join(paw.home, "sparse")]);
  const child = paw.spawn(["backup", file]);
  const drafts = () => readdirSync(paw.folder).filter((name) => name.startsWith(".paw.tar.gz"));
  await until("the draft", () => drafts().length > 0);
  child.kill("SIGINT");
  expect(await child.exited).toBe(130);
  expect([drafts(), readdirSync(paw.home).filter((name) => name.startsWith("."))]).toEqual([[], []]);
  expect(existsSync(file) && readFileSync(file).equals(earlier)).toBe(true);
});
