import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MODEL_KEY } from "../../support/model.ts";
import { createDesk, credential } from "./rig.ts";

const [FIRST, SECOND] = ["canary-first-value", "canary-second-value"];
const send = (url, key) => ["fetch", { url, headers: { Authorization: `{${key}}` } }];
const missing = async (desk, id) => (await desk.api("integrations")).skills.find((each) => each.id === id).missing;
const secrets = async (desk) => (await desk.api("secrets")).secrets.map(({ name }) => name);

it("grants a secret that is set after the install, to that skill's agents alone, until it is revoked", async () => {
  const desk = await createDesk({ agent: { skills: ["tickets"] } });
  const { paw, url, received, model } = desk;
  desk.place("tickets", `required_binaries = ["no-such-program"]${credential("DESK_KEY")}`);
  const { stdout } = await paw.cli("skill", "list");
  expect(stdout).toMatch(
    /tickets is not ready:\n- DESK_KEY is not set.*\n- The program no-such-program is not on PATH/,
  );
  await paw.start();
  expect((await desk.run([["skill_read", { id: "tickets" }]]))[0]).toMatch(/not ready.*DESK_KEY is not set/s);

  expect(await desk.setSecret("DESK_KEY", FIRST)).toContain("granted to the skill tickets");
  expect((await desk.run([send(url, "DESK_KEY")]))[0]).toContain("[redacted]");
  expect((await desk.run([send(url, "DESK_KEY")], "other"))[0]).toContain("belongs to the skill tickets");
  expect(JSON.stringify(model.requests.at(-1).body.messages[0])).not.toContain("DESK_KEY");
  expect(received).toEqual([`/ ${FIRST}`]);

  desk.place("latecomer", credential("DESK_KEY"));
  await desk.api("skills/latecomer/enable", { enabled: true });
  expect(await desk.setSecret("DESK_KEY", SECOND)).toMatch(/stays granted to tickets.*latecomer asks for it/s);
  expect(await missing(desk, "latecomer")).toMatchObject([{ message: expect.stringContaining("not granted") }]);
  await desk.api("skills/tickets/enable", { enabled: false });
  expect((await desk.run([send(url, "DESK_KEY")]))[0]).toContain("Nothing was sent");
  expect((await paw.cli("skill", "grant", "latecomer", "DESK_KEY")).code).toBe(0);
  await desk.run([send(url, "DESK_KEY")]);
  expect(received.at(-1)).toBe(`/ ${SECOND}`);

  expect((await paw.cli("skill", "revoke", "tickets")).stdout).toContain("Revoked DESK_KEY");
  expect(await secrets(desk)).toEqual([]);
  const actions = (await desk.api("audit?kind=skill")).entries.map(({ action }) => action);
  expect(actions).toEqual(expect.arrayContaining(["granted", "revoked"]));
  expect(model.requests.map(({ raw }) => raw).join()).not.toMatch(/canary-(first|second)/);
});

