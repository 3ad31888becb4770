/** One argument of a call, as it is shown: with nothing in it that is invisible. */
export interface Field {
  name: string;
  value: string;
}

/** A call that waits for an owner. */
export interface Approval {
  code: string;
  conversation: string;
  turn: string;
  agent: string;
  /** `CHANNEL:USER`. */
  caller: string;
  tool: string;
  fields: Field[];
  reason: string;
  /** What "always" would allow. Null when it is not on offer. */
  scope: string | null;
  expires_at: number;
}

export const DECISIONS = ["approve", "always", "deny"] as const;
export type Decision = (typeof DECISIONS)[number];
