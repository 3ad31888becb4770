import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { PAGES, ROOT, read, tokensOf } from "./pages.ts";

/** As GitHub makes them: a repeated heading gets -1, -2 and so on. */
function anchorsOf(page) {
  const slugs = tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, at) => {
    const before = slugs.slice(0, at).filter((other) => other === slug).length;
    return before > 0 ? `${slug}-${before}` : slug;
  });
}

const linksOf = (page) =>
  tokensOf(page, "link", "image")
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = decodeURI(href).split("#");
      return { page, href, anchor, file: path ? join(dirname(page), path) : page };
    });

const links = PAGES.flatMap(linksOf);

it("every relative link leads to a file, and to a heading in it", () => {
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ page, href }) => `${page}: ${href}`)).toEqual([]);
});

it("every page can be reached from the README", () => {
  const reached = new Set(["README.md"]);
  for (const from of reached) for (const { page, file } of links) if (page === from) reached.add(file);
  expect(PAGES.filter((page) => !reached.has(page))).toEqual([]);
});

it("no page installs paw by its name, which on the npm registry is someone else's", () => {
  expect(PAGES.filter((page) => /\b(npm (i|install|add)|npx)( -\S+)* paw(@|\s|`)/.test(read(page)))).toEqual([]);
});
