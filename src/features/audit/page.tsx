import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { oneLine } from "../../kit/text.ts";
import { withQuery } from "../../web/client/request.ts";
import { Badge, Card, Empty, Loaded, Notice, type Tone } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { Download } from "../../web/ui/download.tsx";
import { Pager } from "../../web/ui/pager.tsx";
import { when } from "../../web/ui/time.ts";
import { type AuditPage, KINDS, RETENTION_DAYS, type Recorded } from "./types.ts";

const TYPING_PAUSE_MS = 250;
const NO_FILTER = { search: "", kind: "", since: "", until: "" };
type Filter = typeof NO_FILTER;

const TONES: Record<string, Tone> = {
  failed: "bad",
  refused: "warn",
  denied: "warn",
  requested: "info",
  approved: "good",
  ruled: "good",
};

/** The days are the viewer's own, as are the times shown. */
function pathFor({ since, until, ...rest }: Filter, more: Record<string, string>): string {
  const instant = (day: string, time: string): string => new Date(`${day}T${time}`).toJSON() ?? "";
  return withQuery("/api/v1/audit", {
    ...rest,
    since: instant(since, "00:00"),
    until: instant(until, "24:00"),
    ...more,
  });
}

export function Page(): VNode {
  const [typed, setTyped] = useState(NO_FILTER);
  /** `trail` holds the `before` of each page that was turned to. */
  const [{ filter, trail }, setView] = useState<{ filter: Filter; trail: string[] }>({ filter: typed, trail: [] });
  useEffect(() => {
    if (typed === filter) return undefined;
    const timer = setTimeout(() => setView({ filter: typed, trail: [] }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const page = useResource<AuditPage>(pathFor(filter, { before: trail.at(-1) ?? "" }), "audit");
  const list = useRef<HTMLUListElement>(null);
  const show = (to: string[]): void => {
    setView({ filter, trail: to });
    list.current?.parentElement?.scrollIntoView();
  };
  const exports = (
    <div class="audit-buttons">
      <Download path={pathFor(filter, { format: "csv" })} name="paw-audit.csv" label="Export CSV" />
      <Download path={pathFor(filter, { format: "jsonl" })} name="paw-audit.jsonl" label="Export JSON lines" />
    </div>
  );
  return (
    <Card title="Record" action={exports}>
      <Filters filter={typed} onChange={setTyped} />
      {page.data && page.problem && <Notice tone="warn">This list is out of date. {page.problem}</Notice>}
      <Loaded resource={page}>
        {({ entries, next }) => (
          <>
            {entries.length === 0 && <Nothing filtered={Object.values(filter).some(Boolean)} />}
            <ul class="audit-entries" ref={list}>
              {entries.map((entry) => (
                <Line key={entry.id} entry={entry} />
              ))}
            </ul>
            <Pager
              trail={trail}
              next={next ?? undefined}
              onTurn={show}
              note={`Page ${trail.length + 1} · kept for ${RETENTION_DAYS} days`}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

const Nothing = ({ filtered }: { filtered: boolean }): VNode =>
  filtered ? (
    <Empty title="Nothing matches">Try fewer filters, or other days.</Empty>
  ) : (
    <Empty title="Nothing yet">Tool calls, model requests, approvals, secret use and access changes show here.</Empty>
  );

function Filters({ filter, onChange }: { filter: Filter; onChange(filter: Filter): void }): VNode {
  const set =
    (key: keyof Filter) =>
    ({ currentTarget }: { currentTarget: { value: string } }): void =>
      onChange({ ...filter, [key]: currentTarget.value });
  return (
    <div class="audit-filters">
      <label>
        Search
        <input
          type="search"
          maxLength={300}
          placeholder="Tool, person, chat…"
          value={filter.search}
          onInput={set("search")}
        />
      </label>
      <label>
        Kind
        <select value={filter.kind} onChange={set("kind")}>
          <option value="">all</option>
          {KINDS.map((kind) => (
            <option key={kind}>{kind}</option>
          ))}
        </select>
      </label>
      <label>
        From
        <input type="date" value={filter.since} onInput={set("since")} />
      </label>
      <label>
        Through
        <input type="date" value={filter.until} onInput={set("until")} />
      </label>
    </div>
  );
}

function Line({ entry }: { entry: Recorded }): VNode {
  const { at, kind, action, subject, actor, agent, conversation, turn, detail } = entry;
  const time = new Date(at).toISOString();
  const fields = Object.entries({ detail, kind, subject, actor, agent, conversation, turn, time }).filter(
    ([_, value]) => value,
  );
  return (
    <li>
      <details>
        <summary>
          <time class="detail" dateTime={time}>
            {when(at, { seconds: true })}
          </time>
          <Badge tone={TONES[action] ?? "quiet"}>{action}</Badge>
          <span class="audit-what">
            <bdi class="row-title">{subject}</bdi> <bdi class="detail">{oneLine(detail, 200)}</bdi>
          </span>
          <bdi class="detail audit-actor">{actor}</bdi>
        </summary>
        <dl class="fields">
          {fields.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </details>
    </li>
  );
}
