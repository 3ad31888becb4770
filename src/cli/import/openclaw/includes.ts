import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { CommandError } from "../../../contracts/errors.ts";
import { isRecord } from "../../../kit/parse.ts";
import { isInside } from "../../../kit/paths.ts";
import { readJson5 } from "./files.ts";
import { tableOf, textsOf } from "./values.ts";

const MAX_DEPTH = 10;
const MAX_FILES = 500;

const isTable = (value: unknown): boolean => isRecord(value) && !Array.isArray(value);

/** A later list replaces an earlier one. Joining them could let in someone whom the later one left out. */
function merge(base: unknown, over: unknown): unknown {
  if (!isTable(base) || !isTable(over)) return over;
  const earlier = tableOf(base);
  const later = Object.entries(tableOf(over)).map(([key, value]) => [key, merge(earlier[key], value)]);
  return { ...earlier, ...Object.fromEntries(later) };
}

/**
 * A config with each `$include` replaced by what it names, which must lie in one of `roots`. Any failure is fatal,
 * since the missing part may be what restricts the rest.
 */
export function readConfig(file: string, roots: string[], locate: (path: string, from: string) => string): unknown {
  let files = 0;
  const load = (path: string, chain: string[]): unknown => {
    const refuse = (why: string): Error => new CommandError(`${chain.at(-1)} includes ${path}, ${why}.`);
    if (!existsSync(path)) throw refuse("which does not exist");
    if (!roots.some((root) => isInside(root, realpathSync(path)))) {
      throw refuse("which is outside OpenClaw's folder. Name its folder in OPENCLAW_INCLUDE_ROOTS");
    }
    if (chain.includes(path)) throw refuse("which leads back to it");
    if (chain.length > MAX_DEPTH || ++files > MAX_FILES) throw refuse("which is one include too many");
    return expand(readJson5(path), path, chain);
  };
  const expand = (value: unknown, at: string, above: string[]): unknown => {
    if (Array.isArray(value)) return value.map((item) => expand(item, at, above));
    if (!isRecord(value)) return value;
    const { $include, ...rest } = value;
    const own = Object.entries(rest).map(([key, item]) => [key, expand(item, at, above)]);
    const parts = textsOf($include).map((path) => load(locate(path, dirname(at)), [...above, at]));
    if (own.length > 0 || parts.length === 0) parts.push(Object.fromEntries(own));
    return parts.reduce(merge);
  };
  return expand(readJson5(file), file, []);
}
