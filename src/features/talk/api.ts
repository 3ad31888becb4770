import type { ToolContext } from "../../contracts/tool.ts";

/** The most messages and files that one turn may send ahead of its answer. */
export const MAX_SENDS = 10;

/** Throws once the turn has used up its sends, which are the results that say `sends`. */
export function checkSends({ past }: ToolContext): void {
  const sent = past.calls.filter(({ failed, sends }) => sends && !failed);
  if (sent.length >= MAX_SENDS)
    throw new Error(`One turn may send ${MAX_SENDS} messages and files. Put the rest in your answer.`);
}
