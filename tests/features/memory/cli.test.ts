import { statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parseExport } from "../../../src/features/memory/transfer.ts";
import { Paw } from "../../support/paw.ts";

it("adds, edits and searches with no daemon, and carries it all to another paw", async () => {
  const [paw, other] = [await Paw.create(), await Paw.create()];
  const memory = (...args) => paw.cli("memory", ...args);
  await memory("add", "telegram:1", "likes", "tea", "--category", "preference");
  await memory("add", "telegram:-5", "站会在九点\n每天", "--group");
  await memory("edit", "1", "likes green tea", "--importance", "5");
  expect((await memory("search", "green")).stdout).toMatch(/1 +telegram:1 +default +preference +likes green tea/);
  expect(await memory("forget", "9")).toMatchObject({ code: 1, stderr: expect.stringContaining("no memory 9") });
  expect((await memory("add", "nobody", "x")).code).toBe(2);

  const file = join(paw.folder, "memories.jsonl");
  await memory("export", file);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await other.cli("memory", "import", file)).stdout).toContain("Imported 2");
  const { stdout } = await memory("export");
  expect((await other.cli("memory", "export")).stdout).toBe(stdout);
  writeFileSync(file, `\uFEFF${stdout.replaceAll("\n", "\r\n")}`, "utf16le");
  expect((await other.cli("memory", "import", file)).stdout).toContain("Imported 0, and skipped 2");
  truncateSync(file, 256 * 2 ** 20 + 1);
  expect((await other.cli("memory", "import", file)).stderr).toContain("larger than 256 MiB");
}, 120_000);

it("reads an array as it does lines, and forgives case, blanks and quoted numbers", () => {
  const item = {
    holder: " a:1",
    content: "x",
    category: "Event ",
    importance: "4",
    author: null,
    created_at: "2020-01-02 01:00:00+0100",
  };
  const expected = { holder: "a:1", kind: "person", agent: "default", category: "event", importance: 4 };
  for (const text of [JSON.stringify([item, item], null, 2), `${JSON.stringify(item)}\n\n`.repeat(2)]) {
    expect(parseExport(text, "f")).toMatchObject([expected, { created_at: Date.UTC(2020, 0, 2) }]);
  }
});

it("names every bad line of a file", () => {
  const line = (fields) => JSON.stringify({ holder: "a:1", content: "x", ...fields });
  const text = [line(), "{oops", line({ agnet: "work" }), line({ created_at: "01/02/2024" })].join("\n");
  expect(() => parseExport(text, "f")).toThrow(
    /^f:2: not a JSON.*\nf:3: .*agnet.*\nf:4: created_at: must.*\nNothing was/,
  );
});
