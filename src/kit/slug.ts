/** So that one in any script, with an ending, is still a valid file name. */
const MAX_LETTERS = 48;

/** A title's letters and digits in lower case, joined by hyphens. Empty when it has none. */
export const slugOf = (title: string): string =>
  [
    ...(
      title
        .normalize("NFC")
        .toLowerCase()
        .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
    ).join("-"),
  ]
    .slice(0, MAX_LETTERS)
    .join("")
    .replace(/-$/, "");