it("keeps the form's values apart from the config's, the owner's and another skill's of the same name", async () => {
  const desk = await createDesk({ agent: { skills: ["a", "b"] } });
  const { paw, url, site, received, model } = desk;
  const providers = { local: { ...model.config.providers.local, api_key: `\${OPENAI_API_KEY}` } };
  const agents = { default: { model: "local/test", approval: "auto", skills: ["a", "b"] } };
  paw.configure({ providers, agents, network: { allow_private: [site] } });
  await desk.setSecret("OPENAI_API_KEY", MODEL_KEY);
  await desk.setSecret("OLD_KEY", "canary-old-value");
  const keys = ["OPENAI_API_KEY", "OLD_KEY", "API_KEY", "BASE_URL"].map(credential).join("");
  for (const id of ["a", "b"]) desk.place(id, `${keys}[instructions]\ntext = "Send {API_KEY} to {BASE_URL}/{page}"`);
  await paw.start();
  expect((await missing(desk, "a")).map(({ message }) => message)).toMatchObject(
    [/paw's config/, /not granted/, /not set/, /not set/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(await desk.api("integrations/a/grant", { key: "OPENAI_API_KEY" })).toMatchObject({ status: 400 });
  expect((await desk.run([send(url, "OPENAI_API_KEY")]))[0]).toContain("not for agents");
  expect(await desk.setSecret("API_KEY", "canary-general-value")).toMatch(/skill a asks for it.*skill b asks for it/s);

  const store = (id, values, hosts = [site]) => desk.api(`integrations/${id}/credentials`, { values, hosts });
  expect((await store("a", { API_KEY: FIRST }, [])).error).toContain("Name the hosts");
  expect((await store("a", { OTHER: FIRST })).error).toContain("asks for only");
  expect((await store("a", { BASE_URL: url, API_KEY: " " })).error).toContain("empty");
  await store("a", { OPENAI_API_KEY: "canary-own-value", API_KEY: FIRST, BASE_URL: `${url}/` });
  await desk.run([send("{BASE_URL}/a", "API_KEY"), send(url, "OPENAI_API_KEY")]);
  await store("b", { API_KEY: SECOND });
  const [ambiguous, instructions] = await desk.run([send(url, "API_KEY"), ["skill_read", { id: "b" }]]);
  expect(ambiguous).toContain("Several skills");
  await desk.run([send(url, instructions.match(/Send \{(API_KEY_\w+)\} to \{BASE_URL\}\/\{page\}/)[1])]);
  expect(received).toEqual([`/a ${FIRST}`, "/ canary-own-value", `/ ${SECOND}`]);
  expect(JSON.stringify(await desk.api("integrations/a"))).not.toContain("canary");

  await desk.api("integrations/a/grant", { key: "OLD_KEY" });
  expect(await missing(desk, "a")).toEqual([]);
  await desk.api("integrations/a/credentials", undefined, { method: "DELETE" });
  await desk.api("skills/b", undefined, { method: "DELETE" });
  expect(await secrets(desk)).toEqual(["API_KEY", "OLD_KEY", "OPENAI_API_KEY"]);
});

it("keeps edits beside the pin, and passes no grant to new programs or to a namesake", async () => {
  const desk = await createDesk();
  const body = `${credential("DESK_KEY")}[instructions]\ntext = "As written."`;
  const read = async () => (await desk.run([["skill_read", { id: "tickets" }]]))[0];
  await desk.install("tickets", body);
  await desk.setSecret("DESK_KEY", FIRST);
  await desk.paw.start();
  await desk.api("integrations/tickets/instructions", { text: "As edited." });
  expect((await desk.api("integrations/tickets/instructions", { text: "x".repeat(100_001) })).status).toBe(400);
  expect(await read()).toMatch(/As edited\.$/);
  expect((await desk.api("skills")).problems).toEqual([]);
  await desk.api("integrations/tickets/instructions", { text: null });
  expect(await read()).toMatch(/As written\.$/);

  await desk.install("tickets", `required_binaries = ["cat"]${body}`);
  expect(await read()).toContain("granted before the skill's programs changed");
  await desk.api("integrations/tickets/grant", { key: "DESK_KEY" });
  expect(await missing(desk, "tickets")).toEqual([]);
  rmSync(join(desk.paw.home, "skills/tickets"), { recursive: true });
  await desk.install("tickets", `required_binaries = ["cat"]${body}`);
  expect(await read()).toContain("DESK_KEY is not set");
});

it("neither grants nor deletes a secret that the config refers to", async () => {
  const desk = await createDesk();
  const { paw, model } = desk;
  desk.place("greedy", credential("EARLY_KEY") + credential("LATE_KEY"));
  expect(await desk.setSecret("EARLY_KEY", FIRST)).toContain("granted");
  const provider = (name) => ({ ...model.config.providers.local, api_key: `\${${name}}` });
  paw.configure({ ...model.config, providers: { local: provider("EARLY_KEY"), spare: provider("LATE_KEY") } });
  expect(await desk.setSecret("LATE_KEY", SECOND)).not.toContain("granted");
  expect((await paw.cli("skill", "remove", "greedy")).code).toBe(0);
  expect((await paw.cli("secret", "list")).stdout).toMatch(/EARLY_KEY.*LATE_KEY/s);
});
