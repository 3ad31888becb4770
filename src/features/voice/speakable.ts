import { parse } from "../../kit/markdown/parse.ts";
import { type Node, textOf } from "../../kit/markdown/tree.ts";
import { clip } from "../../kit/text.ts";
import { MAX_SPOKEN_LENGTH } from "./limits.ts";

/** A name such as `npm` belongs to its sentence. Anything more is for the eye. */
const SAYABLE_CODE = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,29}$/u;
const ENDS_A_SENTENCE = /[.!?:;,…。！？]$/;
const HAS_WORDS = /[\p{L}\p{N}]/u;
const PICTURES = /\p{Extended_Pictographic}|\p{Emoji_Modifier}|\p{Regional_Indicator}|\ufe0f/gu;

/** A reply as it would be read aloud: without markup, code, addresses or emoji. It is empty when nothing else is there. */
export function speakable(markdown: string): string {
  const blocks = parse(markdown, { native: true, gridWidth: 0, maxMarkup: Number.POSITIVE_INFINITY });
  const lines = blocks.map(spoken).join("\n").replace(PICTURES, "").split("\n");
  const text = lines
    .map((line) =>
      line
        .replace(/[\s\p{Cc}]+/gu, " ")
        .replace(/ (?=[.,](\s|$))/g, "")
        .trim(),
    )
    .filter((line) => HAS_WORDS.test(line))
    .map((line) => (ENDS_A_SENTENCE.test(line) ? line : `${line}.`))
    .join("\n");
  if (text.length <= MAX_SPOKEN_LENGTH) return text;
  const start = clip(text, MAX_SPOKEN_LENGTH);
  return start.match(/^.*[.!?。！？](?=\s)/s)?.[0] ?? start;
}

function spoken(node: Node): string {
  switch (node.type) {
    case "fence":
    case "rule":
    case "url":
      return "";
    case "text":
      return node.text;
    case "code":
      return SAYABLE_CODE.test(node.text) ? node.text.replaceAll("_", " ") : "";
    case "link":
      return /^(https?:\/\/|www\.)/.test(textOf(node)) ? "" : node.children.map(spoken).join("");
    case "row":
      return node.children.map(spoken).join(", ");
    case "quote":
    case "list":
    case "item":
    case "table":
      return node.children.map(spoken).join("\n");
    default:
      return node.children.map(spoken).join("");
  }
}
