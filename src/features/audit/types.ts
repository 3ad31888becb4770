export const KINDS = [
  "tool",
  "model",
  "approval",
  "secret",
  "access",
  "skill",
  "config",
  "privacy",
  "conversation",
  "delivery",
  "mail",
  "document",
  "canvas",
  "injection",
  "guardian",
  "trade",
] as const;
export type Kind = (typeof KINDS)[number];

/** Something that happened. No field may hold a secret: pass outside text through `Host.redact` first. */
export interface Entry {
  kind: Kind;
  /** One word in the past tense, such as "denied". */
  action: string;
  /** What it happened to: a tool, a model, a secret's name, a user. */
  subject: string;
  /** Who did it: `CHANNEL:USER`, "cli", or "paw" itself. */
  actor: string;
  agent?: string;
  conversation?: string;
  turn?: string;
  detail?: string;
}

/** An entry as it is served. What it left out is empty. */
export interface Recorded extends Required<Entry> {
  id: string;
  at: number;
}

/** The body of `GET /api/v1/audit`, newest first. `next` is the `before` of the following page. */
export interface AuditPage {
  entries: Recorded[];
  next: string | null;
}

export const RETENTION_DAYS = 90;
