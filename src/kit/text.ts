/** At most `max` UTF-16 units, ending in an ellipsis when something was cut. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, max - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** One line, without the control characters that could forge another or drive a terminal. */
export const oneLine = (text: string, max: number): string =>
  clip(text.replace(/[\s\p{Cc}\u202A-\u202E\u2066-\u2069]+/gu, " ").trim(), max);

/** Text that both databases and every encoder accept: no NUL, no lone surrogate. */
export const storable = (text: string): string => text.replaceAll("\0", "").toWellFormed();

/** Makes text show as itself inside Markdown. */
export const escapeMarkdown = (text: string): string => text.replace(/[\\`*_~[\]<>|#&]/g, "\\$&");

/** One word of a command that a person is to paste into a shell. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** A clause of an error message, made to stand by itself. */
export const sentence = (clause: string): string =>
  clause
    .replace(/^(?!paw\b)[a-z]+(?= )/, (word) => word.charAt(0).toUpperCase() + word.slice(1))
    .replace(/(?<![.?!])$/, ".");

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Rows as aligned columns, for a terminal. */
export function columns(rows: string[][]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = (rows[0] ?? []).map((_, column) => width(column));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

const fenceFor = (text: string, least: number): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));

/** One line as Markdown code, whatever backticks it holds. */
export function codeSpan(text: string): string {
  const edge = text.includes("`") ? " " : "";
  return `${fenceFor(text, 1)}${edge}${text}${edge}${fenceFor(text, 1)}`;
}

export const codeBlock = (text: string): string => `${fenceFor(text, 3)}\n${text}\n${fenceFor(text, 3)}`;

/** Whether `text` is `pattern`, in which `*` stands for anything. It takes no more than linear time for each star. */
export function matchesGlob(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

/** Cuts out the middle, since both the start and the end of a long text tend to matter. */
export function shorten(text: string, max: number): string {
  if (text.length <= max) return text;
  const half = Math.max(1, Math.floor(max / 2));
  const marker = `\n[… ${text.length - 2 * half} characters truncated …]\n`;
  return (text.slice(0, half) + marker + text.slice(-half)).toWellFormed();
}
