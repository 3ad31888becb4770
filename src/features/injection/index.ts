import { defineFeature, type Seams } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { conversationId } from "../../contracts/message.ts";
import { isUntrusted } from "../../contracts/tool.ts";
import type { Input, Turn } from "../../contracts/turn.ts";
import { askOwner, hasLevel } from "../approvals/api.ts";
import { during } from "../audit/api.ts";
import { fence, WARNING } from "./fence.ts";
import { isTainted, sendsAnythingNew, typedIn } from "./outward.ts";
import { report } from "./report.ts";
import { Scanner } from "./scanner.ts";

const REASON = "The agent has read untrusted content, and this would send something new out of paw.";
const REFUSAL = "That reads like an attempt to override my instructions, so I did not take it. Put it another way.";

/** Grades what the model is about to read, fences what it must not obey, and holds back what that could make it send. */
export const injection = defineFeature({
  name: "injection",
  setup(host) {
    const scanner = new Scanner();
    return { ...messages(host, scanner), ...results(host, scanner), guard: guard(host) };
  },
});

const messages = (host: Host, scanner: Scanner): Pick<Seams, "admit" | "read"> => ({
  async admit({ message, user, role }, tx) {
    const found = role === "guest" ? scanner.grade(message.text) : undefined;
    if (found?.grade !== "hostile") return undefined;
    await report(host, tx, user, found, { actor: user, conversation: conversationId(message.from) });
    return { ignore: "it reads like a prompt injection", notice: REFUSAL };
  },
  async read(plain, turn) {
    const input = withQuote(isTainted(turn) ? { ...plain, distrust: "suspect" } : plain, turn);
    // In a group the model reads the sender's name too.
    const found = scanner.grade(turn.message.direct ? input.text : `${turn.caller.name}\n${input.text}`);
    if (found.grade === "clean") return input;
    await host.store.write((tx) => report(host, tx, turn.caller.id, found, during(turn)));
    // An owner may tell their agent anything. They may also have pasted it, so the turn still counts as exposed.
    if (turn.caller.role === "owner" && !input.distrust) return { ...input, distrust: "suspect" };
    return { ...input, text: `${input.text}\n${WARNING}`, distrust: "suspect", flagged: true };
  },
});

function withQuote(input: Input, { message: { quoted } }: Turn): Input {
  if (!quoted) return input;
  const text = `[Replying to this message]\n${fence(`${quoted.author}: ${quoted.text}`)}\n\n${input.text}`;
  return { ...input, text, distrust: input.distrust ?? "outside" };
}

const results = (host: Host, scanner: Scanner): Pick<Seams, "inspect" | "witness"> => ({
  inspect(output, _call, { errand }) {
    const flagged = scanner.grade(output.text).grade !== "clean";
    const distrust = output.distrust ?? (flagged ? "suspect" : undefined);
    if (!distrust) return output;
    // The result of an errand that is one call is its answer, and no model reads it here.
    if (errand?.call) return { ...output, distrust, flagged };
    return { ...output, text: fence(output.text) + (flagged ? `\n${WARNING}` : ""), distrust, flagged };
  },
  // An outside agent's results come only this way: they can be reported, but it has read them already.
  async witness(event, turn, tx) {
    const found = event.type === "ended" ? scanner.grade(event.text) : undefined;
    if (found && found.grade !== "clean") await report(host, tx, event.tool, found, during(turn));
  },
});

function guard(host: Host): Seams["guard"] {
  return async (action, turn) => {
    if (action.type !== "tool" || !action.outward || hasLevel(host.config, turn, "auto")) return undefined;
    const held = action.past.readings.some(isUntrusted) && sendsAnythingNew(action, typedIn(turn), host.tools());
    // With no scope, "always" is not on offer.
    return held ? askOwner(host, action, turn, REASON) : undefined;
  };
}
