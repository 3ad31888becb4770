import type { VNode } from "preact";
import { plural } from "../../kit/text.ts";
import { Markdown } from "../../web/chat/markdown.tsx";
import { Badge, Card, Loaded, Notice, Row, Stat, type Tone } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { Download } from "../../web/ui/download.tsx";
import { useChange } from "../../web/ui/form.tsx";
import { textOf } from "../../web/ui/values.tsx";
import {
  addressOf,
  FEATURE,
  type Match,
  RESEARCH_PATH,
  type Run,
  type RunSummary,
  type State,
  standingOf,
} from "./types.ts";

export const HOME = "#/research";
export const STANDINGS: Record<Match["standing"], Tone> = {
  corroborated: "good",
  disputed: "warn",
  "single source": "quiet",
};

const TONES: Record<State, Tone> = { running: "info", done: "good", failed: "bad", stopped: "quiet" };

export const StateBadge = ({ run: { state, stage } }: { run: RunSummary }): VNode => (
  <Badge tone={TONES[state]}>{state === "running" ? stage : state}</Badge>
);

export const summaryOf = ({ depth, sources, chat, started_at }: RunSummary): string =>
  [depth, plural(sources, "source"), chat ?? "dashboard", textOf(started_at, "datetime")].join(" · ");

export function RunView({ id }: { id: string }): VNode {
  const path = `${RESEARCH_PATH}/${id}`;
  const resource = useResource<Run>(path, FEATURE);
  const { problem, send } = useChange(resource.refresh);
  async function remove(): Promise<void> {
    if (confirm("Delete this report and its findings?") && (await send(path, { method: "DELETE" })))
      location.hash = HOME;
  }
  return (
    <>
      <a class="back" href={HOME}>
        ← All research
      </a>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Loaded resource={resource}>
        {(run) => (
          <>
            <section class="card research-text" aria-label="Run">
              <h2 dir="auto">{run.question}</h2>
              <p class="detail">{summaryOf(run)}</p>
              <div class="research-start">
                <StateBadge run={run} />
                {run.report && <Download path={`${path}/report`} name={`research-${id}.md`} label="Export" />}
                {run.state === "running" ? (
                  <button type="button" class="button" onClick={() => send(`${path}/stop`, { body: {} })}>
                    Stop
                  </button>
                ) : (
                  <button type="button" class="button" onClick={remove}>
                    Delete
                  </button>
                )}
              </div>
            </section>
            <Details run={run} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Details({ run }: { run: Run }): VNode {
  const { bounds, questions, pages, findings, report } = run;
  return (
    <>
      <dl class="stats">
        <Stat label="Sub-questions" value={`${questions.length} of ${bounds.questions}`} />
        <Stat label="Pages read" value={`${run.sources} of ${bounds.pages}`} />
        <Stat label="Model calls" value={`${run.model_calls} of ${bounds.model_calls}`} />
        <Stat label="Findings" value={findings.length} />
      </dl>
      {report && (
        <Card title="Report">
          <div class="research-text research-report">
            {/* Its first line is the question, which stands above. */}
            <Markdown text={report.slice(report.indexOf("\n"))} />
          </div>
        </Card>
      )}
      {questions.length > 0 && (
        <Card title="Sub-questions">
          <ul class="rows">
            {questions.map(({ text, query, problem }) => (
              <Row key={query} title={text} detail={problem ?? `Search: ${query}`}>
                {problem && <Badge tone="bad">failed</Badge>}
              </Row>
            ))}
          </ul>
        </Card>
      )}
      {pages.length > 0 && (
        <Card title="Pages">
          <ul class="rows">
            {pages.map((page) => (
              <PageRow key={page.url} page={page} going={run.state === "running"} />
            ))}
          </ul>
        </Card>
      )}
      {findings.length > 0 && (
        <Card title="Findings">
          <ul class="rows">
            {findings.map((finding, at) => (
              <Row key={at} title={finding.claim} detail={`“${finding.quote}” [${finding.source}]`}>
                <Badge tone={STANDINGS[standingOf(finding)]}>{standingOf(finding)}</Badge>
              </Row>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

/** Only a page that was read is a link. */
function PageRow({ page, going }: { page: Run["pages"][number]; going: boolean }): VNode {
  const { number, title, problem } = page;
  const address = addressOf(page);
  const { host } = new URL(address);
  const link = (
    <a href={address} target="_blank" rel="noopener noreferrer nofollow">
      {address}
    </a>
  );
  return (
    <Row title={title || host} detail={number ? link : [host, problem].filter(Boolean).join(" · ")}>
      {number ? (
        <Badge tone="good">source {number}</Badge>
      ) : (
        <Badge tone="quiet">{going && !problem ? "waiting" : "left out"}</Badge>
      )}
    </Row>
  );
}
