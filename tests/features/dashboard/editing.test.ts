// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the config file's references
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { startTelegram } from "../../adapters/telegram/rig.ts";
import { MODEL_KEY, Model } from "../../support/model.ts";
import { Paw, TOKEN } from "../../support/paw.ts";
import { button, goTo, shows, signIn, useChromium } from "../../web/browser.ts";

const visit = useChromium();
const card = (page, name) => page.getByRole("region", { name });

async function start(config = {}) {
  const model = await Model.start();
  const paw = await Paw.create({ ...model.config, ...config });
  appendFileSync(paw.configFile, '\n# Keep me.\n# token = "canary-retired"\n[agents.other]\nmodel = "${OTHER}"\n');
  await paw.start({ OTHER: "local/other" });
  return {
    paw,
    model,
    file: () => readFileSync(paw.configFile, "utf8"),
    async api(path, body = undefined) {
      const response = await paw.http(`/api/v1/${path}`, body);
      return { status: response.status, ...(await response.json()) };
    },
    async audit() {
      const { entries } = await (await paw.http("/api/v1/audit?kind=config")).json();
      return entries.map(({ action, subject, detail }) => `${action} ${subject} ${detail}`.trim()).reverse();
    },
    async open(name) {
      const page = await signIn(visit, paw);
      await goTo(page, name);
      return page;
    },
  };
}

describe("Settings", () => {
  it("marks a fault's line, then saves and applies an edit, with every secret unseen and kept", async () => {
    const { paw, file, open, audit } = await start();
    const before = file();
    const page = await open("Settings");
    const editor = page.getByRole("textbox");
    const shown = await editor.inputValue();
    expect(shown).toContain("# Keep me.");
    expect(shown).not.toContain("canary");

    await editor.fill(`${shown}modle = "x"\n`);
    await button(page, "Save").click();
    await shows(page.getByRole("alert"), new RegExp(`^ ?Line ${shown.split("\n").length}: .*Did you mean "model"`));
    expect(await page.locator(".faulty").textContent()).toBe('modle = "x"');
    expect(file()).toBe(before);

    await editor.fill(shown.replace("local/test", "local/better"));
    await goTo(page, "Today");
    await goTo(page, "Settings");
    await button(page, "Save").click();
    await shows(page, "Saved.");
    expect(file()).toBe(before.replace("local/test", "local/better"));
    expect((await paw.status()).agents.default.model).toBe("local/better");
    expect(await paw.ask("Q1")).toBe("A1.");
    expect(await audit()).toEqual(["edited the config file agents.default.model"]);

    await editor.fill(shown.replace(`port = ${paw.port}`, "port = 1"));
    await button(page, "Save").click();
    await shows(page, "server.port is read at start only");
  });

  it("keeps an edit made on disk meanwhile, and the draft, and hides secrets of a file that does not load", async () => {
    const { paw, file, open, api } = await start();
    const page = await open("Settings");
    const editor = page.getByRole("textbox");
    await editor.fill(`# Mine.\n${await editor.inputValue()}`);
    appendFileSync(paw.configFile, '[channels.irc\npassword = "canary-new"\n');
    await button(page, "Save").click();
    await shows(page, "The file has changed since you opened it");
    expect(await editor.inputValue()).toContain("# Mine.");
    expect(file()).not.toContain("# Mine.");
    await button(page, "Discard").click();
    expect(await editor.inputValue()).toContain("[channels.irc\n");
    expect(JSON.stringify(await api("config"))).not.toContain("canary");
    paw.daemon.kill("SIGHUP");
    await shows(page, "Config not applied");
    expect(await page.content()).not.toContain("canary");
    expect(await api("agents/default")).toMatchObject({ status: 409, error: expect.stringMatching(/Mend it/) });
  });
});

