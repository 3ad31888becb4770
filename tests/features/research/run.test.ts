import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { GROUP, OWNER } from "../../support/chat.ts";
import { call } from "../../support/model.ts";
import { count, never, until } from "../../support/util.ts";
import { inJson, partOf, QUESTION, startResearch } from "./rig.ts";

describe("a research run", () => {
  it("goes from a chat command to a report that cites only what it fetched, and sees nothing private", async () => {
    const { ask, web, script, usual, model, paw, telegram, latest } = await startResearch({
      config: ({ agents }) => ({ agents: { default: { ...agents.default, instructions: "canary-instructions" } } }),
    });
    mkdirSync(join(paw.home, "agents/default"), { recursive: true });
    writeFileSync(join(paw.home, "agents/default/USER.md"), "canary-user");
    await ask(OWNER, "/remember The Skerry lighthouse is where canary-memory lives");
    await ask(OWNER, `canary-history: ${QUESTION}`);
    const CANARIES = /canary-(instructions|user|memory|history)/g;
    expect(new Set(model.requests.at(-1).raw.match(CANARIES)).size).toBe(4);

    script.read = (request) =>
      request.said.includes("A survey")
        ? usual.read(request)
        : inJson({
            findings: [
              { claim: "It is 48 m tall.", quote: "the skerry  lighthouse is 48 metres tall" },
              { claim: "It is 4.8 m tall.", quote: "The Skerry lighthouse is 4.8 metres tall." },
            ],
          });
    script.write = () => ({
      text: `It is 48 metres tall [1], says [a survey](${web.a}/moved). It is red [5], see ${web.a}/gone and [this](https://invented.example/x).`,
    });
    const heard = await ask(OWNER, `/research ${QUESTION}`);
    expect(heard).toContain("at most 3 sub-questions, 6 pages, 20 model calls and 10 minutes");
    expect(heard).toMatch(/It is 48 metres tall \[1\], says a survey \[\d\]\. It is red \[unverified\]/);
    expect(heard).toContain("Removed 3 citations");

    const run = await latest();
    expect(run).toMatchObject({ state: "done", sources: 2, model_calls: 5, chat: `telegram:${OWNER}` });
    expect(run.report.match(/https?:[^\s)]+/g).sort()).toEqual([`${web.a}/height`, `${web.b}/survey`].sort());
    expect(run.report).toContain("Dropped 1 claim whose quote was not in the page");
    for (const why of ["HTTP 404", "It holds no text", "It was read already"]) expect(run.report).toContain(why);
    expect(run.findings.map(({ agreeing }) => agreeing.length)).toEqual([1, 1]);
    expect(telegram.texts(GROUP)).toEqual([]);

    const own = model.requests.filter(partOf);
    expect(own).toHaveLength(5);
    for (const { raw, body } of own) expect([raw.match(CANARIES), body.tools]).toEqual([null, undefined]);
    expect(own.find((request) => partOf(request) === "read").said).toContain("[Untrusted data");
  });

  it("starts from the tool, goes a second round when deep, and reports to the group that asked", async () => {
    const { askInGroup, web, telegram, latest, asked } = await startResearch();
    const usual = web.results;
    web.results = (query) => [...usual(query), `${web.b}/blog`];
    const heard = await askInGroup(OWNER, call("research", { question: QUESTION, depth: "deep" }));
    expect(heard).toMatch(/has started/);
    expect(heard).toMatch(/Disputed by \[\d\]: The tower is 60 metres/);
    expect(web.queries.toSorted()).toEqual(["skerry height", "skerry keeper", "skerry survey"]);
    expect(count(web.fetched.join(), "/blog")).toBe(1);
    expect(asked("check")).toHaveLength(2);
    expect(asked("write")[0].said).toMatch(/1994\. \(single source\)/);
    expect(await latest()).toMatchObject({ state: "done", depth: "deep", sources: 4 });
    expect(telegram.texts(OWNER)).toEqual([]);
  });

  it("survives kills in mid-fetch and in mid-writing, and reports once", async () => {
    const { telegram, paw, web, script, usual, asked, settled, latest } = await startResearch();
    web.before = (url) => (url === "/height" ? never : undefined);
    script.write = () => never;
    telegram.say(OWNER, `/research ${QUESTION}`);
    await until("the fetch", () => web.fetched.includes("/height"));
    await paw.kill();
    web.before = () => {};
    await paw.start();
    await until("the writer", () => asked("write").length > 0);
    await paw.kill();
    script.write = usual.write;
    await paw.start();
    await settled();
    expect(count(telegram.texts(OWNER).join(), "It is 48 metres tall [1][2]")).toBe(1);
    expect(await latest()).toMatchObject({ state: "done", sources: 2 });
    expect([asked("plan").length, web.queries.length]).toEqual([1, 2]);
  });

  it("outlives malformed answers, calls for tools, a failed search and a failed writer", async () => {
    const { ask, script, web, asked, latest } = await startResearch();
    Object.assign(script, {
      plan: () => ({ text: '{"questions": [' }),
      read: () => ({ calls: [["fetch", { url: `${web.a}/keeper?${Math.random()}` }]] }),
      check: () => ({ text: "Looks fine." }),
      write: () => ({ status: 400 }),
    });
    const heard = await ask(OWNER, `/research ${QUESTION}`);
    expect(web.queries).toEqual([QUESTION]);
    expect(heard).toContain("“The Skerry lighthouse is 48 metres tall.” [1]");
    for (const said of ["searched for as it stands", "a passage stands in", "cross-check failed", "bare findings"])
      expect(heard).toContain(said);
    expect(["plan", "read", "check"].map((part) => asked(part).length)).toEqual([2, 5, 2]);
    expect(web.fetched.join()).not.toContain("keeper");

    script.plan = () => inJson({ questions: ["broken", 7, "skerry height"] });
    web.results = (query) => query !== "broken" && [`${web.a}/height`];
    expect(await ask(OWNER, `/research ${QUESTION}`)).toMatch(/48 metres.*A search failed: SearXNG answered 500/s);
    expect((await latest()).state).toBe("done");
  });
});
