export const FEATURE = "documents";
export const DOCUMENTS_PATH = "/api/v1/documents";

export const MAX_TITLE_LENGTH = 200;
export const MAX_CONTENT_LENGTH = 100_000;
export const MAX_QUERY_LENGTH = 200;

export const FORMATS = ["md", "html"] as const;
export type Format = (typeof FORMATS)[number];

export interface Text {
  title: string;
  content: string;
}

/** One version of a document, without its content. */
export interface Summary {
  id: string;
  version: number;
  title: string;
  /** Null when the owner wrote it. */
  agent: string | null;
  at: number;
  /** Some of its text came from a turn that had read untrusted content. */
  untrusted: boolean;
}

export type Version = Summary & Text;

/** The body of `GET /api/v1/documents/ID`. `history` has the newest first. */
export type Detail = Version & { history: Summary[] };
