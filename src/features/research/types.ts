// What the daemon and the page share.
export const FEATURE = "research";
export const DEADLINE_JOB = "research.deadline";
export const RESEARCH_PATH = "/api/v1/research";
export const MAX_QUESTION_LENGTH = 2000;
export const MAX_QUERY_LENGTH = 400;

export const DEPTHS = ["quick", "deep"] as const;
export type Depth = (typeof DEPTHS)[number];

export type State = "running" | "done" | "failed" | "stopped";
export type Stage = "planning" | "reading" | "checking" | "writing";

/** Fixed when a run starts. */
export interface Bounds {
  questions: number;
  pages: number;
  model_calls: number;
  concurrency: number;
  minutes: number;
}

export interface Link {
  url: string;
  title: string;
}

export interface Question {
  text: string;
  query: string;
  /** The results that were not tried yet. Absent until it has been searched for. */
  hits?: Link[];
  problem?: string;
}

export interface Page extends Link {
  /** The index of the question that led to it. */
  question: number;
  /** Where its redirects ended. */
  arrived?: string;
  /** What cites it. Only a page whose text was fetched in this run has one. */
  number?: number;
  /** Kept only until its findings are taken. */
  text?: string;
  problem?: string;
}

export type Source = Page & { number: number };

export interface Finding {
  claim: string;
  /** It stands in the page, word for word. */
  quote: string;
  source: number;
  /** The sources on other sites that say the same. */
  agreeing: number[];
  /** Those that say otherwise. */
  opposing: number[];
}

/** All that a run has learnt so far. */
export interface Inquiry {
  question: string;
  depth: Depth;
  bounds: Bounds;
  stage: Stage;
  round: number;
  questions: Question[];
  pages: Page[];
  findings: Finding[];
  /** How many claims were dropped because their quotes were not in the page. */
  unquoted: number;
  /** What went wrong on the way, each as a sentence. */
  troubles: string[];
}

export const sourcesOf = ({ pages }: Pick<Inquiry, "pages">): Source[] =>
  pages.filter((page): page is Source => page.number !== undefined).sort((a, b) => a.number - b.number);

export const addressOf = ({ url, arrived }: Page): string => arrived ?? url;

export const standingOf = ({ agreeing, opposing }: Finding): "disputed" | "corroborated" | "single source" =>
  opposing.length > 0 ? "disputed" : agreeing.length > 0 ? "corroborated" : "single source";

export interface RunSummary {
  id: string;
  question: string;
  depth: Depth;
  state: State;
  stage: Stage;
  /** The conversation that asked, or null for the dashboard. */
  chat: string | null;
  sources: number;
  model_calls: number;
  started_at: number;
  finished_at: number | null;
}

export interface Run extends RunSummary, Pick<Inquiry, "bounds" | "findings"> {
  questions: Omit<Question, "hits">[];
  pages: Omit<Page, "text">[];
  report: string | null;
}

export interface Match extends Link {
  run: string;
  question: string;
  claim: string;
  standing: ReturnType<typeof standingOf>;
}

export interface Overview {
  /** Absent while research is off. */
  bounds?: Record<Depth, Bounds>;
  advice?: string;
  runs: RunSummary[];
}
