import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { clip } from "../../kit/text.ts";
import { isTimezone } from "../../kit/time.ts";
import { explain, json } from "../../web/client/request.ts";
import { Badge, Card, Copyable, Empty, Loaded, Notice, Row, type Tone } from "../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../web/ui/daemon.ts";
import { when } from "../../web/ui/time.ts";
import { NewSchedule } from "./form.tsx";
import {
  type Change,
  type Changed,
  FEATURE,
  type RunOutcome,
  type RunView,
  readable,
  type ScheduleList,
  type ScheduleView,
  type State,
  summaryOf,
} from "./types.ts";

const PATH = "/api/v1/schedules";
const MAX_SHOWN = 200;
const TONES: Record<State | RunOutcome, Tone> = {
  active: "good",
  paused: "warn",
  done: "quiet",
  running: "info",
  answered: "good",
  failed: "bad",
  stopped: "quiet",
  skipped: "warn",
};
const WARNINGS: Partial<Record<Change, string>> = {
  remove: "Remove this schedule?",
  revoke: "Take its webhook away? Calls to it will be refused.",
};

export function Page(): VNode {
  const { client } = useDaemon();
  const [search, setSearch] = useState("");
  const [adding, setAdding] = useState(false);
  const [chosen, setChosen] = useState<string>();
  const [news, setNews] = useState<Changed>();
  const [problem, setProblem] = useState<string>();
  const opener = useRef<HTMLButtonElement>(null);
  const list = useResource<ScheduleList>(`${PATH}?search=${encodeURIComponent(search)}`, FEATURE);

  async function post(path: string, body: object): Promise<void> {
    setProblem(undefined);
    setNews(await json<Changed>(client, PATH + path, { body }));
    list.refresh();
  }
  async function act(id: string, action: Change): Promise<void> {
    const warning = WARNINGS[action];
    if (warning && !confirm(warning)) return;
    if (action === "remove") setChosen(undefined);
    await post(`/${id}`, { action }).catch((error: unknown) => setProblem(explain(error)));
  }
  function close(): void {
    setAdding(false);
    opener.current?.focus();
  }
  const tools = (
    <div class="row-end">
      <input
        class="schedule-search"
        type="search"
        aria-label="Search schedules"
        placeholder="Search"
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      <button
        type="button"
        class="button primary"
        ref={opener}
        aria-expanded={adding}
        onClick={() => setAdding(!adding)}
      >
        New
      </button>
    </div>
  );
  return (
    <Loaded resource={list}>
      {({ schedules, total, defaults }) => (
        <>
          {problem ? <Notice tone="bad">{problem}</Notice> : news && <News key={news.result} {...news} />}
          {adding && <NewSchedule defaults={defaults} onClose={close} onAdd={(body) => post("", body)} />}
          <Card title="All schedules" action={tools}>
            {total === 0 && (
              <Empty title={search ? "Nothing matches" : "No schedules"}>
                Ask for a reminder in a chat, or choose New.
              </Empty>
            )}
            <ul class="rows">
              {schedules.map((schedule) => (
                <Entry
                  key={schedule.id}
                  schedule={schedule}
                  act={(action) => act(schedule.id, action)}
                  showRuns={() => setChosen(schedule.id)}
                />
              ))}
            </ul>
            {total > schedules.length && <p class="hint">{total - schedules.length} more. Search to find them.</p>}
          </Card>
          <Runs key={chosen} schedule={chosen} showAll={() => setChosen(undefined)} />
        </>
      )}
    </Loaded>
  );
}

/** A part that has just appeared may be far from the button that brought it. */
const reveal = (node: HTMLElement | null): void => node?.focus();

const News = ({ result, webhook }: Changed): VNode => (
  <div class="stack schedule-news" tabIndex={-1} key={webhook?.token} ref={webhook && reveal}>
    <Notice tone="info">{result}</Notice>
    {webhook && (
      <Card title="Its webhook">
        <div class="schedule-secret">
          <p class="detail">Send a POST to this address, with this header. The token is shown only this once.</p>
          <Copyable text={webhook.url} />
          <Copyable text={`Authorization: Bearer ${webhook.token}`} />
        </div>
      </Card>
    )}
  </div>
);

function Entry({
  schedule,
  act,
  showRuns,
}: {
  schedule: ScheduleView;
  act(change: Change): void;
  showRuns(): void;
}): VNode {
  const { id, state, reason, action, when: rule, timezone, next, to, user, agent, webhook, skip_missed } = schedule;
  const button = (label: string, onClick: () => void): VNode => (
    <button type="button" class="button" aria-label={`${label} ${id}`} onClick={onClick}>
      {label}
    </button>
  );
  const once = rule.startsWith("once");
  // A zone that is not known here must not hide the schedule that uses it.
  const coming = next[0] && (isTimezone(timezone) ? when(next[0], { timeZone: timezone }) : readable(next[0]));
  const timing = [rule, timezone, !once && coming && `next ${coming}`, skip_missed && "skips missed runs"];
  const detail = (
    <>
      {timing.filter(Boolean).join(" · ")}
      <br />
      {`${id} · to ${to} · for ${user} · agent ${agent}`}
      {reason && <strong class="schedule-reason">{reason}</strong>}
    </>
  );
  return (
    <Row title={clip(summaryOf(action), MAX_SHOWN)} detail={detail}>
      <Badge tone={TONES[state]}>{state}</Badge>
      {state !== "done" &&
        (state === "paused" ? button("Resume", () => act("resume")) : button("Pause", () => act("pause")))}
      {button("Run now", () => act("run"))}
      {button("Runs", showRuns)}
      {!once && (webhook ? button("Revoke webhook", () => act("revoke")) : button("Add webhook", () => act("webhook")))}
      {button("Remove", () => act("remove"))}
    </Row>
  );
}

function Runs({ schedule, showAll }: { schedule?: string; showAll(): void }): VNode {
  const runs = useResource<{ runs: RunView[] }>(`${PATH}/runs?schedule=${schedule ?? ""}`, FEATURE);
  const all = schedule && (
    <button type="button" class="button" ref={reveal} onClick={showAll}>
      Show all
    </button>
  );
  return (
    <Card title={schedule ? `Runs of ${schedule}` : "Latest runs"} action={all}>
      <Loaded resource={runs}>
        {({ runs: found }) =>
          found.length === 0 ? (
            <Empty title="Nothing has run yet">Each run shows here, and so does each that is skipped.</Empty>
          ) : (
            <ul class="rows">
              {found.map(({ id, schedule: of, cause, outcome, detail, started_at }) => (
                <Row key={id} title={`${when(started_at)} · ${of} · ${cause}`} detail={clip(detail, MAX_SHOWN)}>
                  <Badge tone={TONES[outcome]}>{outcome}</Badge>
                </Row>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
