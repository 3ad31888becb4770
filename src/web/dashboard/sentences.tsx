import type { ComponentChildren, VNode } from "preact";
import type { TimedEvent } from "../../contracts/events.ts";
import { oneLine } from "../../kit/text.ts";
import { duration, elapsed } from "../../kit/time.ts";
import { CHANNEL_TONES } from "../ui/channel-state.tsx";
import type { Tone } from "../ui/components.tsx";

export interface Sentence {
  tone: Tone;
  text: ComponentChildren;
  /** What was said, or why. */
  detail: string;
}

/** An event in words, or `undefined` for one that is not meant for people. */
export function describe(event: TimedEvent): Sentence | undefined {
  switch (event.type) {
    case "received":
      return say("info", [name(event.sender), " wrote"], event.text);
    case "thinking":
      return say("quiet", ["Agent ", name(event.agent), " is thinking"], event.model && `with ${event.model}`);
    case "fallback":
      return say("warn", ["Fell back from ", name(event.from), " to ", name(event.to)], event.reason);
    case "tool_start":
      return say("quiet", ["Running ", name(event.tool)], event.input);
    case "tool_result":
      return say(
        event.failed ? "warn" : "quiet",
        [name(event.tool), event.failed ? " failed" : " returned"],
        event.text,
      );
    case "waiting":
      return say("warn", [name(event.tool), ` is waiting, for up to ${duration(event.until - event.at)}`]);
    case "approval":
      if (event.state === "requested") return say("warn", [name(event.tool), " needs an approval"]);
      return say("info", [name(event.tool), ` was ${event.state}`]);
    case "flagged":
      return say("warn", ["Text from ", name(event.source), " reads like an attack"], event.reason);
    case "turn_complete":
      if (event.outcome === "answered") return say("good", `Answered in ${elapsed(event.ms)}`);
      if (event.outcome === "ignored") return say("quiet", "Ignored a message", event.reason);
      return say("bad", "Could not answer", event.reason);
    case "delivery":
      if (event.state === "sent") return say("good", "Delivered", event.text.replace(/\*\*|`/g, ""));
      if (event.state === "retrying") return say("warn", "Delivery will be tried again", event.text);
      return say("bad", "Gave up on a delivery", event.text);
    case "channel_state": {
      const verb = event.state === "failed" ? "has" : "is";
      return say(CHANNEL_TONES[event.state], [name(event.channel), ` ${verb} ${event.state}`], event.detail);
    }
    case "error":
      return say("bad", "Something went wrong", event.message);
    case "changed":
      return undefined;
  }
}

const say = (tone: Tone, text: ComponentChildren, detail = ""): Sentence => ({
  tone,
  text,
  detail: oneLine(detail, 240),
});

const name = (text: string): VNode => <bdi class="name">{oneLine(text, 60)}</bdi>;
