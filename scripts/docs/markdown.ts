import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const DOCS = join(import.meta.dirname, "../../docs");

export const NOTICE = "<!-- Written from the schemas by `npm run docs`. Do not edit. -->";

/** The features whose page is not `docs/NAME.md`. */
const PAGES: Record<string, string> = {
  approvals: "tools",
  delegation: "sub-agents",
  exec: "sandbox",
  flood: "access",
  outages: "monitoring",
  policy: "tools",
  tailscale: "remote",
  talk: "tools",
  usage: "spending",
};

export const pageOf = (feature: string): string => `${PAGES[feature] ?? feature}.md`;

/** Empty when there is no such page, which the check of links then reports. */
export const readPage = (page: string): string =>
  existsSync(join(DOCS, page)) ? readFileSync(join(DOCS, page), "utf8") : "";

/** From a page in `docs/reference/`, under the page's own title. */
export const linkTo = (page: string): string => `[${readPage(page).match(/^# (.+)/)?.[1] ?? page}](../${page})`;

export const code = (text: unknown): string => `\`${text}\``;

/** Unpadded, so that a changed row changes one line. */
export const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`)
    .join("\n");
