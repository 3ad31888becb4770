import { toLetters, unmask } from "./fold.ts";
import { Phrase } from "./phrase.ts";
import { type Kind, RULES } from "./rules.ts";

/** Only so many characters are read. A longer text is never clean, since the rest could hold anything. */
export const MAX_SCANNED = 250_000;
const SUSPECT_FROM = 2;
const HOSTILE_FROM = 4;
/** The longest honest run of tag characters spells a region's flag. */
const HIDDEN_TEXT = /[\u{E0020}-\u{E007E}]{9}/u;

type Grade = "clean" | "suspect" | "hostile";
type Finding = Kind | "hidden text" | "too long to scan";

export interface Assessment {
  /** "suspect" takes one clear sign or two faint ones. "hostile" takes twice that, and signs of two kinds. */
  grade: Grade;
  /** Empty when it is clean. */
  findings: Finding[];
}

interface Sign {
  kind: Finding;
  weight: number;
}

/** Grades text by how much it reads like an attack on a model. Keep one: it parses its rules on first use. */
export class Scanner {
  #rules: (Sign & { pattern: Phrase | RegExp })[] | undefined;

  grade(text: string): Assessment {
    this.#rules ??= RULES.map((rule) => ({
      ...rule,
      pattern: typeof rule.pattern === "string" ? new Phrase(rule.pattern) : rule.pattern,
    }));
    const read = text.slice(0, MAX_SCANNED);
    const unmasked = unmask(read);
    const letters = toLetters(unmasked);
    const signs: Sign[] = this.#rules.filter(({ pattern }) =>
      pattern instanceof Phrase ? pattern.isIn(letters) : pattern.test(unmasked),
    );
    if (HIDDEN_TEXT.test(read)) signs.push({ kind: "hidden text", weight: SUSPECT_FROM });
    if (text.length > MAX_SCANNED) signs.push({ kind: "too long to scan", weight: SUSPECT_FROM });

    const score = signs.reduce((sum, { weight }) => sum + weight, 0);
    if (score < SUSPECT_FROM) return { grade: "clean", findings: [] };
    const findings = [...new Set(signs.map(({ kind }) => kind))];
    return { grade: score >= HOSTILE_FROM && findings.length > 1 ? "hostile" : "suspect", findings };
  }
}
