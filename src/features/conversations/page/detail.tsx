import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { MAX_TEXT_LENGTH, parseAddress } from "../../../contracts/message.ts";
import { withQuery } from "../../../web/client/request.ts";
import { Empty, Loaded, Notice } from "../../../web/ui/components.tsx";
import { useChange } from "../../../web/ui/form.tsx";
import { Pager } from "../../../web/ui/pager.tsx";
import { type ConversationView, PATHS } from "../types.ts";
import { HOME } from "./address.ts";
import { useLive } from "./live.ts";
import { Settings } from "./settings.tsx";
import { TraceView } from "./trace.tsx";
import { Transcript } from "./transcript.tsx";

const TABS = ["Transcript", "Trace", "Settings"] as const;

export function Detail({ id }: { id: string }): VNode {
  const [tab, setTab] = useState<(typeof TABS)[number]>("Transcript");
  /** `transcript` 0 is the current one. */
  const [{ transcript, trail }, show] = useState({ transcript: 0, trail: [] as number[] });
  const view = useLive<ConversationView>(
    withQuery(PATHS.history, { conversation: id, transcript, before: trail.at(-1) }),
    id,
  );
  const { problem, send } = useChange(view.refresh);
  async function change(body: { action: string }): Promise<boolean> {
    const done = await send(PATHS.list, { body: { ...body, conversation: id } });
    if (done && ["new", "resume", "erase"].includes(body.action)) show({ transcript: 0, trail: [] });
    return done;
  }
  async function post(text: string): Promise<boolean> {
    // The trace is where a post shows, and what became of it.
    setTab("Trace");
    return send(PATHS.send, { body: { to: id, text } });
  }
  const { transcripts = [], history, unfinished = 0 } = view.data ?? {};

  return (
    <section class="card talk" aria-label={id}>
      <header>
        <a class="talk-back" href={HOME}>
          ‹ All
        </a>
        <h2>
          <bdi>{id}</bdi>
        </h2>
        {unfinished > 0 && (
          <button type="button" class="button" onClick={() => change({ action: "stop" })}>
            Stop the turn
          </button>
        )}
      </header>
      <div class="talk-tabs">
        {TABS.map((name) => (
          <button key={name} type="button" aria-pressed={name === tab} onClick={() => setTab(name)}>
            {name}
          </button>
        ))}
        {tab !== "Trace" && transcripts.length > 1 && (
          <select
            class="control"
            aria-label="Which transcript"
            value={history?.transcript.number}
            onChange={({ currentTarget }) => show({ transcript: Number(currentTarget.value), trail: [] })}
          >
            {transcripts.map(({ number, title }) => (
              <option key={number} value={number}>
                {number}. {title || "(empty)"}
              </option>
            ))}
          </select>
        )}
      </div>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {tab === "Trace" ? (
        <TraceView id={id} />
      ) : (
        <Loaded resource={view}>
          {({ history: page, ...choices }) => {
            if (!page)
              return (
                <Empty title="No transcript">No message from here has reached an agent. The trace says why.</Empty>
              );
            if (tab === "Settings")
              return <Settings key={page.transcript.id} history={page} {...choices} change={change} />;
            return (
              <>
                <Transcript lines={page.lines} busy={unfinished > 0 && page.transcript.current} />
                <Pager trail={trail} next={page.next} onTurn={(to) => show({ transcript, trail: to })} />
              </>
            );
          }}
        </Loaded>
      )}
      {tab !== "Settings" && parseAddress(id) && <Poster post={post} />}
    </section>
  );
}

function Poster({ post }: { post(text: string): Promise<boolean> }): VNode {
  const [text, setText] = useState("");
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (await post(text)) setText((now) => (now === text ? "" : now));
  }
  return (
    <form class="talk-post" onSubmit={submit}>
      <textarea
        class="control"
        rows={1}
        required
        aria-label="Post as paw"
        placeholder="Post in this chat as paw"
        maxLength={MAX_TEXT_LENGTH}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <button type="submit" class="button primary">
        Post
      </button>
    </form>
  );
}
