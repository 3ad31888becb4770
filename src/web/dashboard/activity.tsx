import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Card, Empty } from "../ui/components.tsx";
import { useDaemon } from "../ui/daemon.ts";
import type { NumberedEvent } from "../ui/feed.ts";
import { clock, day } from "../ui/time.ts";
import { describe } from "./sentences.tsx";

/** The list is drawn at this pace, however fast events come. */
const REDRAW_MS = 250;
/** A moving list is short, so that drawing it is cheap. A paused one has all that the feed keeps. */
const LIVE_ROWS = 50;

export function Activity(): VNode {
  const { feed } = useDaemon();
  const [events, setEvents] = useState(feed.recent);
  const [paused, setPaused] = useState(false);
  useEffect(() => {
    if (paused) return;
    const timer = setInterval(() => setEvents(feed.recent), REDRAW_MS);
    return () => clearInterval(timer);
  }, [feed, paused]);

  const told = events.filter(({ type }) => type !== "changed").slice(0, paused ? undefined : LIVE_ROWS);
  const pause = (
    <button type="button" class="button" onClick={() => setPaused(!paused)}>
      {paused ? "Resume" : "Pause"}
    </button>
  );
  return (
    <Card title="Activity" action={pause}>
      {feed.gapAt && (
        <p class="detail activity-gap">
          Reconnected at {clock(feed.gapAt, { seconds: true })}. Some steps before then may be missing.
        </p>
      )}
      {told.some(describe) ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <ol class="activity" tabIndex={0} aria-label="Events, newest first">
          {told.map((event) => (
            <Entry key={event.number} event={event} />
          ))}
        </ol>
      ) : (
        <Empty title="Nothing has happened yet">
          Write in the <a href="#/chat">chat</a> or to your bot, and each step shows here as it happens.
        </Empty>
      )}
    </Card>
  );
}

const Entry = ({ event }: { event: NumberedEvent }): VNode | undefined =>
  useMemo(() => {
    const sentence = describe(event);
    const where = "conversation" in event ? event.conversation : undefined;
    return (
      sentence && (
        <li class={sentence.tone}>
          <time title={day(event.at)}>{clock(event.at, { seconds: true })}</time>
          <p>
            {sentence.text} {sentence.detail && <bdi class="said">{sentence.detail}</bdi>}
          </p>
          {where && (
            <a class="where" title={where} href={`#/conversations/${encodeURIComponent(where)}`}>
              {where}
            </a>
          )}
        </li>
      )
    );
  }, [event]);
