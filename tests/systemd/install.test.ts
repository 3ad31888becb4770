import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { commandIn, renderUnit } from "../../src/cli/service/unit.ts";
import { BIN, Paw } from "../support/paw.ts";
import { needProgram } from "../support/programs.ts";
import { scratch, until } from "../support/util.ts";
import { standIns } from "./stand-ins.ts";

const analyze = needProgram("systemd-analyze");

async function machine(initial = {}, config = {}) {
  const paw = await Paw.create(config);
  return { paw, ...standIns(paw, initial), install: (...flags) => paw.cli("service", "install", ...flags) };
}

/** What systemd itself makes of a unit that it finds no fault with. */
function verified(unit, scope = "--system") {
  const folder = scratch();
  writeFileSync(join(folder, "paw.service"), unit);
  const verify = (env) =>
    spawnSync(analyze, [scope, "verify", "--recursive-errors=no", join(folder, "paw.service")], {
      encoding: "utf8",
      env: { HOME: folder, XDG_RUNTIME_DIR: folder, ...env },
    });
  expect(verify({})).toMatchObject({ status: 0, stderr: "" });
  return verify({ SYSTEMD_LOG_LEVEL: "debug" }).stdout;
}

it("installs, enables and starts a user unit that lingers, and takes it away again", async () => {
  const { paw, install, state, userUnit } = await machine();
  expect(await install()).toMatchObject({ code: 0, stdout: expect.stringContaining("starts at boot") });
  expect(state()).toMatchObject({ activity: "active", enabled: true, linger: true });
  const unit = readFileSync(userUnit, "utf8");
  expect(commandIn(unit)).toEqual([process.execPath, BIN, "start", "--config", paw.configFile]);
  expect(unit).not.toMatch(/^(User|Group|State\w+|Protect\w+|Private\w+|CapabilityBoundingSet|ReadWritePaths)=/m);
  expect(unit).toContain("WantedBy=default.target");
  expect(verified(unit, "--user")).toContain(`Environment: PAW_HOME=${paw.home}`);
  expect((await install()).code).toBe(0);

  expect((await paw.cli("service", "uninstall")).code).toBe(0);
  expect(state()).toMatchObject({ activity: "inactive", enabled: false, loaded: null });
  expect([existsSync(userUnit), existsSync(paw.home)]).toEqual([false, true]);
  expect(await paw.cli("service", "uninstall")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("There is no"),
  });
});

it("installs a system unit that may write to the home and the agents' folders", async () => {
  const { paw, install, state } = await machine({}, { agents: { default: { workspace: "/srv/my work" } } });
  paw.env.SYSTEMD_UNIT_PATH = join(paw.folder, "units");
  expect((await install("--system")).code).toBe(0);
  expect(state().calls.filter((call) => /--user|loginctl/.test(call))).toEqual([]);
  const read = verified(readFileSync(join(paw.folder, "units/paw.service"), "utf8"));
  expect(read).toContain(`ReadWritePaths: -${paw.home} -/srv/my work`);
  expect(read).toContain(`User: ${userInfo().username}`);
  expect(read).toContain("ProtectSystem: strict");
  expect((await install("--system", "--run-as", "no-such-account")).stderr).toContain("useradd");
});

it.each(["with space 100%h", `"quo'tes" $HOME \\n`, "größe;"])("gives systemd a path named %s as it is", (name) => {
  const folder = join(scratch(), name);
  mkdirSync(folder);
  symlinkSync(process.execPath, join(folder, "node"));
  const command = [join(folder, "node"), join(folder, "paw.js"), "start"];
  const unit = renderUnit({
    account: "root",
    command,
    home: folder,
    readable: [folder],
    searchPath: "/bin",
    writable: [],
  });
  const read = verified(unit);
  expect(read).toContain(`Environment: PAW_HOME=${folder}\n`);
  expect(read).toContain(`ReadWritePaths: -${folder}\n`);
  // systemd shows the words quoted for a shell, and turns $$ into $ only when it runs them.
  const [, line] = read.match(/ExecStart:\s+Command Line: (.*)/);
  const words = spawnSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" })
    .stdout.trim()
    .split("\n");
  expect(words.slice(-3).map((word) => word.replaceAll("$$", "$"))).toEqual(command);
  expect(commandIn(unit).slice(-3)).toEqual(command);
});

