// The report. Its only links are those of its list of sources, which is written here from the record of fetches.
import type { MarkedToken, Token } from "marked";
import { lex } from "../../kit/markdown/lexer.ts";
import { clip, codeSpan, escapeMarkdown, oneLine, plural } from "../../kit/text.ts";
import { Citations, UNVERIFIED, withoutAddresses } from "./citations.ts";
import { marks } from "./orders.ts";
import { addressOf, type Finding, type Inquiry, type Source, sourcesOf, standingOf } from "./types.ts";

const MAX_DRAFT_LENGTH = 16_000;
const MAX_TITLE_LENGTH = 200;
const MAX_NAMED = 8;
const MAX_BARE_FINDINGS = 30;

const plain = (text: string): string => escapeMarkdown(withoutAddresses(text));
const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");
const section = (title: string, body: string): string[] => (body ? [`## ${title}`, body] : []);

/** Without a `draft` the findings stand for it. */
export function composeReport(inquiry: Inquiry, draft = "", advice?: string): string {
  const { question, findings } = inquiry;
  const sources = sourcesOf(inquiry);
  const citations = new Citations(sources);
  let summary = citations.enforce(clip(draft, MAX_DRAFT_LENGTH));
  // A fence that is left open would swallow the sections below.
  if ((summary.match(/^ {0,3}```/gm)?.length ?? 0) % 2 === 1) summary += "\n```";
  const notes = removals(citations.removed);
  if (holdsLink(lex(summary))) {
    summary = "";
    notes.push("The summary was left out, since its links could not be checked.");
  }
  if (summary && !/\[\d+\]/.test(summary)) notes.push("The summary cites none of the pages that were read.");
  const bare = bullets(findings.slice(0, MAX_BARE_FINDINGS).map(stated));
  const nothing = sources.length > 0 ? "The pages that were read gave no findings." : "No page could be read.";
  return [
    `# ${plain(oneLine(question, MAX_TITLE_LENGTH))}`,
    summary || bare || `${nothing} ${advice ?? ""}`.trim(),
    ...section("Removed or not confirmed", bullets([...notes, ...doubts(inquiry)])),
    ...section("Sources", sources.map(listed).join("\n")),
  ].join("\n\n");
}

/** The last word is the parser's that will show the text. A mail address is no citation. */
function holdsLink(tokens: Token[] | undefined): boolean {
  return (
    tokens === undefined ||
    (tokens as MarkedToken[]).some((token) => {
      if (token.type === "link" || token.type === "image" || token.type === "def")
        return token.href !== `mailto:${token.raw}`;
      if (token.type === "list") return holdsLink(token.items);
      if (token.type === "table") return [token.header, ...token.rows].flat().some((cell) => holdsLink(cell.tokens));
      return "tokens" in token && holdsLink(token.tokens ?? []);
    })
  );
}

/** They are named in a form that no chat app turns into a link. */
function removals(removed: Set<string>): string[] {
  if (removed.size === 0) return [];
  const defused = (cited: string): string => cited.replace(/[a-z]*:\/\//gi, "").replace(/\.(?=\S)/g, "[.]");
  const named = [...removed].slice(0, MAX_NAMED).map((cited) => codeSpan(oneLine(defused(cited), 80) || "?"));
  return [
    `Removed ${plural(removed.size, "citation")} of what this run did not fetch, and left ${UNVERIFIED} in the text: ${named.join(", ")}${removed.size > MAX_NAMED ? ", …" : "."}`,
  ];
}

const stated = ({ claim, source, agreeing }: Finding): string => `${plain(claim)} ${marks([source, ...agreeing])}`;

function doubts({ findings, questions, pages, unquoted, troubles }: Inquiry): string[] {
  const having = (standing: ReturnType<typeof standingOf>): Finding[] =>
    findings.filter((finding) => standingOf(finding) === standing);
  const single = having("single source").length;
  const answered = new Set(
    pages.filter(({ number }) => findings.some(({ source }) => source === number)).map(({ question }) => question),
  );
  const problems = pages.flatMap(({ problem }) => problem?.replace(/\.$/, "") ?? []);
  return [
    ...having("disputed")
      .slice(0, MAX_NAMED)
      .map((finding) => `Disputed by ${marks(finding.opposing)}: ${stated(finding)}`),
    single > 0 && `Findings that no second site confirms: ${single} of ${findings.length}.`,
    unquoted > 0 && `Dropped ${plural(unquoted, "claim")} whose quote was not in the page.`,
    ...questions.map(({ text }, at) => !answered.has(at) && `No page of its own answered: ${plain(text)}`),
    problems.length > 0 &&
      `Left out ${plural(problems.length, "page")}: ${plain([...new Set(problems)].slice(0, MAX_NAMED).join("; "))}.`,
    ...[...new Set(troubles)].slice(0, MAX_NAMED).map(plain),
  ].filter((line) => line !== false);
}

function listed(source: Source): string {
  const address = addressOf(source);
  const title = plain(source.title) || escapeMarkdown(new URL(address).host);
  return `${source.number}. [${title}](${address.replaceAll("(", "%28").replaceAll(")", "%29")})`;
}
