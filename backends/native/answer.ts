import type { StepEvent } from "../../src/contracts/backend.ts";
import { BackendError } from "../../src/contracts/errors.ts";
import type { ToolCall } from "../../src/contracts/tool.ts";
import { newId } from "../../src/kit/id.ts";
import { limitCalls } from "./failure.ts";
import { TagFilter } from "./tags.ts";

/** Of text, reasoning and arguments together. */
const MAX_LENGTH = 2_000_000;

/** What holds for every wire's answer: only text meant for people, of bounded size, and no call that was cut off. */
export async function* vetted(
  events: AsyncIterable<StepEvent>,
  warn: (text: string) => void,
): AsyncIterable<StepEvent> {
  const tags = new TagFilter();
  const calls: ToolCall[] = [];
  let length = 0;
  let truncated = false;
  for await (const event of events) {
    if ("text" in event) length += event.text.length;
    if (event.type === "call") length += event.call.arguments.length;
    if (length > MAX_LENGTH) throw new BackendError("invalid", `the model wrote more than ${MAX_LENGTH} characters`);
    truncated ||= event.type === "truncated";
    if (event.type === "text") for (const shown of tags.push(event.text)) yield shown;
    else if (event.type === "call") calls.push(event.call);
    else yield event;
  }
  for (const shown of tags.end()) yield shown;
  if (truncated) return;
  limitCalls(calls.length);
  if (tags.sawCall) {
    const malformed = "the model wrote a malformed tool call as text, which was not run";
    warn(malformed);
    if (tags.isEmpty && calls.length === 0) throw new BackendError("invalid", malformed);
  }
  for (const [at, { id, name, arguments: input }] of calls.entries()) {
    const isUnique = id !== "" && calls.findIndex((other) => other.id === id) === at;
    yield { type: "call", call: { id: isUnique ? id : `call_${newId()}`, name, arguments: input.trim() || "{}" } };
  }
}
