import { diff3Merge } from "node-diff3";
import type { Text } from "../types.ts";

const MARKS = { mine: "<<<<<<< yours", between: "=======", theirs: ">>>>>>> theirs" };

/** Joins two edits of `base` by line. Where both changed the same lines, it keeps both between marks. */
export function merge(mine: Text, base: Text, theirs: Text): { text: Text; clashes: number } {
  const lines = ({ content }: Text): string[] => content.split("\n");
  const regions = diff3Merge(lines(mine), lines(base), lines(theirs));
  const content = regions
    .flatMap(({ ok = [], conflict }) =>
      conflict ? [MARKS.mine, ...conflict.a, MARKS.between, ...conflict.b, MARKS.theirs] : ok,
    )
    .join("\n");
  const title = mine.title === base.title ? theirs.title : mine.title;
  return { text: { title, content }, clashes: regions.filter(({ conflict }) => conflict).length };
}
