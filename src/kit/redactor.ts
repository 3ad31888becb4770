import { encodingsOf } from "./encodings.ts";
import { MASK } from "./secret.ts";

/** Shorter values are stand-ins such as "none", and masking them would mangle ordinary text. */
export const MIN_SECRET_LENGTH = 8;
/** A token such as `123456:ABC…` or `Bearer ABC…` is given away by its long half alone. */
const MIN_PIECE_LENGTH = 16;
/** Forms are filed under their first characters, so one pass over a text serves any number of secrets. */
const KEY_LENGTH = 4;
const KEYS = 1 << 16;

type Span = [start: number, end: number];

const keyAt = (text: string, at: number): number =>
  ((text.charCodeAt(at) << 12) ^
    (text.charCodeAt(at + 1) << 8) ^
    (text.charCodeAt(at + 2) << 4) ^
    text.charCodeAt(at + 3)) &
  (KEYS - 1);

/** Line breaks do not count in a match, because tools wrap base64 and hex. */
const unwrapped = (text: string): string => text.replace(/[\r\n]+/g, "");

/** Takes secrets out of text by their value, plain or encoded. */
export class Redactor {
  readonly #values = new Set<string>();
  readonly #forms = new Map<number, Set<string>>();
  /** Marks the keys of `#forms`, and is much quicker to ask. */
  readonly #filed = new Uint8Array(KEYS);
  #longest = 0;
  /** Run in order, on text from which the secrets are already gone. */
  filters: ((text: string) => string)[] = [];

  add(secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH || this.#values.has(secret)) return;
    for (const value of [secret, ...secret.split(/[: ]/).filter((piece) => piece.length >= MIN_PIECE_LENGTH)]) {
      this.#values.add(value);
      for (const form of new Set([unwrapped(value), ...encodingsOf(value)])) {
        const key = keyAt(form, 0);
        this.#forms.set(key, (this.#forms.get(key) ?? new Set<string>()).add(form));
        this.#filed[key] = 1;
        this.#longest = Math.max(this.#longest, form.length);
      }
    }
  }

  redact(text: string): string {
    return this.#masked(text, false);
  }

  /** For text that is still arriving: also holds back an ending that could be the start of a secret. */
  redactUnfinished(text: string): string {
    return this.#masked(text, true);
  }

  #masked(text: string, unfinished: boolean): string {
    const flat = unwrapped(text);
    const held = unfinished ? this.#doubtfulFrom(flat) : flat.length;
    const place = placesIn(text, flat);
    let shown = "";
    let [from, passed] = [0, 0];
    for (const [start, end] of this.#spans(flat)) {
      if (start >= held) break;
      shown += text.slice(from, place(start)) + MASK;
      [from, passed] = [place(end - 1) + 1, end];
    }
    shown += text.slice(from, held === flat.length ? undefined : held < passed ? from : place(held));
    return this.filters.reduce((rest, filter) => filter(rest), shown);
  }

  /** In order. Secrets that overlap make one span, so that no part of either shows. */
  #spans(flat: string): Span[] {
    const spans: Span[] = [];
    for (let at = 0; at + KEY_LENGTH <= flat.length; at++) {
      const key = keyAt(flat, at);
      if (!this.#filed[key]) continue;
      for (const form of this.#forms.get(key) ?? []) {
        if (!flat.startsWith(form, at)) continue;
        const last = spans.at(-1);
        if (last && at < last[1]) last[1] = Math.max(last[1], at + form.length);
        else spans.push([at, at + form.length]);
      }
    }
    return spans;
  }

  /** An ending shorter than a key is compared with the plain values only: most letters start some encoding. */
  #doubtfulFrom(flat: string): number {
    for (let at = Math.max(0, flat.length - this.#longest); at < flat.length; at++) {
      const left = flat.length - at;
      for (const form of left < KEY_LENGTH ? this.#values : (this.#forms.get(keyAt(flat, at)) ?? [])) {
        if (form.length > left && form.startsWith(flat.slice(at))) return at;
      }
    }
    return flat.length;
  }
}

/** Finds where a character of `flat` stands in `text`. It must be asked in rising order. */
function placesIn(text: string, flat: string): (at: number) => number {
  let [inFlat, inText] = [0, 0];
  return (at) => {
    for (; ; inText++) {
      if (text[inText] !== flat[inFlat]) continue;
      if (inFlat === at) return inText;
      inFlat++;
    }
  };
}
