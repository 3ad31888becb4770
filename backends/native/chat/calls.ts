import * as z from "zod";
import type { Json } from "../../../src/contracts/store.ts";
import type { ToolCall } from "../../../src/contracts/tool.ts";
import { detail, parseJson } from "../../../src/kit/parse.ts";
import { limitCalls } from "../failure.ts";
import { words } from "../wire.ts";

const Named = z.object({ name: words, arguments: z.unknown().optional() });
export const Fragment = Named.extend({
  index: detail(z.number()),
  id: words,
  function: detail(Named),
  extra_content: detail(z.json()),
});

/** Joins tool calls from their fragments. Servers leave out the index or the id, or give every call the same one. */
export class Calls {
  readonly #calls: (ToolCall & { index?: number; extra?: Json })[] = [];

  add({ index, id, extra_content: extra, ...fragment }: z.output<typeof Fragment>): void {
    const { name, arguments: input } = fragment.function ?? fragment;
    const text = typeof input === "string" ? input : input ? JSON.stringify(input) : "";
    const candidates = this.#calls.filter((open) => index === undefined || index === open.index);
    // A new id starts a call only together with a name, since some servers make one up for every fragment.
    const call =
      candidates.findLast((open) => id && open.id === id) ?? candidates.findLast((open) => !name || !id || !open.id);
    const startsAnother = name && call?.name && text.startsWith("{") && parseJson(call.arguments) !== undefined;
    if (!call || startsAnother || (name && call.name && name !== call.name)) {
      // Each fragment is compared with every call, so a model that is stuck in a loop is stopped here already.
      limitCalls(this.#calls.push({ index, extra, id: id ?? "", name: name ?? "", arguments: text }));
      return;
    }
    call.id ||= id ?? "";
    call.name ||= name ?? "";
    call.extra ??= extra;
    call.arguments += text;
  }

  /** `extra` is where Gemini's compatible endpoint puts a call's signature. */
  finish(): (ToolCall & { extra?: Json })[] {
    return this.#calls.filter(({ name }) => name);
  }
}
