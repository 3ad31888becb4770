import fc from "fast-check";
import { isRecord } from "../../src/kit/parse.ts";

/** `PAW_FUZZ=N` takes N as the seed, and tries 20 times as many cases. */
export function holds(property, numRuns) {
  const seed = Number(process.env.PAW_FUZZ);
  return fc.assert(property, seed ? { seed, numRuns: 20 * numRuns } : { seed: 1, numRuns });
}

export const textOf = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((chosen) => chosen.join(""));

/** Names that every JavaScript object answers to. */
export const INHERITED = ["__proto__", "constructor", "toString"];

/** What a file or a server may hold where something else is expected. */
export const oddValue = fc.constantFrom(
  ...["", " ", "a\nb", "\0", "😀", "x".repeat(3000), "{{", "{{json.a}}", "{{nodes.x}}", ...INHERITED],
  ...[0, -1, 1.5, 1e308, 2 ** 53, true, [], [[]], [1, "a"], [{}], {}, { a: { b: 1 } }, { toString: 1 }],
);

/** `value` with up to three of its parts, at any depth, left out or replaced. */
export function damaged(value, replacement = oddValue) {
  const damage = fc.tuple(fc.constantFrom(...pathsIn(value)), fc.option(replacement, { nil: undefined }));
  return fc
    .array(damage, { minLength: 1, maxLength: 3 })
    .map((damages) => damages.reduce((whole, [path, part]) => replaced(whole, path, part), value));
}

function pathsIn(value) {
  if (!isRecord(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, part]) => [[key], ...pathsIn(part).map((path) => [key, ...path])]);
}

function replaced(whole, [key, ...rest], part) {
  if (key === undefined) return part;
  if (!isRecord(whole) && !Array.isArray(whole)) return whole;
  const entries = Object.entries(whole)
    .map(([name, old]) => [name, name === key ? replaced(old, rest, part) : old])
    .filter(([, kept]) => kept !== undefined);
  return Array.isArray(whole) ? entries.map(([, kept]) => kept) : Object.fromEntries(entries);
}

/** `whole` is a text or a buffer. */
export function cutAt(whole, places) {
  const ends = [...places.map((place) => place % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return ends.map((end, at) => whole.slice(ends[at - 1] ?? 0, end));
}

export const places = fc.array(fc.nat(), { maxLength: 12 });

/** How JavaScript's own errors read, and values that were never put into words. */
export const NO_CAUSE = /Cannot (read|convert|use)|is not a function|is not iterable|call stack|\[object |undefined/;
