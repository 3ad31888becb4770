// The figures in docs/limits.md against the code. Most constants are private to their file, so its text is read.
import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/kit/time.ts";
import { read, tokensOf } from "./pages.ts";

const MIB = 2 ** 20;
const FACTORS = { SECOND, MINUTE, HOUR, DAY, MIB };
const UNITS = { KiB: 1024, MiB: MIB, s: SECOND, minutes: MINUTE, hours: HOUR, days: DAY, years: 366 * DAY };
/** Constants that are not in bytes or milliseconds say so in their name. */
const SUFFIXES = { _MIB: MIB, _SECONDS: SECOND };

const figuresIn = (text) =>
  [...text.matchAll(/(\d+(?:,\d{3})*)(?: (\w+))?/g)].map(
    ([, digits, unit]) => digits.replaceAll(",", "") * (UNITS[unit] ?? 1),
  );

/** Of a constant, an `OBJECT.member`, a `RateLimit`'s count or a setting's default. */
function constantIn(source, name) {
  const start = new RegExp(`\\b${name.replace(".", "\\b[^]*?\\b")}(?: =|:) (.*)`);
  const rest = source.match(start)?.[1] ?? "";
  const product = rest.match(/\.default\((.*?)\)/)?.[1] ?? rest.match(/^(?:new RateLimit\()?([^,;}]*)/)[1];
  const factors = product.split(" * ").map((factor) => {
    const [base, exponent = 1] = factor.trim().split(" ** ");
    return (FACTORS[base] ?? Number.parseFloat(base.replaceAll("_", ""))) ** exponent;
  });
  return factors.reduce((all, each) => all * each, SUFFIXES[name.match(/_[A-Z]+$/)?.[0]] ?? 1);
}

const tables = tokensOf("docs/limits.md", "table");

it("the limits stand in one table", () => expect(tables).toHaveLength(1));

it.each(tables[0].rows.map((row) => row.slice(1).map(({ text }) => text)))("%s", (_what, limit, beyond) => {
  const [, stated, file, names] = limit.match(/^(.+) <!-- (\S+) (.+) -->$/) ?? [];
  expect(names, "Name its source after the figures: <!-- FILE CONSTANT... -->").toBeDefined();
  expect(figuresIn(stated), `${names} in ${file}`).toEqual(
    names.split(" ").map((name) => constantIn(read(file), name)),
  );
  expect(beyond, "Say what happens beyond it").not.toBe("");
});
