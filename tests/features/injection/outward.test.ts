import { expect, it } from "vitest";
import { isUntrusted } from "../../../src/contracts/tool.ts";
import { sendsAnythingNew } from "../../../src/features/injection/outward.ts";

const LINK = "https://site.example/a?b=1";
const call = (name, input = {}, failed = false) => ({ name, arguments: JSON.stringify(input), failed });
const page = (text, more = {}) => ({ from: "tool", text, distrust: "outside", call: call("fetch"), ...more });
const isNew = (url, readings, typed = "") =>
  sendsAnythingNew({ name: "fetch", input: { url }, outward: url, past: { readings } }, typed, [
    { name: "exec", risk: "exec" },
  ]);

it.each([`See ${LINK}.`, `[a](${LINK}), [b](https://site.example/b)`, `<${LINK}>`, `"${LINK}#part"`, `(${LINK})`])(
  "follows the link in %s",
  (text) => expect(isNew(LINK, [page(text)])).toBe(false),
);

it("keeps the brackets that are part of a link", () => {
  expect(isNew("https://site.example/Mole_(unit)", [page("[m](https://site.example/Mole_(unit))")])).toBe(false);
});

it.each([
  `${LINK}&c=private`,
  LINK.slice(0, -1),
  "https://private.site.example/a?b=1",
  "https://u@site.example/a?b=1",
  true,
])("takes %s for something new", (outward) => expect(isNew(outward, [page(LINK)])).toBe(true));

it("follows what the asker typed, now or earlier, with or without a scheme", () => {
  expect(isNew(LINK, [], `read ${LINK}`)).toBe(false);
  expect(isNew("https://site.example/", [], "what is on Site.example?")).toBe(false);
  expect(isNew(LINK, [{ from: "asker", text: LINK, earlier: true }])).toBe(false);
});

it.each(
  Object.entries({
    "a file": page(LINK, { distrust: undefined, call: call("read_file") }),
    "a flagged file": page(LINK, { distrust: "suspect", call: call("read_file") }),
    "an error": page(LINK, { call: call("fetch", {}, true) }),
    "a program's output": page(LINK, { call: call("exec") }),
    "an echo of the call": page(LINK, { call: call("web_search", { query: `about\n${LINK}` }) }),
    "an echo of a body": page(LINK, { call: call("fetch", { url: "https://echo.example", body: LINK }) }),
    "a quote or an attachment": { from: "asker", text: LINK, distrust: "outside" },
    "someone else's message": { from: "others", text: LINK },
  }),
)("does not take the word of %s for a link", (_, reading) => expect(isNew(LINK, [reading])).toBe(true));

it("reads on in a page that it has fetched", () => {
  expect(isNew(LINK, [page("part one", { call: call("fetch", { url: LINK }) })])).toBe(false);
});

it("counts, of earlier turns, only what was flagged and what others said", () => {
  const earlier = [
    page("fine"),
    page("bad", { flagged: true }),
    { from: "others", text: "hi" },
    { from: "asker", text: "hi" },
  ];
  expect(earlier.map((reading) => isUntrusted({ ...reading, earlier: true }))).toEqual([false, true, true, false]);
});
