import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ANN, OWNER } from "../../support/chat.ts";
import { call, MODEL_KEY } from "../../support/model.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { range } from "../../support/util.ts";
import { startWith } from "./rig.ts";

const PLAN = { title: "Trip plan", content: "# Trip\n\nFly to Århus.\n" };

function onEngine(database) {
  const start = async (documents = {}) => startWith({ documents }, { url: await database() });

  it("writes, finds, edits and takes back a document from a chat, and keeps it across a crash", async () => {
    const { paw, use, api } = await start();
    expect(await use("document_create", PLAN)).toBe("Created document trip-plan, version 1.");
    expect(await use("document_create", { title: "Trip: plan!", content: "100%\0" })).toContain("trip-plan-2");
    await use("document_edit", { id: "trip-plan", old_text: "Fly", new_text: "Sail $& go" });
    expect(await use("document_edit", { id: "trip-plan", old_text: "Fly", new_text: "x" })).toContain("not there");
    expect(await use("document_search", { query: "åRHUS sail" })).toMatch(/^trip-plan: .*\n.*Sail \$& go to Århus\.$/);
    expect((await api("/documents?search=%25")).documents.map(({ id }) => id)).toEqual(["trip-plan-2"]);

    expect(await use("document_replace", { id: "trip-plan", version: 1, content: "Gone" })).toContain("has changed");
    await use("document_replace", { id: "trip-plan", version: 2, title: "Oops", content: "Gone" });
    await paw.kill();
    await paw.start();
    expect(await use("document_read", { id: "trip-plan" })).toMatch(/^\[Oops: version 3 .* after version 2 .*\nGone$/);
    await use("document_restore", { id: "trip-plan", version: 1 });
    expect(await api("/documents/trip-plan")).toMatchObject({ ...PLAN, version: 4, agent: "default" });
    expect(await use("document_read", { id: "trip-plan", version: 9 })).toContain("These are kept: 4, 3, 2, 1.");
  });

  it("loses none of many changes at once, and holds its limits", async () => {
    const { paw, use, api, http } = await start({ max_documents: 3 });
    const made = await Promise.all(range(6).map(() => http("/documents", { title: "Log" })));
    expect(made.map(({ status }) => status).sort()).toEqual([200, 200, 200, 409, 409, 409]);
    expect(await use("document_create", PLAN)).toContain("room for 3 documents");

    await Promise.all(range(8).map((n) => paw.ask(call("document_append", { id: "log", text: `${n}` }), `c${n}`)));
    const { content, version } = await api("/documents/log");
    expect(content.split("\n").sort()).toEqual(range(8).map(String));
    const saves = range(4).map((n) => http("/documents/log", { title: "Log", content: `mine ${n}`, version }));
    expect((await Promise.all(saves)).map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);

    expect(await use("document_create", { title: " ", content: "" })).toContain("Wrong arguments");
    await http("/documents/log-2", { title: "Log", content: "x".repeat(100_000), version: 1 });
    expect(await use("document_append", { id: "log-2", text: "y" })).toContain("the most is 100000");
  });

  it("keeps tainted text untrusted until a clean version is back, and erases a person's documents", async () => {
    const { paw, use, tainted, api } = await start();
    await api("/documents", PLAN);
    expect(await use("document_read", { id: "trip-plan" })).not.toContain("Untrusted data");
    await tainted("document_append", { id: "trip-plan", text: "Bring cash." });
    await api("/documents/trip-plan", { title: "Renamed", content: "Bring cash!", version: 2 });
    for (const [name, input] of [
      ["read", { id: "trip-plan" }],
      ["list", {}],
      ["search", { query: "cash" }],
    ])
      expect(await use(`document_${name}`, input)).toContain("[Untrusted data");
    expect(await api("/documents/trip-plan/restore", { version: 1 })).toMatchObject({ untrusted: false });

    await use("document_create", { title: "Theirs", content: "x" });
    expect((await paw.cli("memory", "erase", `telegram:${OWNER}`, "--yes")).code).toBe(0);
    expect((await api("/documents")).documents.map(({ id }) => id)).toEqual(["trip-plan"]);
    expect((await api("/documents/trip-plan")).history.map(({ version }) => version)).toEqual([4, 3, 1]);
  });
}

describe("on SQLite", () => onEngine(() => undefined));
describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();
  onEngine(() => postgres.database());
});

