// What a run does, and in which order. The seed fixes all of that. The timing is the machine's.
import fc from "fast-check";
import { range } from "../support/util.ts";

export const CHANNELS = ["telegram", "slack", "discord", "mattermost", "webhook"];
export const STEP_MS = 80;
const STEPS_PER_FAULT = 6;
/** A trace shows at most 200 messages of a chat. */
const STEPS_PER_CHAT = 60;

const TALK = ["plain", "plain", "plain", "streamed", "long", "leak", "refused"];
const TOOLS = ["exec", "post", "denied", "read", "schedule", "stranger"];

const OF_PAW = ["kill", "kill in a tool", "kill in a send", "SIGTERM", "reload", "store outage", "kill in an outage"];
const OF_MODEL = ["model 429", "model 5xx", "model cut stream", "model stall"];
const OF_PLATFORM = [
  "platform 429",
  "platform 5xx",
  "lost answer",
  "lost answer twice",
  "stalled call",
  "stalled link",
];
export const FAULTS = [...OF_PAW, ...OF_MODEL, ...OF_PLATFORM];

export function planOf(seed, seconds) {
  const length = Math.ceil((seconds * 1000) / STEP_MS);
  const dice = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 10 * length + 100 });
  const roll = (sides) => dice.pop() % sides;
  /** Deals every card once before any comes again, so that a short run has them all. */
  const deck = (cards) => {
    const left = [];
    return () => {
      if (left.length === 0) left.push(...cards);
      return left.splice(roll(left.length), 1)[0];
    };
  };
  const [kind, fault, channel] = [deck([...TALK, ...TOOLS]), deck(FAULTS), deck(CHANNELS)];
  const chatsEach = Math.max(2, Math.ceil(length / CHANNELS.length / STEPS_PER_CHAT));
  const steps = range(length).map((at) => {
    if (at % STEPS_PER_FAULT === STEPS_PER_FAULT - 1) return { fault: fault(), channel: channel(), size: roll(100) };
    const said = kind();
    // A webhook's sender is never an owner, and so has none of these tools.
    const among = TOOLS.includes(said) ? CHANNELS.length - 1 : CHANNELS.length;
    return { kind: said, channel: CHANNELS[roll(among)], chat: roll(chatsEach) };
  });
  return { steps, chatsEach };
}
