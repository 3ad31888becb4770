import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { Paw, TOKEN } from "../../support/paw.ts";
import { ended, isRunning } from "../../support/processes.ts";
import { count, until } from "../../support/util.ts";

const NAME = "box.tailnet.example";

/** A paw whose PATH holds nothing but, once it is installed, the stand-in. */
async function machine(tailscale) {
  const paw = await Paw.create({ tailscale });
  const [bin, state, log] = ["bin", "tailscale.json", "tailscale.log"].map((name) => join(paw.folder, name));
  mkdirSync(bin);
  writeFileSync(log, "");
  paw.env.PATH = bin;
  onTestFinished(() => expect(readFileSync(log, "utf8")).not.toContain("refused"));
  return {
    paw,
    set(facts = {}) {
      writeFileSync(`${state}.new`, JSON.stringify({ state: "Running", name: NAME, ...facts }));
      renameSync(`${state}.new`, state);
    },
    install() {
      const script = `#!/bin/sh\nexec "${process.execPath}" "${join(import.meta.dirname, "stand-in.mjs")}" "$@"\n`;
      writeFileSync(join(bin, "tailscale"), script, { mode: 0o755 });
    },
    shares: () =>
      [...readFileSync(log, "utf8").matchAll(/^(\d+) (.*)$/gm)].map(([, pid, call]) => ({ pid: Number(pid), call })),
    says: (text) => until(text, () => paw.output.includes(text)),
    async reload() {
      const before = count(paw.output, "reloaded ");
      paw.daemon.kill("SIGHUP");
      await until("the reload", () => count(paw.output, "reloaded ") > before);
    },
  };
}

async function running(tailscale, facts) {
  const rig = await machine(tailscale);
  rig.set(facts);
  rig.install();
  await rig.paw.start();
  await rig.says("reaches paw at");
  return rig;
}

/** The status of a request as Tailscale passes it on. */
async function through(paw, host, extra = {}) {
  const identity = { "tailscale-user-login": "owner@example.com", "x-forwarded-for": "100.64.0.7" };
  const headers = { host, origin: `https://${host}`, ...identity, ...extra };
  const [response] = await once(get(`${paw.url}/api/v1/status`, { headers, agent: false }), "response");
  return response.resume().statusCode;
}

const OWNER = { authorization: `Bearer ${TOKEN}` };

it("answers to the name that it learns, signs nobody in for it, and ends its share when it stops", async () => {
  const { paw, shares } = await running({ mode: "serve" }, { usersPort: 8443 });
  expect(shares()).toMatchObject([{ call: `serve --https=443 ${paw.url}` }]);
  expect(await through(paw, NAME)).toBe(401);
  expect(await through(paw, NAME, OWNER)).toBe(200);
  expect(await through(paw, "other.tailnet.example", OWNER)).toBe(403);
  expect(await through(paw, NAME, { ...OWNER, origin: `https://${NAME}:8443` })).toBe(403);
  expect((await paw.cli("device", "pair")).stdout).toContain(`https://${NAME}/#code=`);
  const hooked = await (await paw.http("/api/v1/schedules", { prompt: "Look", webhook: true })).json();
  expect(hooked.webhook.url).toContain(`https://${NAME}/hooks/`);
  expect(await paw.stop()).toBe(0);
  expect(isRunning(shares()[0].pid)).toBe(false);
});

it("keeps its share through reloads, and follows a change of mode or name", async () => {
  const { paw, shares, reload, says, set } = await running({ mode: "funnel", port: 8443 });
  await says(`The whole internet reaches paw at https://${NAME}:8443.`);
  for (const timezone of ["Asia/Tokyo", "UTC"]) {
    paw.configure({ timezone, tailscale: { mode: "funnel", port: 8443 } });
    await reload();
    expect(await through(paw, `${NAME}:8443`, OWNER)).toBe(200);
  }
  expect(isRunning(shares()[0].pid)).toBe(true);

  paw.configure({ tailscale: { mode: "serve", port: 8443 } });
  await reload();
  await says("Your tailnet reaches");
  set({ name: "renamed.tailnet.example" });
  await reload();
  await says("https://renamed.tailnet.example:8443");
  expect(await through(paw, `${NAME}:8443`, OWNER)).toBe(403);
  expect(shares().map(({ pid, call }) => [call.split(" ")[0], isRunning(pid)])).toEqual([
    ["funnel", false],
    ["serve", false],
    ["serve", true],
  ]);

  paw.configure({});
  await reload();
  await ended([shares()[2].pid]);
  expect(await through(paw, "renamed.tailnet.example:8443", OWNER)).toBe(403);
});

it("starts the share again when it dies, and leaves no funnel open after kill -9", async () => {
  const { paw, shares } = await running({ mode: "funnel" });
  process.kill(shares()[0].pid, "SIGKILL");
  const { pid } = await until("a second share", () => shares()[1]);
  await paw.kill();
  await ended([pid]);
});

it("runs on and names each obstacle with its fix, until the last is gone", async () => {
  const { paw, set, install, says, reload, shares } = await machine({ mode: "serve" });
  await paw.start();
  await says("not on paw's PATH. Install it");
  expect(await paw.ask("still there?")).toContain("still there?");
  for (const [facts, advice] of [
    [{ state: "no daemon" }, "Check that tailscaled runs"],
    [{ state: "NeedsLogin" }, "Tailscale is logged out. Run: tailscale up"],
    [{ usersPort: 443 }, "already serves something on port 443"],
    [{ denied: true }, "tailscale set --operator"],
    [{ disabled: true }, "https://login.example/f/serve"],
  ]) {
    set(facts);
    install();
    await reload();
    await says(advice);
    expect(await through(paw, NAME, OWNER)).toBe(403);
  }
  set();
  await says(`reaches paw at https://${NAME}.`);
  expect(shares()).toHaveLength(1);
});

it("tells paw doctor's reader whether the share can work, and takes paw's own for no conflict", async () => {
  const { paw, set } = await running({ mode: "funnel" });
  const finding = async () => (await paw.cli("doctor", "--offline")).stdout;
  expect(await finding()).toContain(`the whole internet can reach https://${NAME}`);
  set({ state: "NeedsLogin" });
  expect(await finding()).toMatch(/Tailscale is logged out[^$]*Run: tailscale up/);
});

it("refuses a config that Tailscale cannot serve, or that a funnel makes unsafe", async () => {
  const server = { host: "::1", token: "guessable" };
  const { code, stderr } = await (await Paw.create({ server, tailscale: { mode: "funnel", port: 80 } })).cli(
    "config",
    "check",
  );
  expect(code).toBe(78);
  for (const key of ["server.host is not", "server.token is too short", "tailscale.port is not"]) {
    expect(stderr).toContain(key);
  }
});
