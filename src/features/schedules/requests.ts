// What may be asked for. A misspelt key is refused, since leaving out a zone would be a guess at the time.
import * as z from "zod";
import { table } from "../../contracts/settings.ts";
import { MAX_FIELD_LENGTH, MAX_PROMPT_LENGTH } from "./settings.ts";

const field = z.string().trim().max(MAX_FIELD_LENGTH).optional();
const shared = {
  prompt: z.string().trim().max(MAX_PROMPT_LENGTH).optional(),
  at: field,
  in: field,
  cron: field,
  every: field,
  timezone: field,
  skip_missed: z.boolean().optional(),
};

/** From the `schedule` tool. */
export const toolRequest = table(shared);
export type ToolRequest = z.output<typeof toolRequest>;

/** From the command line and the dashboard. */
export const ownerRequest = table({
  ...shared,
  tool: field,
  input: z.record(z.string(), z.json(), "must be a JSON object").optional(),
  to: field,
  agent: field,
  webhook: z.boolean().optional(),
});
export type OwnerRequest = z.output<typeof ownerRequest>;
