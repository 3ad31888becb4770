import type { Tool, ToolContext } from "../../contracts/tool.ts";

/** The most messages and files that one turn may send ahead of its answer. */
export const MAX_SENDS = 10;
const SENDING: Tool["name"][] = ["send_message", "send_file", "document_export"];

/** Throws once the turn has used up its sends. */
export function checkSends({ past }: ToolContext): void {
  const sent = past.calls.filter(({ name, failed, sends }) => (sends ?? SENDING.includes(name)) && !failed);
  if (sent.length >= MAX_SENDS)
    throw new Error(`One turn may send ${MAX_SENDS} messages and files. Put the rest in your answer.`);
}
