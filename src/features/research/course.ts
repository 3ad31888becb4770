// What a run does next, from its inquiry alone. No model chooses an address or decides when to stop.
import type { Step } from "./steps.ts";
import type { Inquiry, Page } from "./types.ts";

/** A page that cannot be read is replaced by the next result, up to this many tries for each page wanted. */
const TRIES_PER_PAGE = 2;
/** A deep run keeps the rest for what the first round leaves open. */
const FIRST_ROUND_SHARE = 2 / 3;

const hasNextRound = ({ depth, round }: Inquiry): boolean => depth === "deep" && round === 1;

const allowance = (inquiry: Inquiry, bound: "questions" | "pages"): number =>
  Math.ceil(inquiry.bounds[bound] * (hasNextRound(inquiry) ? FIRST_ROUND_SHARE : 1));

const counts = ({ problem }: Page): boolean => problem === undefined;

function wantsPages(inquiry: Inquiry, most: number): boolean {
  const { pages } = inquiry;
  return pages.filter(counts).length < most && pages.length < most * TRIES_PER_PAGE;
}

/** How many questions the plan, or else this round's check, may add. */
export function roomForQuestions(inquiry: Inquiry): number {
  const { stage, bounds, questions } = inquiry;
  if (stage === "planning") return allowance(inquiry, "questions");
  return hasNextRound(inquiry) && wantsPages(inquiry, bounds.pages) ? bounds.questions - questions.length : 0;
}

/** The steps that are unfinished, begun or not. It moves the inquiry on to its next pages and its next stage. */
export function dueSteps(inquiry: Inquiry): Step[] {
  if (inquiry.stage === "planning") return [{ kind: "plan", at: 0 }];
  if (inquiry.stage === "reading") {
    const steps = readingSteps(inquiry);
    if (steps.length > 0) return steps;
    inquiry.stage = "checking";
  }
  if (inquiry.findings.length === 0) return [];
  return [{ kind: inquiry.stage === "checking" ? "check" : "write", at: inquiry.round }];
}

function readingSteps(inquiry: Inquiry): Step[] {
  const searches = inquiry.questions.flatMap(({ hits }, at): Step[] => (hits ? [] : [{ kind: "search", at }]));
  if (searches.length > 0) return searches;
  choosePages(inquiry);
  return inquiry.pages.flatMap(({ number, text, problem }, at): Step[] => {
    if (text !== undefined) return [{ kind: "read", at }];
    return number === undefined && problem === undefined ? [{ kind: "fetch", at }] : [];
  });
}

/** Each page goes to the question that has the fewest so far. */
function choosePages(inquiry: Inquiry): void {
  const { questions, pages } = inquiry;
  const served = (at: number): number => pages.filter((page) => page.question === at && counts(page)).length;
  while (wantsPages(inquiry, allowance(inquiry, "pages"))) {
    const open = [...questions.keys()].filter((at) => questions[at]?.hits?.length);
    const [question = -1] = open.sort((a, b) => served(a) - served(b));
    const hit = questions[question]?.hits?.shift();
    if (!hit) return;
    if (!pages.some(({ url, arrived }) => hit.url === url || hit.url === arrived)) pages.push({ ...hit, question });
  }
}
