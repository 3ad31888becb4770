// A model's text keeps no link at all. What pointed to a source becomes its number, and anything else a plain mark.
import { addressOf, type Source } from "./types.ts";

export const UNVERIFIED = "[unverified]";

const REST = String.raw`(?:[^\s<>"\`()[\]|]|\([^\s()]{0,200}\)){1,4000}`;
/** Chat apps link these without a scheme. Other endings are too often a file's, as in "Node.js/Deno". */
const BARE = String.raw`(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|edu|gov|int|info|io|dev|app|ai|co|me|eu|uk|de|fr|example)\/`;
const ADDRESS = String.raw`(?:(?:https?|ftp):\/\/(?:\[[\da-f:]{2,45}\])?|\bwww\.|(?<![\w.@/-])${BARE}|\bdoi:\s?(?=10\.))${REST}`;
const CLOSING_MARKS = /[.,;:!?'*_~”’»。]{1,8}$/;
const LABEL = String.raw`(?:[^[\]\n]|\[[^[\]\n]{0,200}\]){0,500}`;
const NUMBERS = String.raw`\^?(?:sources? ?|s)?\d{1,3}(?:\s?[,;–-]\s?\^?(?:source ?|s)?\d{1,3}){0,50}(?:†[^\]】\n]{0,80})?`;

const CITATION = new RegExp(
  [
    String.raw`(?<code>\`\`\`[\s\S]*?\`\`\`|\`[^\`\n]{1,500}\`)`,
    String.raw`!?\[(?<label>${LABEL})\]\(\s{0,9}<?(?<target>${REST})?>?(?:\s{1,9}["'][^\n]{0,300}?["'])?\s{0,9}\)`,
    String.raw`<a\s[^<>]{0,500}?href=["']?(?<href>[^\s"'<>]{1,4000})[^<>]{0,500}>(?<anchor>[^<]{0,500})<\/a>`,
    String.raw`[[【](?<numbers>${NUMBERS})[\]】]`,
    String.raw`\[(?<name>[^[\]\n]{1,200})\](?:\[(?!${NUMBERS}\])(?<key>[^[\]\n]{0,200})\])?`,
    `<(?<enclosed>${ADDRESS})>`,
    `(?<address>${ADDRESS})`,
  ].join("|"),
  "gi",
);
const DEFINITION = /^[ >]{0,8}\[([^[\]\n]{1,200})\]:[ \t]*(.*)$/gm;
const LIST_HEADING =
  /^(?:#{1,6} )?[*_]{0,2}(?:sources|references|bibliography|citations|footnotes|works cited)[*_:]{0,4} *$/i;
const LIST_ENTRY = /^\s*(?:[-*+] )?(?:\[\^?(\d{1,3})\]|(\d{1,3})[.)] )|^\s*[-*+] /;

/** One spelling of an address, safe in a Markdown link. `fetch` would take a `{NAME}` in it for a secret's. */
export function spelling(address: string): string {
  const { href } = Object.assign(new URL(address), { hash: "", username: "", password: "" });
  return href.replace(/[{}<>\\|`]/g, encodeURIComponent);
}

/** People and models leave out the scheme, the "www." and the last slash. */
function keyOf(address: string): string | undefined {
  const full = /^https?:/i.test(address) ? address : `https://${address}`;
  return URL.canParse(full) ? spelling(full).replace(/^https?:\/\/(www\.)?|\/$/g, "") : undefined;
}

const addressIn = (text: string): string | undefined =>
  text.match(new RegExp(ADDRESS, "i"))?.[0].replace(CLOSING_MARKS, "");

/** Serves one report. */
export class Citations {
  /** What was cited, and is no source. */
  readonly removed = new Set<string>();
  readonly #numbers = new Map<string | undefined, number>();
  /** What the text's own labels stand for: an address, or else the words that define them. */
  readonly #defined = new Map<string, string>();

  constructor(private readonly sources: Source[]) {
    for (const source of sources) {
      for (const address of [source.url, addressOf(source)]) this.#numbers.set(keyOf(address), source.number);
    }
  }

  /** For the writer's text, which may have definitions and a list of sources of its own. */
  enforce(draft: string): string {
    const text = this.#withoutList(draft.replace(/\r\n?/g, "\n")).replace(DEFINITION, (line, label, meaning) => {
      if (!/^[\^\d]/.test(label) && !addressIn(meaning)) return line;
      this.#define(label, meaning);
      return "";
    });
    return inert(this.#resolve(text))
      .replace(/(\[(?:\d+|unverified)\])(?: ?\1)+/g, "$1")
      .replace(/\n{3,}/g, "\n\n")
      .trim();
  }

  /** A line that only repeats a source's title leaves its number as it is. */
  #define(label: string, meaning: string): void {
    const name = label.toLowerCase().replace(/^\^/, "");
    const title = this.sources.find(({ number }) => String(number) === name)?.title.toLowerCase();
    const address = addressIn(meaning);
    if (address || !(title && meaning.toLowerCase().includes(title))) this.#defined.set(name, address ?? meaning);
  }

  #withoutList(text: string): string {
    let inList = false;
    const kept = text.split("\n").filter((line) => {
      const [entry, bracketed, plain] = line.match(LIST_ENTRY) ?? [];
      const address = addressIn(line);
      if (LIST_HEADING.test(line)) inList = true;
      else if (!inList || line.trim() === "") return !inList;
      else if (entry === undefined && address === undefined) inList = false;
      else {
        const label = bracketed ?? plain;
        if (label) this.#define(label, line.slice(entry?.length));
        if (address) this.#cite(address);
      }
      return !inList;
    });
    return kept.join("\n");
  }

  #resolve(text: string): string {
    return text.replace(CITATION, (found: string, ...rest: unknown[]) => {
      const { code, label, target, href, anchor, numbers, name, key, enclosed, address } = rest.at(-1) as Partial<
        Record<string, string>
      >;
      if (code) return this.#inCode(code);
      if (label !== undefined) return this.#link(label, target ?? "");
      if (href) return this.#link(anchor ?? "", href);
      if (numbers)
        return numbersIn(numbers)
          .map((number) => this.#label(String(number)))
          .join("");
      if (name) return this.#reference(name, key);
      return enclosed ? this.#cite(enclosed) : this.#written(address ?? found);
    });
  }

  /** Brackets in code are no citations, but an address there is still one. */
  #inCode(code: string): string {
    return code.replace(new RegExp(ADDRESS, "gi"), (address) => this.#written(address));
  }

  #written(address: string): string {
    const bare = address.replace(CLOSING_MARKS, "");
    return this.#numbers.has(keyOf(address)) && !this.#numbers.has(keyOf(bare))
      ? this.#cite(address)
      : this.#cite(bare) + address.slice(bare.length);
  }

  #link(label: string, target: string): string {
    const isMark = new RegExp(`^\\[?${NUMBERS}\\]?$`, "i").test(label) || label === target;
    return `${isMark ? "" : this.#resolve(label)} ${this.#cite(target)}`.trimStart();
  }

  #reference(name: string, key: string | undefined): string {
    if (name.startsWith("^")) return this.#label(name.slice(1)) + (key ? this.#reference(key, undefined) : "");
    const words = this.#resolve(name);
    if (key || this.#defined.has(name.toLowerCase())) return `${words} ${this.#label(key || name)}`;
    return words === name ? `[${name}]` : words;
  }

  #label(label: string): string {
    const meaning = this.#defined.get(label.toLowerCase());
    if (meaning !== undefined) return this.#cite(meaning);
    if (this.sources.some(({ number }) => String(number) === label)) return `[${label}]`;
    this.removed.add(`[${label}]`);
    return UNVERIFIED;
  }

  #cite(address: string): string {
    const number = this.#numbers.get(keyOf(address));
    if (number !== undefined) return `[${number}]`;
    this.removed.add(address);
    return UNVERIFIED;
  }
}

function numbersIn(written: string): number[] {
  const ranges = written.replace(/†.*/, "").matchAll(/(\d+)(?:\s?[–-]\D{0,9}(\d+))?/g);
  return [...ranges].flatMap(([, first, last = first]) => {
    const [from, to] = [Number(first), Number(last)];
    return to > from && to - from < 50 ? Array.from({ length: to - from + 1 }, (_, at) => from + at) : [from, to];
  });
}

/** Whatever the patterns above miss or leave side by side, outside code no link or tag can form. */
function inert(text: string): string {
  return text
    .replace(new RegExp(ADDRESS, "gi"), UNVERIFIED)
    .replace(
      /(```[\s\S]*?```|`[^`\n]{1,500}`)|\](?=\()|<(?=[a-z/!])|(?<=^[\s>*+\d.)-]{0,40}\[[^\]]{0,999})\](?=:)/gim,
      (found, code) => (code ? found : `${found} `),
    );
}

/** Text from a page or a model, such as a title, without its addresses. */
export const withoutAddresses = (text: string): string => text.replace(new RegExp(ADDRESS, "gi"), "…");