it("hides people's homes only when paw needs nothing in them", () => {
  const plan = {
    account: "paw",
    command: ["/usr/bin/node"],
    home: "/var/lib/paw",
    readable: ["/etc/paw.toml"],
    searchPath: "/bin",
    writable: [],
  };
  expect(renderUnit(plan)).toMatch(/^StateDirectory=paw$.*^ProtectHome=yes$.*^PrivateTmp=yes$/ms);
  expect(renderUnit({ ...plan, command: ["/home/ann/.nvm/node"] })).toContain("ProtectHome=read-only");
});

it("leaves root the one capability that its sandbox needs, and other accounts none", () => {
  const plan = { command: ["/usr/bin/node"], home: "/srv/paw", readable: [], searchPath: "/bin", writable: [] };
  expect(renderUnit({ ...plan, account: "root" })).toContain("\nCapabilityBoundingSet=CAP_SETFCAP\n");
  expect(renderUnit({ ...plan, account: "ann" })).toContain("\nCapabilityBoundingSet=\n");
});

it("leaves an edited unit, or another home's, alone unless it is told", async () => {
  const { paw, install, userUnit } = await machine();
  await install();
  paw.env.PAW_HOME = join(paw.folder, "other");
  expect(await install()).toMatchObject({ code: 1, stderr: expect.stringContaining("another PAW_HOME") });
  appendFileSync(userUnit, "# mine\n");
  expect(await install()).toMatchObject({ code: 1, stderr: expect.stringContaining("by hand") });
  expect(readFileSync(userUnit, "utf8")).toContain("# mine");
  expect((await install("--force")).code).toBe(0);
  expect(readFileSync(userUnit, "utf8")).not.toContain("# mine");
  expect(readFileSync(`${userUnit}.bak`, "utf8")).toContain("# mine");
});

it("explains itself without systemd, where it still prints the unit", async () => {
  const { paw, install, userUnit } = await machine({
    unreachable: "System has not been booted with systemd as init system",
  });
  expect(await install()).toMatchObject({ code: 1, stderr: expect.stringMatching(/not been booted.*paw start/s) });
  verified((await install("--print")).stdout, "--user");
  expect([existsSync(userUnit), existsSync(paw.home)]).toEqual([false, false]);
});

it("gives the command for lingering that it may not switch on, and the log of a start that fails", async () => {
  const { install, set } = await machine({ denyLinger: true });
  expect(await install()).toMatchObject({ code: 0, stdout: expect.stringContaining("sudo loginctl enable-linger") });
  set({ crashes: true });
  expect(await install()).toMatchObject({ code: 1, stderr: expect.stringContaining("journalctl --user -u paw") });
});

it.each([
  ["TELEGRAM_BOT_TOKEN", {}],
  ["MY_TOKEN", { channels: { telegram: { token: "$" + "{MY_TOKEN}" } } }],
  ["OPENAI_API_KEY", { agents: { default: { model: "openai/any" } } }],
])("does not start a service that would lack the shell's %s, nor copy it", async (name, config) => {
  const { paw, install, state, userUnit } = await machine({}, config);
  paw.env[name] = "canary-from-the-shell";
  expect(await install()).toMatchObject({ code: 0, stdout: expect.stringMatching(`not started[^]*${name}`) });
  expect(state().activity).toBe("inactive");
  expect(readFileSync(userUnit, "utf8") + paw.output).not.toContain("canary");
  writeFileSync(join(paw.home, ".env"), `${name}=canary-from-the-file`);
  await install();
  expect(state().activity).toBe("active");
});

it("does not start beside a paw in a terminal, which the unit's reload command reaches", async () => {
  const { paw, install, state, userUnit } = await machine();
  await paw.start();
  expect((await install()).stdout).toContain("already running");
  expect(state()).toMatchObject({ activity: "inactive", enabled: true });
  const [, script] = readFileSync(userUnit, "utf8").match(/^ExecReload=\/bin\/sh -c "(.*)"$/m);
  paw.configure({ agents: { added: {} } });
  spawnSync("/bin/sh", ["-c", script], { env: { MAINPID: String(paw.daemon.pid) } });
  await until("the reload", async () => (await paw.status()).agents.added);
});

it("installs nothing with a broken config", async () => {
  const { install, userUnit } = await machine({}, { ownrs: 1 });
  expect((await install()).code).toBe(78);
  expect(existsSync(userUnit)).toBe(false);
});
