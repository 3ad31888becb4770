/** Brackets belong to a link only in pairs, so one in Markdown or in a sentence's brackets ends where it should. */
const LINK = /https?:\/\/(?:[^\s<>"`()[\]]|\([^\s()]{0,200}\)|\[[^\s[\]]{0,200}\]){1,4000}/gi;
const BARE = /^[("<]?((?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?:\/[^\s<>"()]*)?)[)">.,;:!?]{0,3}$/i;
const CLOSING_MARKS = /[.,;:!?'*_]{1,4}$/;

/** What a request for it would send, in one spelling. `undefined` for what is no address. */
export function sentFor(address: unknown): string | undefined {
  return typeof address === "string" && URL.canParse(address) ? new URL(address).href.split("#")[0] : undefined;
}

export const linksIn = (text: string): string[] => text.match(LINK) ?? [];

/** Whole links only: where a longer one was cut would itself be a message. */
export const holdsLink = (text: string, link: string): boolean => linksIn(text).some((found) => isLink(found, link));

/** People leave out the scheme. */
export const namesLink = (text: string, link: string): boolean =>
  holdsLink(text, link) ||
  text.split(/\s+/).some((word) => {
    const bare = word.match(BARE)?.[1];
    return bare !== undefined && (isLink(`https://${bare}`, link) || isLink(`http://${bare}`, link));
  });

const isLink = (found: string, link: string): boolean =>
  sentFor(found) === link || sentFor(found.replace(CLOSING_MARKS, "")) === link;
