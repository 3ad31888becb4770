import { describe, expect, it } from "vitest";
import { composeReport } from "../../../src/features/research/report.ts";

const inquiry = {
  question: "Why?",
  questions: [{ text: "Why?", query: "why" }],
  pages: [
    { number: 1, question: 0, title: "First", url: "https://a.example/one_(x)" },
    { number: 2, question: 0, title: "Second", url: "https://b.example/old", arrived: "https://c.example/new" },
    { question: 0, title: "Gone", url: "https://a.example/gone", problem: "HTTP 404 Not Found" },
  ],
  findings: [{ claim: "Because.", quote: "Because.", source: 1, agreeing: [2], opposing: [] }],
  unquoted: 0,
  troubles: [],
};
const summaryOf = (draft) => composeReport(inquiry, draft).match(/^# Why\?\n\n(.*?)\n\n## Removed/s)[1];

describe("a report's citations", () => {
  it.each([
    ["So [1], [2].", "So [1], [2]."],
    ["So [1, 2] and [1-2] and 【2†source】.", "So [1][2] and [1][2] and [2]."],
    ["So [the page](https://a.example/one_(x)).", "So the page [1]."],
    ['So [it](<https://c.example/new#top> "title").', "So it [2]."],
    ["So [7](https://b.example/old).", "So [2]."],
    ["See https://b.example/old, and <https://c.example/new/>.", "See [2], and [2]."],
    ["So [it][r].\n\n[r]: https://c.example/new", "So it [2]."],
    ["So[^a].\n\n[^a]: Second, https://c.example/new", "So[2]."],
    [
      "So [1].\n\n## References\n\n1. [Second](https://c.example/new)\n\n## More\n\nText.",
      "So [2].\n\n## More\n\nText.",
    ],
    ["So [1].\n\n**Sources:**\n[1] First", "So [1]."],
    ["Use `list[9]` in Node.js/Deno [sic] in [2024] [1].", "Use `list[9]` in Node.js/Deno [sic] in [2024] [1]."],
  ])("keeps what was fetched: %j", (draft, expected) => {
    expect(summaryOf(draft)).toBe(expected);
    expect(composeReport(inquiry, draft)).not.toContain("citation");
  });

  it.each([
    ["So [9].", "So [unverified]."],
    ["So [1, 9].", "So [1][unverified]."],
    ["So [it](https://fake.example/x).", "So it [unverified]."],
    ["So [it](https://a.example/gone).", "So it [unverified]."],
    ["So [it](https://c.example/new?key=1).", "So it [unverified]."],
    ["So [it](https://c.example@fake.example/new).", "So it [unverified]."],
    ["So [1](https://fake.example/x).", "So [unverified]."],
    ["So ![chart](//fake.example/x.png).", "So chart [unverified]."],
    ["See HTTPS://fake.example/x.", "See [unverified]."],
    ["See www.fake.example or fake.org/x or doi:10.1000/182.", "See [unverified] or [unverified] or [unverified]."],
    ['See <a href="https://fake.example/x">it</a>.', "See it [unverified]."],
    ["So [it][r].\n\n[R]: https://fake.example/x", "So it [unverified]."],
    ["So [it].\n\n[it]: <https://fake.example/x>", "So it [unverified]."],
    ["So [1].\n\n[1]: https://fake.example/x", "So [unverified]."],
    ["So[^1].\n\n[^1]: Smith, Lighthouses (1990)", "So[unverified]."],
    ["So[^smith].", "So[unverified]."],
    ["So [2].\n\nSources\n2. Smith, Lighthouses (1990)", "So [unverified]."],
    ["Run `curl https://fake.example/x`.", "Run `curl [unverified]`."],
  ])("removes and reports what was not: %j", (draft, expected) => {
    expect(summaryOf(draft)).toBe(expected);
    const report = composeReport(inquiry, draft);
    expect(report).toMatch(/Removed \d citations? of what this run did not fetch/);
    expect(report).not.toMatch(/fake\.(example|org)|a\.example\/gone/i);
  });

  it("lists the pages that were read, where their redirects ended, and no other address", () => {
    const titled = { ...inquiry, pages: inquiry.pages.map((page) => ({ ...page, title: "](https://fake.example)" })) };
    expect(composeReport(titled, "So [1].").match(/https?:[^\s)]+/g)).toEqual([
      "https://a.example/one_%28x%29",
      "https://c.example/new",
    ]);
  });

  it("falls back on the findings when a link survives in a form that only the parser sees", () => {
    const report = composeReport(inquiry, "So \\`[it](//fake.example/x)` [1].");
    expect(report).toContain("- Because. [1] [2]");
    expect(report).toContain("The summary was left out");
    expect(report).not.toContain("fake.example");
  });

  it("says when the summary cites nothing, and closes a fence that it left open", () => {
    expect(composeReport(inquiry, "```\nJust so.")).toMatch(/Just so\.\n```\n\n## Removed.*cites none of the pages/s);
  });
});
