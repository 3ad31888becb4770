import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { elapsed } from "../../../kit/time.ts";
import { withQuery } from "../../../web/client/request.ts";
import { Badge, Loaded, Notice, type Tone } from "../../../web/ui/components.tsx";
import { clock, when } from "../../../web/ui/time.ts";
import { type Outage, PATHS, type Trace, type TracedMessage } from "../types.ts";
import { verdictOf } from "../wording.ts";
import { HOME } from "./address.ts";
import { useLive } from "./live.ts";

function toneOf({ outcome, delivery }: TracedMessage): Tone {
  if (outcome === "failed" || delivery === "dead") return "bad";
  if (outcome === "ignored" || delivery === "dropped") return "warn";
  return outcome === "waiting" || outcome === "working" || delivery === "queued" ? "info" : "good";
}

export function TraceView({ id }: { id: string }): VNode {
  const [typed, setTyped] = useState("");
  const [at, setAt] = useState("");
  const trace = useLive<Trace>(withQuery(PATHS.trace, { conversation: id, at }), id);
  function ask(event: Event): void {
    event.preventDefault();
    setAt(typed.trim());
  }
  return (
    <>
      <form class="talk-filters" onSubmit={ask}>
        <input
          class="control"
          type="search"
          aria-label="Around this time"
          placeholder="A time, such as 14:02"
          maxLength={100}
          value={typed}
          onInput={({ currentTarget: { value } }) => {
            setTyped(value);
            if (value === "") setAt("");
          }}
        />
        <button type="submit" class="button">
          Look there
        </button>
      </form>
      {trace.problem ? (
        <Notice tone="bad">{trace.problem}</Notice>
      ) : (
        <Loaded resource={trace}>{(data) => <Timeline trace={data} />}</Loaded>
      )}
    </>
  );
}

function Timeline({ trace: { conversation, timezone, notes, messages, outages } }: { trace: Trace }): VNode {
  const newestFirst = [...messages, ...outages.map((outage) => ({ ...outage, at: outage.from }))].sort(
    (a, b) => b.at - a.at,
  );
  return (
    <>
      {notes.length > 0 && <p class="notice info">{notes.join(" ")}</p>}
      <ol class="talk-trace">
        {newestFirst.map((each) =>
          "id" in each ? (
            <Message
              key={each.id}
              message={each}
              chat={conversation}
              timezone={timezone}
              open={each === messages.at(-1)}
            />
          ) : (
            <Down key={`${each.from} ${each.state}`} outage={each} timezone={timezone} />
          ),
        )}
      </ol>
      <p class="hint">Newest first, with times in {timezone}.</p>
    </>
  );
}

const Down = ({ outage: { from, to, text }, timezone }: { outage: Outage; timezone: string }): VNode => (
  <li class="talk-outage">
    <span class="detail">{when(from, { timeZone: timezone })}</span>
    <span>
      {to === undefined ? "Until now" : `For ${elapsed(to - from)}`}, <bdi>{text}</bdi>
    </span>
    <Badge tone="warn">outage</Badge>
  </li>
);

interface MessageProps {
  message: TracedMessage;
  chat: string;
  timezone: string;
  open: boolean;
}

function Message({ message, chat, timezone, open }: MessageProps): VNode {
  const { at, conversation, sender = "paw", text, steps, delivery } = message;
  const tone = toneOf(message);
  // Only how it starts out: after that it is the reader's to open and close.
  const [startsOpen] = useState(open || tone !== "good");
  return (
    <li>
      <details open={startsOpen}>
        <summary>
          <span class="detail">{when(at, { timeZone: timezone })}</span>
          <span class="talk-preview">
            <bdi class="row-title">{sender}</bdi>
            {conversation !== chat && ` in ${conversation}`} <bdi>{text || "(its text is not kept)"}</bdi>
          </span>
          <Badge tone={tone}>{verdictOf(message)}</Badge>
        </summary>
        <ol class="talk-steps">
          {steps.map((step, index) => (
            <li key={index} class={step.failed ? "bad" : undefined}>
              <span class="detail">{clock(step.at, { seconds: true, timeZone: timezone })}</span>
              <span class="detail">{step.type}</span>
              <bdi>{step.text}</bdi>
              <span class="detail">{step.ms !== undefined && elapsed(step.ms)}</span>
            </li>
          ))}
          {delivery === "dead" && (
            <li>
              <a href={HOME}>Retry or drop it</a>
            </li>
          )}
        </ol>
      </details>
    </li>
  );
}
