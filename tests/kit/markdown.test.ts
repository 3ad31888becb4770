import fc from "fast-check";
import { Lexer, marked } from "marked";
import { describe, expect, it } from "vitest";
import {
  basicHtml,
  bytes,
  characters,
  commonMark,
  pipeTable,
  plainText,
  renderMarkdown,
  renderParts,
  splitText,
} from "../../src/kit/markdown/index.ts";
import { range } from "../support/util.ts";

const render = (markdown, dialect, limit = 4096) => renderMarkdown(markdown, dialect, characters(limit));
const withTables = { ...commonMark, table: pipeTable };
const TABLE = "| Name | Qty | Note |\n|---|--:|---|\n| pear | 3 | ripe |\n| fig | 12 | `a\\|b` |";

/** What a reader sees of some HTML. Throws unless it is well nested. */
function visible(html) {
  const open = [];
  const text = html.replace(/<(\/?)(\w+)[^<>]*>/g, (_, closing, name) => {
    if (closing) expect(open.pop()).toBe(name);
    else open.push(name);
    return "";
  });
  expect(open).toEqual([]);
  expect(text).not.toMatch(/[<>]/);
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

describe("markup", () => {
  it.each([
    ["**Ann <ann@example.org>** & co", "<b>Ann &lt;ann@example.org&gt;</b> &amp; co"],
    ["***now*** ~~then~~", "<i><b>now</b></i> <s>then</s>"],
    ["# A **b**", "<b>A b</b>"],
    ["<div>\n**a** <tg-button>&lt;\n</div>", "&lt;div&gt;\n<b>a</b> &lt;tg-button&gt;&amp;lt;\n&lt;/div&gt;"],
    ['[a](https://example.org/?b=1&c="2")', '<a href="https://example.org/?b=1&amp;c=&quot;2&quot;">a</a>'],
    ["[a](javascript:alert(1)) [b](tg://user?id=1)", "a (javascript:alert(1)) b (tg://user?id=1)"],
    ["![cat](https://example.org/c.png)", '<a href="https://example.org/c.png">cat</a>'],
    ["[![ci](https://example.org/c.png)](https://example.org)", '<a href="https://example.org">ci</a>'],
    ["[note]: remember", "[note]: remember"],
    ["> a\n>> b", "<blockquote>a\n\nb</blockquote>"],
    ["1. a\n   - b\n1. c", "1. a\n   • b\n2. c"],
    ["1999. a\n2004. b", "1999. a\n2004. b"],
    ["- [x] a\n- [ ] b", "• ☑ a\n• ☐ b"],
    ["- [x] a\n\n- [ ] b", "• ☑ a\n• ☐ b"],
    ["- run\n  ```sh\n  a\n   b\n  ```", '• run\n<pre><code class="language-sh">a\n b</code></pre>'],
    ['```"><b>\nunfinished', '"&gt;&lt;b&gt;\n\n<pre><code>unfinished</code></pre>'],
    ["```sh rm a\nls\n```", 'rm a\n\n<pre><code class="language-sh">ls</code></pre>'],
    ["about ~5~10 in ~/a", "about ~5~10 in ~/a"],
    ["42.", "42."],
    ["#", "#"],
    ["a\r\nb\0\ud83d", "a\nb\ufffd"],
  ])("writes %j as HTML", (markdown, html) => expect(render(markdown, basicHtml)).toEqual([html]));

  it("has no parts for blank text", () => expect(render(" \n\t\n", basicHtml)).toEqual([]));

  it.each([basicHtml, commonMark, plainText])("leaves addresses byte for byte (%#)", (dialect) => {
    const text = "https://example.org/a_b and https://example.org/c_d/__init__.py?q=*x*y~z";
    expect(render(text, dialect)).toEqual([text]);
  });

  it("escapes Markdown only where it would be read as markup", () => {
    expect(render("snake_case, a < b && c, -1. \\*x\\* <b>\n\\# y\n1\\. z", commonMark)).toEqual([
      "snake_case, a < b && c, -1. \\*x\\* \\<b>\n\\# y\n1\\. z",
    ]);
  });

  it("never writes an image", () => {
    expect(render("!![a](https://example.org)", commonMark)).toEqual(["! [a](https://example.org)"]);
  });

  it("writes Markdown that means what the model's did", () => {
    const markdown =
      "## T\n\n**a *b*** ``c`d`` [e](https://example.org/f_(g))\n\n> h\n\n1. i\n   - j\n\n````md\n```\n````";
    expect(marked(render(`${markdown}\n\n${TABLE}`, withTables)[0])).toBe(
      marked(`${markdown}\n\n${TABLE.replace("--:", "---")}`),
    );
  });
});

describe("tables", () => {
  it("aligns a narrow one in monospace", () => {
    expect(render(TABLE, basicHtml)).toEqual([
      "<pre><code>Name  Qty  Note\n---------------\npear  3    ripe\nfig   12   a|b</code></pre>",
    ]);
  });

  it("lists the rows where there is no monospace, or a link would be lost in it", () => {
    expect(render(TABLE, plainText)).toEqual([
      "- Name: pear\n  Qty: 3\n  Note: ripe\n- Name: fig\n  Qty: 12\n  Note: a|b",
    ]);
    expect(render("| A |\n|-|\n| [b](https://example.org) |", basicHtml)).toEqual([
      '• <b>A</b>: <a href="https://example.org">b</a>',
    ]);
  });

  it("keeps a cell that has no heading", () => {
    expect(render("a | b\n-|-\n1 | 2 | extra", basicHtml)[0]).toContain("extra");
  });

  it("repeats the header in each part of a native one", () => {
    const rows = range(60).map((i) => `| r${i} | ${i} |`);
    const parts = render(["| A | B |\n|-|-|", ...rows].join("\n"), withTables, 200).map((part) => part.split("\n"));
    expect(new Set(parts.map(([header]) => header))).toEqual(new Set(["| A | B |"]));
    expect(parts.flatMap((lines) => lines.slice(2))).toEqual(rows);
  });
});

describe("splitting", () => {
  it("fences each part of long code, which rejoins exactly", () => {
    const code = range(300)
      .map((i) => (i % 7 === 3 ? "" : `${" ".repeat(i % 5)}if (a${i} < b) say("*${i}*");`))
      .join("\n");
    const parts = render(`\`\`\`ts\n${code}\n\`\`\``, commonMark, 2000);
    for (const part of parts) expect(part.length).toBeLessThanOrEqual(2000);
    expect(parts.map((part) => part.match(/^```ts\n(.*)\n```$/s)[1]).join("\n")).toBe(code);
  });

  it("prefers the end of a block, then of a line, then of a word", () => {
    expect(render("aaaa bbbb cc\n\ndd\nee ff gg", plainText, 20)).toEqual(["aaaa bbbb cc", "dd\nee ff gg"]);
    expect(render("aaaa bbbb cc\ndd ee ff gg", plainText, 20)).toEqual(["aaaa bbbb cc", "dd ee ff gg"]);
    expect(render("**aaaa bbbb cccc dddd**", commonMark, 20)).toEqual(["**aaaa bbbb cccc** ", "**dddd**"]);
  });

  it("moves an address to the next part sooner than cut it", () => {
    const url = `https://example.org/${"a".repeat(70)}`;
    expect(render(`${"字".repeat(20)}${url}`, plainText, 100)).toEqual(["字".repeat(20), url]);
  });

  it("shows a link's address as text when it is too long for markup", () => {
    const url = `https://example.org/${"a".repeat(500)}`;
    expect(render(`[b](${url})`, commonMark, 100).join("")).toBe(`b (${url})`);
  });

  it.each(["😀", "👩‍👩‍👧‍👦", "🇩🇪", "e\u0301"])("keeps %s whole", (grapheme) => {
    const text = "a".repeat(4095) + grapheme.repeat(5000);
    const parts = render(text, basicHtml);
    expect(parts.join("")).toBe(text);
    for (const part of parts) expect(part.length).toBeLessThanOrEqual(4096);
    for (const part of parts.slice(1)) expect(part.replaceAll(grapheme, "")).toBe("");
  });

  it("fills parts up to a limit in bytes", () => {
    expect(splitText("é".repeat(600), bytes(471))).toEqual(["é".repeat(235), "é".repeat(235), "é".repeat(130)]);
  });

  it("writes each part only a few times, however much markup it needs", () => {
    let written = 0;
    const size = (part) => {
      written += part.length;
      return part.length;
    };
    const parts = renderMarkdown("**a** b\n\n".repeat(5000), basicHtml, { limit: 2000, size });
    expect(written / parts.join("").length).toBeLessThan(5);
  });

  it("measures a part that holds its text twice", () => {
    const fit = { limit: 120, size: (part) => Buffer.byteLength(JSON.stringify(part)) };
    const compose = (written) => ({ html: written(basicHtml), body: written(plainText) });
    const parts = renderParts("**é** & ".repeat(50), basicHtml, fit, compose);
    for (const part of parts) expect([fit.size(part) <= 120, visible(part.html)]).toEqual([true, part.body]);
    expect(parts.map(({ body }) => body).join("")).toBe("é & ".repeat(50).trim());
  });
});

describe("hostile input", () => {
  const units =
    "*,[,>,> ,- ,1. ,*a ,*_,**a _b ,[a](,[[a](b),`a``,<a ,<!--,www.a(,a@,\\,|,a|b\n-|-\n,>a\nb\n,a\n,-\n, ,\u0301";
  it.each(units.split(","))("gets through 100 kB of %j", (unit) => {
    const markdown = `# start\n\n${unit.repeat(100_000 / unit.length)}end`;
    const parts = render(markdown, basicHtml);
    expect(Math.max(...parts.map((part) => part.length))).toBeLessThanOrEqual(4096);
    expect(parts.map(visible).join("")).toMatch(/start.*end/s);
  });

  it("does not multiply a wide header by many rows", () => {
    const markdown = `${"a|".repeat(10_000)}\n${"-|".repeat(10_000)}\n${"b\n".repeat(20_000)}`;
    expect(render(markdown, plainText).join("").length).toBeLessThan(2 * markdown.length);
  });
});

describe("any Markdown", () => {
  const settings = { seed: 20_261, numRuns: 300 };
  const marks = fc.constantFrom(
    ..."* ** _ ~~ ` < > & \\ | [ ] é 😀 <b> https://example.org/a_b".split(" "),
    ...[" ", " ", "\n", "\n\n", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n# ", "\n```\n", "\n\na|b\n-|-\n"],
  );
  // Ж is in no markup, so each one that goes in must come out.
  const documents = fc
    .array(fc.oneof(marks, fc.constantFrom("Ж", " ЖЖЖ ")), { maxLength: 150, size: "max" })
    .map((pieces) => pieces.join(""));
  const limits = fc.integer({ min: 24, max: 300 });
  const letters = (text) => text.replace(/[^Ж]/g, "");

  it.each([basicHtml, commonMark, withTables, plainText])(
    "loses nothing and keeps within the limit (%#)",
    (dialect) => {
      const property = fc.property(documents, limits, (markdown, limit) => {
        const parts = renderMarkdown(markdown, dialect, bytes(limit));
        for (const part of parts) {
          expect(Buffer.byteLength(part)).toBeLessThanOrEqual(limit);
          expect(part.isWellFormed() && part.trim() !== "").toBe(true);
        }
        expect(letters(parts.join(""))).toBe(letters(markdown));
      });
      fc.assert(property, settings);
    },
  );

  it("is well nested in each part, and reads the same split as whole", () => {
    const seen = (parts) =>
      parts
        .map(visible)
        .join("")
        .replace(/[\s•]|\d+\./g, "");
    const property = fc.property(documents, limits, (markdown, limit) => {
      expect(seen(render(markdown, basicHtml, limit))).toBe(seen(render(markdown, basicHtml, 100_000)));
    });
    fc.assert(property, settings);
  });

  it("escapes text so that none of it is read as markup", () => {
    const texts = fc.array(fc.constantFrom(..."ab1 .*_~`[]()<>#&;|\\-+=!"), { minLength: 1, maxLength: 12 });
    const property = fc.property(texts, (symbols) => {
      const text = symbols.join("").trim() || "a";
      const [block] = Lexer.lex(commonMark.text(text));
      expect(block.type).toBe("paragraph");
      expect(block.tokens.filter(({ type }) => type !== "text" && type !== "escape")).toEqual([]);
      expect(block.tokens.map((token) => token.text).join("")).toBe(text);
    });
    fc.assert(property, { ...settings, numRuns: 2000 });
  });
});
