// The form of the tools' results, for features that call them through an errand and read the answer.
import { oneLine } from "../../kit/text.ts";
import type { Hit } from "./engines.ts";

export const REDIRECTED = "Redirected to ";

export const listHits = (hits: Hit[]): string =>
  hits
    .map(({ title, url, snippet }, at) => `${at + 1}. ${oneLine(title, 200)}\n${url}\n${oneLine(snippet, 500)}`.trim())
    .join("\n\n") || "Nothing was found.";

/** The reverse of `listHits`. */
export const hitsIn = (result: string): Hit[] =>
  result.split("\n\n").flatMap((entry) => {
    const [heading = "", url = "", snippet = ""] = entry.split("\n");
    return URL.canParse(url) ? { title: heading.replace(/^\d+\. /, ""), url, snippet } : [];
  });

/** What a `fetch` that succeeded gave. Only its heading is paw's own, so a page cannot claim to be elsewhere. */
export function pageIn(result: string): { redirectedTo?: string; text: string } {
  const [heading = "", ...body] = result.split("\n\n");
  const [, second = ""] = heading.split("\n");
  // A very long address is cut, and is then no longer the page's.
  const whole = second.startsWith(REDIRECTED) && !second.endsWith("…");
  const text = body
    .join("\n\n")
    .replace(/^\[This is [^\n]*, which is not text\.\]$/, "")
    .replace(/\n\n\[Cut at [^\n]*\]$/, "");
  return { redirectedTo: whole ? second.slice(REDIRECTED.length) : undefined, text };
}
