import type { Approval } from "../../contracts/approval.ts";

export { type Approval, DECISIONS, type Decision, type Field } from "../../contracts/approval.ts";

/** What an "always" left behind. It holds for one agent, asker, tool and scope. */
export interface Rule extends Pick<Approval, "code" | "agent" | "caller" | "tool"> {
  scope: string;
  created_at: number;
}

/** The body of `GET /api/v1/approvals`. */
export interface ApprovalList {
  pending: Approval[];
  rules: Rule[];
}
