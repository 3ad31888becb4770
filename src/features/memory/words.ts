// Text becomes words here and nowhere else, so both engines find the same things. Everything here is pure.

const MAX_WORD_LENGTH = 40;
/** Korean has spaces, but its particles stick to the word before them. */
const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}";
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const RUN = new RegExp(`([${UNSPACED}]+)|[^${UNSPACED}]+`, "gu");
const HAN = /\p{sc=Han}/u;
/** In these scripts people leave the marks out. In others a mark is a vowel. */
const OPTIONAL_MARKS = /([\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}\p{sc=Arab}\p{sc=Hebr}])\p{M}+/gu;

const FILLERS: ReadonlySet<string> = new Set(
  `a about am an and any are as at be been but by can could d did do does for from had has have he her him his how i if
  in is it its ll m me my no not of on or our please re s she should so t that the their them there they this to us ve
  was we were what when where which who why will with would you your 的 了 是 我 你 在 吗 呢`
    .split(/\s+/)
    .map(stem),
);

/** Only letters, digits and marks are left, so no word can be an engine's search syntax. */
export function wordsIn(text: string): string[] {
  const folded = text.normalize("NFKD").toLowerCase().replace(OPTIONAL_MARKS, "$1").replaceAll("ß", "ss").normalize();
  const words: string[] = [];
  for (const word of folded.match(WORD) ?? []) {
    for (const [run, unspaced] of word.matchAll(RUN)) {
      if (unspaced) for (const pair of pairsIn([...run])) words.push(pair);
      else words.push(stem(run.length > MAX_WORD_LENGTH ? [...run].slice(0, MAX_WORD_LENGTH).join("") : run));
    }
  }
  return words;
}

export const isFiller = (word: string): boolean => FILLERS.has(word);

/** Overlapping pairs need no dictionary. A Chinese character is often a word by itself. */
function pairsIn(letters: string[]): string[] {
  if (letters.length === 1) return letters;
  const pairs = letters.slice(1).map((letter, at) => letters[at] + letter);
  return [...pairs, ...letters.filter((letter) => HAN.test(letter))];
}

/** Drops the commonest English endings, and the vowels that Slavic words end in. */
function stem(word: string): string {
  if (word.length < 4) return word;
  return word
    .replace(/(?<=..)ies$/, "y")
    .replace(/(?<=..[^su\d])s$/, "")
    .replace(/(?<=[a-z]{3})(ing|ed|e)$/, "")
    .replace(/(?<=..)([bdgmnprt])\1$/, "$1")
    .replace(/(?<=...)[аеиоуыэюяьі]{1,2}$/, "");
}

/** A word as it is indexed. With its space in front, a search never so much as reads another holder's entries. */
export const termOf = (space: number, word: string): string => `${space}x${word}`;

export const termsIn = (terms: string): string[] => (terms === "" ? [] : terms.split(" "));

export const wordOf = (term: string): string => term.slice(term.indexOf("x") + 1);
