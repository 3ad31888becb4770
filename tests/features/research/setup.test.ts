import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { ANN, OWNER } from "../../support/chat.ts";
import { Paw } from "../../support/paw.ts";
import { never, serve, until } from "../../support/util.ts";
import { QUESTION, startResearch, startWeb } from "./rig.ts";

describe("setting research up", () => {
  it("is for owners, and is gone once its table is, with the run that was going", async () => {
    const { paw, ask, model, telegram, script, usual, asked, settled } = await startResearch({
      channel: { allow: [ANN] },
    });
    await ask(ANN, `/research ${QUESTION}`);
    expect(await ask(OWNER, `/research ${"x".repeat(2001)}`)).toContain("at most 2000 characters");
    expect(asked("plan")).toEqual([]);

    script.plan = () => never;
    telegram.say(OWNER, `/research ${QUESTION}`);
    await until("the plan", () => asked("plan").length > 0);
    await paw.kill();
    script.plan = usual.plan;
    writeFileSync(paw.configFile, readFileSync(paw.configFile, "utf8").replace("[research]", ""));
    await paw.start();
    await settled();
    expect(telegram.texts(OWNER).at(-1)).toContain("research was switched off");

    await paw.ask("Hello");
    expect(model.requests.at(-1).raw).not.toMatch(/research/i);
    expect(await ask(OWNER, "/help")).not.toContain("research");
    const refused = await paw.http("/api/v1/research", { question: QUESTION });
    expect([refused.status, (await refused.json()).error]).toEqual([409, expect.stringContaining("[research]")]);
  });

  it("advises on a search engine at the start, and again when the default one refuses", async () => {
    const { url } = await serve((_request, response) => response.writeHead(202).end());
    const { ask, latest } = await startResearch({ config: () => ({ search: { url } }) });
    expect(await ask(OWNER, `/research ${QUESTION}`)).toMatch(/No search engine is set up.*takes paw for a robot/s);
    expect(await latest()).toMatchObject({ state: "failed", report: expect.stringContaining('engine = "searxng"') });
  });

  it("refuses a run that could only fail, and says why", async () => {
    const web = await startWeb();
    const paw = await Paw.start(web.config);
    expect(await paw.ask(`/research ${QUESTION}`)).toContain("The agent default has no model");
    expect((await paw.http("/api/v1/research", { question: " " })).status).toBe(400);
  });

  it("has a line in paw doctor only while it is on", async () => {
    const [web, paw] = [await startWeb(), await Paw.create()];
    const { url } = await serve((_request, response) => response.writeHead(404).end());
    const model = {
      providers: { local: { type: "openai-compatible", base_url: url } },
      agents: { default: { model: "local/m" } },
    };
    const line = async (config, ...flags) => {
      paw.configure({ ...model, ...config });
      const { stdout } = await paw.cli("doctor", "--json", ...flags);
      return JSON.parse(stdout).findings.find(({ subject }) => subject === "research");
    };
    expect(await line({}, "--offline")).toBeUndefined();
    expect(await line({ research: {} }, "--offline")).toMatchObject({
      level: "warn",
      fix: expect.stringContaining("[search]"),
    });
    expect(await line({ research: {}, search: { engine: "brave", url } }, "--offline")).toMatchObject({
      level: "fail",
    });
    expect(await line(web.config)).toMatchObject({ level: "ok" });
    expect(await line({ ...web.config, search: { engine: "searxng", url } })).toMatchObject({ level: "fail" });
  });

  it("names a wrong key", async () => {
    const paw = await Paw.create({ research: { deep: { page: 3 } } });
    expect((await paw.cli("config", "check")).stderr).toMatch(/research\.deep\.page is not a setting.*"pages"/);
  });
});
