// The command line and the routes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { BIN, Paw } from "../../support/paw.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { needProgram } from "../../support/programs.ts";
import { scratch, serve, until } from "../../support/util.ts";
import { manifest, markdown, startDirectories, write } from "./rig.ts";

const json = async (paw, ...args) => JSON.parse((await paw.cli("skill", ...args, "--json")).stdout);
const own = ({ skills }) => skills.filter(({ origin }) => origin !== "built-in");

it("checks a skill, and installs it without a terminal only with --yes", async () => {
  const paw = await Paw.create();
  const source = write(scratch(), { "pawz-skill.toml": manifest("my_desk") });
  expect(await json(paw, "check", source)).toMatchObject({
    id: "my_desk",
    name: "The my_desk desk",
    tier: "skill",
    warnings: [],
  });
  expect(await paw.cli("skill", "check", source, "--publish")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("toml:2: skill.id must have no _"),
  });
  expect(await paw.cli("skill", "install", source)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Hash: .*add --yes/s),
  });
  expect(existsSync(join(paw.home, "skills/my_desk"))).toBe(false);
  expect((await paw.cli("skill", "install", source, "--yes")).stdout).toMatch(
    /- pawz-skill\.toml.*paw skill enable my_desk/s,
  );
  expect((await paw.cli("skill", "enable", "my_desk", "--agent", "defualt")).stderr).toContain(
    'Did you mean "default"',
  );
  expect(own(await json(paw, "list"))).toMatchObject([
    { id: "my_desk", origin: "installed", agents: [], pin: { source } },
  ]);
});

it("writes each starter from flags alone, tries it, and overwrites nothing", async () => {
  const paw = await Paw.create();
  const { url } = await serve((_request, response) => response.writeHead(401).end());
  const create = (id, ...flags) => json(paw, "new", id, "--description", "Does a useful thing", ...flags);
  expect((await create("api", "--starter", "rest", "--url", url, "--key", "API_TOKEN")).test.ok).toBe(true);
  expect((await create("page", "--starter", "scraper", "--url", url)).test).toEqual({
    ok: false,
    text: `${url} answers with 401.`,
  });
  expect((await create("tool", "--starter", "cli", "--program", "sh")).test.ok).toBe(true);
  expect(await json(paw, "check", "api", "--publish")).toMatchObject({
    tier: "integration",
    hosts: [new URL(url).host],
  });
  const again = await paw.cli(
    "skill",
    "new",
    "tool",
    "--description",
    "Does another thing",
    "--starter",
    "cli",
    "--program",
    "sh",
  );
  expect(again.stderr).toContain("exists already");
  expect((await paw.cli("skill", "new", "half")).code).toBe(2);
});

describe("on a terminal", () => {
  const script = needProgram("script");

  /** Types each answer once its question shows. Resolves to the exit code. */
  async function converse(paw, command, dialogue) {
    const line = `stty cols 120 rows 40; exec "${process.execPath}" "${BIN}" ${command}`;
    const child = spawn(script, ["-qec", line, "/dev/null"], { cwd: paw.folder, env: paw.env });
    onTestFinished(() => child.kill("SIGKILL"));
    const exited = once(child, "exit");
    let shown = "";
    child.stdout.on("data", (bytes) => (shown += bytes));
    for (const [question, keys] of dialogue) {
      await until(question, () => stripVTControlCharacters(shown).includes(question));
      child.stdin.write(keys);
    }
    return (await exited)[0];
  }

  it("interviews the author, and asks before it installs", async () => {
    const paw = await Paw.create();
    const down = "\x1b[B";
    const interview = [
      ["What kind", `${down}\r`],
      ["Its id", "shell\r"],
      ["What does it do", "Runs small scripts\r"],
      ["program's name", "sh\r"],
      ["Anything else", "\r"],
    ];
    expect(await converse(paw, "skill new", interview)).toBe(0);
    expect(await converse(paw, "skill install shell", [["Install shell?", "\r"]])).toBe(1);
    expect(existsSync(join(paw.home, "skills/shell"))).toBe(false);
    expect(await converse(paw, "skill install shell --enable", [["Install shell?", `${down}${down}\r`]])).toBe(0);
    expect(own(await json(paw, "list"))).toMatchObject([
      { id: "shell", required_binaries: ["sh"], agents: ["default"] },
    ]);
  });
});

async function managesOverHttp(config) {
  const site = await startDirectories();
  const paw = await Paw.start({ ...site.config, ...config });
  const api = async (path, body = undefined, init = {}) => {
    const response = await paw.http(`/api/v1/skills${path}`, body, init);
    return { status: response.status, ...(await response.json()) };
  };
  site.registry = [{ id: "maps", description: "Draws maps", source_repo: "acme/hub" }];
  expect(await api("/search?search=maps")).toMatchObject({ results: [{ source: "hub:maps" }] });
  expect((await api("/search")).status).toBe(400);
  expect((await api("", undefined, { headers: { authorization: "Bearer wrong" } })).status).toBe(401);

  const source = write(scratch(), { "SKILL.md": markdown("zebra") });
  const stale = await api("/review", { source });
  write(source, { "more.md": "More" });
  expect((await api("/install", { source, hash: stale.hash })).status).toBe(409);
  expect((await api("/install", { source })).status).toBe(400);
  const { hash } = await api("/review", { source });
  expect((await api("/install", { source, hash })).status).toBe(200);
  await api("/zebra/enable", { agent: "default" });
  expect(own(await api(""))).toMatchObject([{ id: "zebra", agents: ["default"], pin: { hash } }]);
  await api("/zebra/enable", { enabled: false });
  expect(own(await api(""))).toMatchObject([{ agents: [] }]);
  expect((await api("/zebra", undefined, { method: "DELETE" })).status).toBe(200);
  expect(own(await api(""))).toEqual([]);
}

it("searches, reviews, installs, enables and removes over HTTP", () => managesOverHttp({}));

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();
  it("does the same", async () => managesOverHttp({ store: { url: await postgres.database() } }));
});
