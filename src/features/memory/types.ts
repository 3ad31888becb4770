export const CATEGORIES = ["fact", "preference", "decision", "event"] as const;
export type Category = (typeof CATEGORIES)[number];

/** How a memory came to be: by `/remember`, a tool, the background pass, the owner's hand or a file. */
export const SOURCES = ["command", "tool", "capture", "owner", "import"] as const;
export type Source = (typeof SOURCES)[number];

export const MAX_CONTENT_LENGTH = 2000;
export const IMPORTANCES = [1, 2, 3, 4, 5];
export const DEFAULT_IMPORTANCE = 3;

/** Whose memories, with which agent. `holder` is a person's `CHANNEL:USER` or a group's `CHANNEL:CHAT`. */
export interface Scope {
  kind: "person" | "group";
  holder: string;
  agent: string;
}

export interface Memory extends Scope {
  id: number;
  content: string;
  category: Category;
  importance: number;
  source: Source;
  /** The `CHANNEL:USER` in whose turn it was stored, or "". */
  author: string;
  /** A model worded it after reading untrusted content. */
  untrusted: boolean;
  created_at: number;
  updated_at: number;
}

/** The body of `GET /api/v1/memory/holders`. */
export interface HolderList {
  holders: (Scope & { memories: number; linked: string[] })[];
  agents: string[];
}

/** The body of `GET /api/v1/memory`. `next` is the `before` of the following page. */
export interface MemoryPage {
  memories: Memory[];
  next: number | null;
}
