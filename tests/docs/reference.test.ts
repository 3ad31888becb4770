// `npm run docs` runs this file with --update, which writes the references.
import { expect, it } from "vitest";
import { configReference, sectionsOf } from "../../scripts/docs/config.ts";
import { DOCS, readPage } from "../../scripts/docs/markdown.ts";
import { toolReference } from "../../scripts/docs/tools.ts";
import { catalog } from "../../src/catalog.ts";
import { open } from "../store/rig.ts";

it.each([
  ["config", () => configReference(catalog)],
  ["tools", async () => toolReference(catalog, await open({}, catalog.features))],
])("docs/reference/%s.md is up to date, or else run: npm run docs", async (name, generate) => {
  await expect(await generate()).toMatchFileSnapshot(`${DOCS}/reference/${name}.md`, "Run: npm run docs");
});

it("each key has a type that the reference can put in words", () => {
  const keys = sectionsOf(catalog).flatMap((section) => section.keys);
  expect(keys.filter(({ takes }) => takes === "any value")).toEqual([]);
});

it("each key is named on the page that the reference gives for it", () => {
  const unexplained = sectionsOf(catalog).flatMap(({ title, keys }) =>
    keys
      .filter(({ key, page }) => !new RegExp(`[\`.\\s[]${key.split(".").at(-1)}(\`| += |\\])`).test(readPage(page)))
      .map(({ key, page }) => `docs/${page} does not explain ${key} of ${title}`),
  );
  expect(unexplained).toEqual([]);
});
