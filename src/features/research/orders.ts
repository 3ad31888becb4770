// Each step as an errand. A model gets no tools and nothing of its agent's: the web is reached by the calls made here.
import type { Order } from "../../contracts/errand.ts";
import { fence } from "../injection/api.ts";
import { roomForQuestions } from "./course.ts";
import type { Attempt } from "./steps.ts";
import { type Finding, type Inquiry, sourcesOf, standingOf } from "./types.ts";

export const FINDINGS_PER_PAGE = 5;

const QUESTIONS = '"questions": [{"question": "…", "query": "a few keywords for a search engine"}]';
const AGAIN = "Your last answer was not in the form asked for. Give the JSON object and nothing else.";

const PLAN = `You plan web research. Split the question into sub-questions that do not overlap, as few as will cover it.
Answer with JSON alone: {${QUESTIONS}}`;

const READ = `You read one web page for a researcher. Take up to ${FINDINGS_PER_PAGE} findings that bear on the question, or none.
A claim is one sentence that stands by itself. Its quote is the passage that supports it, copied word for word.
Answer with JSON alone: {"findings": [{"claim": "…", "quote": "…"}]}`;

const CHECK = `You cross-check numbered findings. Group those that state the same fact, and those that contradict each other.
If further sub-questions are allowed, ask what is still open, disputed, or rests on one source.
Answer with JSON alone: {"agree": [[1, 4]], "conflict": [[2, 7]], ${QUESTIONS}}`;

const WRITE = `You write a research report in Markdown, in the language of the question, from the findings alone.
Give the answer first. After each statement cite its sources by number, as in [2]. Say where sources disagree, and what is not known.
Write no title, links, addresses, footnotes or list of sources: they are added for you.`;

/** `tainted`: its text holds what a page, or a model that had read one, wrote. */
export type Work = Pick<Order, "text" | "call" | "system"> & { tainted: boolean };

export function workOf(inquiry: Inquiry, { kind, at, again }: Attempt): Work {
  const { question, questions, pages, findings, depth } = inquiry;
  const ask = (system: string, ...sections: string[]): Work => ({
    system,
    text: [`Today is ${new Date().toISOString().slice(0, 10)}.\nQuestion: ${question}`, ...sections, again ? AGAIN : ""]
      .join("\n\n")
      .trim(),
    tainted: kind !== "plan",
  });
  const asked = `Sub-questions so far:\n${questions.map(({ text }) => `- ${text}`).join("\n")}`;
  const page = pages[at];
  switch (kind) {
    case "plan":
      return ask(PLAN, `Sub-questions allowed: ${roomForQuestions(inquiry)}`);
    case "search": {
      const query = questions[at]?.query;
      return {
        text: `Search for: ${query}`,
        call: { name: "web_search", input: { query } },
        tainted: inquiry.round > 1,
      };
    }
    case "fetch":
      // The address is the search engine's, so it can carry out nothing of a model's.
      return { text: `Read ${page?.url}`, call: { name: "fetch", input: { url: page?.url } }, tainted: false };
    case "read":
      return ask(
        READ,
        `Sub-question: ${questions[page?.question ?? 0]?.text}`,
        fence(`${page?.title}\n\n${page?.text}`),
      );
    case "check": {
      const numbered = findings.map(({ claim }, index) => `${index + 1}. ${claim}`).join("\n");
      return ask(
        CHECK,
        fence(`${asked}\n\nFindings:\n${numbered}`),
        `Sub-questions allowed: ${roomForQuestions(inquiry)}`,
      );
    }
    case "write": {
      const bySource = sourcesOf(inquiry).map(({ number, title }) =>
        [`[${number}] ${title}`, ...findings.filter(({ source }) => source === number).map(judged)].join("\n"),
      );
      const length = `Write at most ${depth === "deep" ? 1200 : 300} words.`;
      return ask(WRITE, fence([asked, ...bySource].join("\n\n")), length);
    }
  }
}

function judged(finding: Finding): string {
  const others = finding.opposing.length > 0 ? finding.opposing : finding.agreeing;
  return `- ${finding.claim} (${standingOf(finding)}${others.length > 0 ? ` by ${marks(others)}` : ""})`;
}

export const marks = (sources: number[]): string => sources.map((number) => `[${number}]`).join(" ");
