import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../kit/text.ts";
import { useAddress } from "../../web/ui/address.ts";
import { Badge, Card, Empty, Loaded, Notice } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { Field, Form, useChange, useFields } from "../../web/ui/form.tsx";
import { Off } from "../../web/ui/off.tsx";
import { HOME, RunView, STANDINGS, StateBadge, summaryOf } from "./run-view.tsx";
import {
  type Bounds,
  type Depth,
  FEATURE,
  MAX_QUERY_LENGTH,
  MAX_QUESTION_LENGTH,
  type Match,
  type Overview,
  RESEARCH_PATH,
  type RunSummary,
} from "./types.ts";

export function Page(): VNode {
  const id = useAddress().slice(HOME.length + 1);
  return /^[\w-]+$/.test(id) ? <RunView key={id} id={id} /> : <Home />;
}

function Home(): VNode {
  const overview = useResource<Overview>(RESEARCH_PATH, FEATURE);
  return (
    <Loaded resource={overview}>
      {({ bounds, advice, runs }) => (
        <>
          {advice && <Notice tone="warn">{advice}</Notice>}
          {bounds ? (
            <Start bounds={bounds} onStarted={overview.refresh} />
          ) : (
            <Off
              name="Research"
              about="Ask a question, and get a report from the web that cites its sources."
              lines={["[research]"]}
            />
          )}
          {runs.length > 0 && <Library runs={runs} />}
          {bounds && runs.length === 0 && (
            <Empty title="No research yet">Ask a question above, or send /research QUESTION in a chat.</Empty>
          )}
        </>
      )}
    </Loaded>
  );
}

function Start({ bounds, onStarted }: { bounds: Record<Depth, Bounds>; onStarted(): void }): VNode {
  const { problem, send } = useChange(onStarted);
  const { values, bind, reset } = useFields<{ question: string; depth: Depth }>({ question: "", depth: "quick" });
  const { questions, pages, model_calls, minutes } = bounds[values.depth];
  async function start(): Promise<void> {
    if (await send(RESEARCH_PATH, { body: values })) reset();
  }
  return (
    <>
      <Card title="New research">
        <Form onSubmit={start}>
          <Field label="Question" wide>
            <textarea required rows={2} maxLength={MAX_QUESTION_LENGTH} {...bind("question")} />
          </Field>
          <Field label="Depth">
            <select {...bind("depth")}>
              <option value="quick">Quick</option>
              <option value="deep">Deep</option>
            </select>
          </Field>
          <div class="wide research-start">
            <button type="submit" class="button primary">
              Start
            </button>
            <p class="detail">
              At most {plural(questions, "sub-question")}, {plural(pages, "page")}, {model_calls} model calls and{" "}
              {plural(minutes, "minute")}
            </p>
          </div>
        </Form>
      </Card>
      {problem && <Notice tone="bad">{problem}</Notice>}
    </>
  );
}

function Library({ runs }: { runs: RunSummary[] }): VNode {
  const [query, setQuery] = useState("");
  return (
    <Card title={query.trim() ? "Findings" : "Runs"}>
      <div class="form">
        <Field label="Search the findings" wide>
          <input
            type="search"
            maxLength={MAX_QUERY_LENGTH}
            value={query}
            onInput={({ currentTarget }) => setQuery(currentTarget.value)}
          />
        </Field>
      </div>
      {query.trim() ? (
        <Matches query={query} />
      ) : (
        <ul class="rows research-rows">
          {runs.map((run) => (
            <li key={run.id} class="row">
              <div class="row-text">
                <a class="row-title research-question" href={`${HOME}/${run.id}`}>
                  {run.question}
                </a>
                <p class="detail">{summaryOf(run)}</p>
              </div>
              <StateBadge run={run} />
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

function Matches({ query }: { query: string }): VNode {
  const path = `${RESEARCH_PATH}/findings?${new URLSearchParams({ search: query })}`;
  return (
    <Loaded resource={useResource<{ findings: Match[] }>(path, FEATURE)}>
      {({ findings }) =>
        findings.length === 0 ? (
          <Empty title="Nothing was found">Search takes whole words.</Empty>
        ) : (
          <ul class="rows research-rows">
            {findings.map(({ run, question, claim, standing, url }, at) => (
              <li key={at} class="row">
                <div class="row-text">
                  <bdi>{claim}</bdi>
                  <p class="detail research-question">
                    {new URL(url).host} · <a href={`${HOME}/${run}`}>{question}</a>
                  </p>
                </div>
                <Badge tone={STANDINGS[standing]}>{standing}</Badge>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