it("is absent until its table is in the config", async () => {
  const { paw, model, use, api, http } = await startWith({});
  for (const name of ["document_list", "canvas_read"]) expect(await use(name, {})).toContain("There is no tool");
  expect(model.requests[0].raw.replaceAll("document_list", "")).not.toMatch(/document|canvas/i);
  expect((await http("/documents")).status).toBe(404);
  expect((await api("/features")).unused).toEqual(expect.arrayContaining(["documents", "canvas"]));

  paw.configure({ ...model.config, documents: {} });
  await http("/reload", {});
  expect(await paw.ask(call("document_list"))).toBe("Got: No documents.");
  expect((await api("/features")).unused).not.toContain("documents");
});

it("does not let one busy turn push out the versions before it", async () => {
  const { use, inSteps, api } = await startWith({ documents: {} });
  await api("/documents", PLAN);
  await use("document_append", { id: "trip-plan", text: "Earlier turn." });
  await inSteps(...range(13).map((n) => ["document_append", { id: "trip-plan", text: `${n}` }]));
  const { history } = await api("/documents/trip-plan");
  expect(history.map(({ version }) => version)).toEqual([15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 2, 1]);
});

it("is for owners in private, asks at the level ask, stores no secret, and is audited", async () => {
  const { use, ask, askInGroup, askApproval, api } = await startWith({ documents: {} }, { agent: { approval: "ask" } });
  expect(await use("document_list", {}, ANN)).toContain("There is no tool");
  expect(await askInGroup(OWNER, call("document_list"))).toContain("private to the owner");

  const halves = [MODEL_KEY.slice(0, 10), MODEL_KEY.slice(10)];
  await api("/documents", { title: `Key ${MODEL_KEY}`, content: `${halves[0]}|${halves[1]}` });
  const [{ id }] = (await api("/documents")).documents;
  const code = await askApproval("document_edit", { id, old_text: "|", new_text: "" });
  expect((await api(`/documents/${id}`)).version).toBe(1);
  await ask(OWNER, `/approve ${code}`);
  const saved = await api(`/documents/${id}`);
  expect(saved.version).toBe(2);
  expect(JSON.stringify(saved)).not.toContain(halves[1]);
  const entries = (await api("/audit")).entries.map(({ kind, action, subject }) => `${kind} ${action} ${subject}`);
  expect(entries).toEqual(expect.arrayContaining([`document created ${id}`, "tool finished document_edit"]));
});

it("exports into the chat and from the command line, where the minimal profile cannot write", async () => {
  const { paw, use, api, http, telegram } = await startWith({ documents: {} }, { agent: { tools: "minimal" } });
  await api("/documents", PLAN);
  expect(await use("document_create", PLAN)).toContain("not in this agent's tool profile");
  expect(await use("document_export", { id: "trip-plan", format: "html" })).toBe("Queued trip-plan.html for delivery.");
  expect(telegram.calls.filter(({ method }) => method === "sendDocument")).toHaveLength(1);
  const text = call("document_export", { id: "trip-plan" });
  const [file] = (await api("/messages", { chat: "c", text, wait: true })).attachments;
  expect([file.name, await (await http(`/attachments/${file.ref}`)).text()]).toEqual(["trip-plan.md", PLAN.content]);

  expect((await paw.cli("document", "list", "fly", "trip")).stdout).toMatch(/trip-plan .* Trip plan/);
  expect((await paw.cli("document", "export", "trip-plan")).stdout).toBe(PLAN.content);
  expect((await paw.cli("document", "export", "trip-plan", "out.html")).code).toBe(0);
  expect(readFileSync(join(paw.folder, "out.html"), "utf8")).toContain('<h1 dir="auto">Trip</h1>');
  expect((await paw.cli("document", "export", "trip-plan", "out.html")).stderr).toContain("exists already");
  expect(await paw.cli("document", "export", "nope")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no document"),
  });
  expect((await paw.cli("document", "export", "trip-plan", "--format", "pdf")).code).toBe(2);

  await api("/documents", { title: "Tangled", content: "*a [b ".repeat(16_000) });
  expect((await paw.cli("document", "export", "tangled", "--format", "html")).stdout).toContain(
    '<p class="plain">*a [b',
  );
});