describe("Agents", () => {
  it("edits an agent's settings, identity and skills, and adds another", async () => {
    const { paw, model, file, open, audit, api } = await start();
    const page = await open("Agents");
    const settings = card(page, "Model and tools");
    await settings.getByLabel("Model", { exact: true }).fill("local/none");
    await settings.getByLabel("Never allow").fill("exce");
    await settings.getByLabel("Approval level").selectOption("ask");
    await button(settings, "Save").click();
    await shows(settings, 'Did you mean "exec"?');
    await settings.getByLabel("Never allow").fill("exec, fetch,");
    await button(settings, "Save").click();
    await shows(settings, "Saved.");
    await card(page, "Identity").getByRole("textbox").fill("You are dry.");
    await button(card(page, "Identity"), "Save").click();
    await shows(card(page, "Identity"), "Saved.");
    const skill = card(page, "Skills").getByRole("button").first();
    await skill.click();
    await card(page, "Skills").getByRole("button", { pressed: true }).waitFor();
    expect((await api("skills")).skills[0].agents).toEqual(["default"]);

    await paw.ask("Q1");
    const { body, raw } = model.requests.at(-1);
    expect(body.model).toBe("none");
    expect(raw).toContain("You are dry.");
    expect(body.tools.map((tool) => tool.function.name)).not.toContain("fetch");

    await button(page, "Add an agent").click();
    await page.getByRole("dialog").getByLabel("Name").fill("scout");
    await button(page, "Add").click();
    await page.locator('.tabs [aria-current="true"]', { hasText: "scout" }).waitFor();
    expect((await paw.status()).agents.scout.model).toBe("local/none");
    for (const kept of ["# Keep me.", "${OTHER}", MODEL_KEY, TOKEN]) expect(file()).toContain(kept);
    expect(await audit()).toEqual([
      'edited agents.default model = "local/none", approval = "ask", deny_tools = ["exec","fetch"]',
      "edited SOUL.md",
      "added agents.scout",
    ]);
  });

  it("refuses an edit that would undo another, lose a secret or leave the agent's folder", async () => {
    const { paw, api, file } = await start();
    expect((await api("agents/other")).settings.model).toBe("${OTHER}");
    const rivals = ["a", "b"].map((to) => api("agents/other", { name: { from: "", to } }));
    expect((await Promise.all(rivals)).map(({ status }) => status).sort()).toEqual([200, 409]);
    expect((await api("agents/other", { model: { from: "${OTHER}", to: "" } })).status).toBe(200);
    expect(file()).not.toContain("OTHER");

    const folder = join(paw.home, "agents", "default");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "SOUL.md"), "Theirs.");
    writeFileSync(join(folder, "TOOLS.md"), `My key is ${MODEL_KEY}.`);
    expect(JSON.stringify(await api("agents/default"))).not.toContain("canary");
    for (const [path, body, status] of [
      ["agents/default/files/SOUL.md", { from: "", to: "Mine." }, 409],
      ["agents/default/files/TOOLS.md", { from: "My key is [redacted].", to: "Mine." }, 409],
      ["agents/default/files/USER.md", { from: "", to: MODEL_KEY }, 400],
      ["agents/default/files/USER.md", { from: "", to: "x".repeat(20_001) }, 400],
      ["agents/default/files/..%2Fnotes.md", { from: "", to: "x" }, 404],
      ["agents/constructor/files/SOUL.md", { from: "", to: "x" }, 404],
      ["agents/default", { workspace: { from: "", to: "elsewhere" } }, 400],
      ["agents", { name: "Other", model: "local/test" }, 409],
      ["agents", { name: "../up", model: "local/test" }, 400],
      ["agents", { name: "new", model: "nowhere/test" }, 400],
    ]) {
      expect((await api(path, body)).status, `${path} ${JSON.stringify(body).slice(0, 60)}`).toBe(status);
    }
    expect(readFileSync(join(folder, "SOUL.md"), "utf8")).toBe("Theirs.");
    for (const path of ["config", "agents/default", "features"]) {
      expect((await fetch(`${paw.url}/api/v1/${path}`)).status).toBe(401);
    }
  });
});

it("stops and starts a channel, and is not green in between", async () => {
  const telegram = await startTelegram();
  const { open, audit, api } = await start({ owners: ["telegram:1001"], channels: { telegram: telegram.config } });
  const page = await open("Channels");
  await button(page, "Stop telegram").click();
  await shows(page, "1 channel stopped");
  telegram.say(1001, "Q7");
  await button(page, "Start telegram").click();
  await telegram.shows(1001, /A7\./);
  await shows(page, "Healthy");
  expect(await audit()).toEqual(["stopped channels.telegram", "started channels.telegram"]);
  expect((await api("channels/api", { on: false })).status).toBe(400);
  expect((await api("channels/nowhere", { on: false })).status).toBe(404);
});
