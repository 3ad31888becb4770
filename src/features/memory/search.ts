import type { Store } from "../../contracts/store.ts";
import { byKeywords } from "./keywords.ts";
import { rank } from "./rank.ts";
import type { Space } from "./spaces.ts";
import type { Memory } from "./types.ts";
import { byMeaning, type Meaning } from "./vectors.ts";
import { isFiller, wordsIn } from "./words.ts";

/** Of a longer text, the start and the end are searched for. */
const MAX_QUERY_LENGTH = 2000;

/** Age, importance and diversity need some to choose from. */
const SPARE_CANDIDATES = 4;

export interface Search {
  text: string;
  limit: number;
  meaning?: Meaning;
  /** Nobody asked to search, so a text of nothing but words such as "the" finds nothing. */
  unasked?: boolean;
}

export const queryIn = (text: string): string =>
  text.length <= MAX_QUERY_LENGTH
    ? text
    : `${text.slice(0, MAX_QUERY_LENGTH / 2)} ${text.slice(-MAX_QUERY_LENGTH / 2)}`.toWellFormed();

/** Best first. */
export async function search(store: Store, spaces: Space[], wanted: Search): Promise<Memory[]> {
  const { text, limit, meaning, unasked } = wanted;
  if (spaces.length === 0) return [];
  const words = wordsIn(queryIn(text));
  const telling = words.filter((word) => !isFiller(word));
  const lists = [
    await byKeywords(store, spaces, telling.length > 0 || unasked ? telling : words, limit + SPARE_CANDIDATES),
  ];
  if (meaning) lists.push(await byMeaning(store, spaces, meaning));
  return rank(lists, limit, Date.now());
}
