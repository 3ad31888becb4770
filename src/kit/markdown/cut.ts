import { type Layout, within } from "./tree.ts";

const FULL_ENOUGH = 0.99;
const MAX_GUESSES = 6;

/**
 * A length up to `most` that fills a part, or 0 if none fits. `fill` gives the share of a part that a length takes, and
 * has to write that part. So lengths are guessed in proportion, and bisected only where the markup is too uneven.
 */
export function fullLength(guess: number, most: number, fill: (length: number) => number): number {
  let [low, high] = [0, most];
  for (let tries = 1, next = guess; low < high; tries++) {
    const length = Math.min(Math.max(next, low + 1), high);
    const share = fill(length);
    if (share > 1) high = length - 1;
    else if (share < FULL_ENOUGH) low = length;
    else return length;
    next = tries < MAX_GUESSES ? Math.floor(length / share) : Math.ceil((low + high) / 2);
  }
  return low;
}

/**
 * Where to end a part that starts at `from` and has room up to `max`: after a block, a line or a word if that leaves
 * it half full, else before a web address, else between graphemes. Always beyond `from`.
 */
export function bestCut({ text, fences }: Layout, from: number, max: number): number {
  // It takes in the character at `max`, because a line break at the cut belongs to neither part.
  const room = text.slice(from, max + 1);
  const half = (max - from) / 2;
  const line = room.lastIndexOf("\n");

  const [fence] = within(fences, max, max + 1);
  if (fence && fence.start - from > half) return fence.start - 1;
  if (fence && line > 0) return from + line;

  const word = room.lastIndexOf(" ", max - from - 1) + 1;
  const boundary = [room.lastIndexOf("\n\n"), line, word].find((at) => at > half);
  if (boundary) return from + boundary;

  const lastWord = Math.max(line + 1, word);
  const url = text.slice(from + lastWord, max + "https://".length).search(/https?:\/\//);
  if (url >= 0 && lastWord + url > 0 && from + lastWord + url <= max) return from + lastWord + url;
  return graphemeStart(text, from, max);
}

const FIRST_COMBINING_MARK = 0x300;

function graphemeStart(text: string, from: number, at: number): number {
  // The segmenter's tables take megabytes, and Latin text does without them.
  if (Math.max(text.charCodeAt(at - 1), text.charCodeAt(at)) < FIRST_COMBINING_MARK) return at;
  const grapheme = new Intl.Segmenter().segment(text.slice(from, at + 2)).containing(at - from);
  if (grapheme?.index) return from + grapheme.index;
  // One grapheme fills the whole part, so only its code points can be kept whole.
  const inPair = (text.codePointAt(at - 1) ?? 0) > 0xffff;
  return inPair ? (at - 1 > from ? at - 1 : at + 1) : at;
}
