// Starts runs, and shows one of them on the graph as it was when that run began.

import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../../kit/text.ts";
import { SECOND } from "../../../kit/time.ts";
import { explain, json } from "../../../web/client/request.ts";
import { Badge, Card, Empty, Loaded, Notice } from "../../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../../web/ui/daemon.ts";
import { when } from "../../../web/ui/time.ts";
import { type DryRun, FEATURE, type Problem, type Run, type RunRequest, type RunSummary } from "../types.ts";
import { Canvas, focusOn } from "./canvas.tsx";
import { type Outline, textOf } from "./document.ts";
import { API, type Draft } from "./draft.tsx";
import { TONES } from "./parts.tsx";
import type { Place } from "./statements.ts";

interface Props {
  name: string;
  draft: Draft;
  outline: Outline;
  problems: Problem[];
  input: string;
  setInput(input: string): void;
  /** Chooses what is to be edited. */
  edit(place?: Place): void;
}

export function Runner({ name, draft, outline, problems, input, setInput, edit }: Props): VNode {
  const { client } = useDaemon();
  const runs = useResource<{ runs: RunSummary[] }>(`${API}/runs?flow=${encodeURIComponent(name)}`, FEATURE);
  const [shown, setShown] = useState<string | DryRun | null>();
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  const running = runs.data?.runs.find(({ state }) => state === "running")?.id;
  useLayoutEffect(() => setShown((now) => (now === undefined ? running : now)), [running]);

  async function start(dry: boolean): Promise<void> {
    if (busy) return;
    setBusy(true);
    setProblem(undefined);
    const body: RunRequest = { name, input, files: draft.unsaved ? { [name]: draft.toml } : undefined };
    try {
      if (dry) setShown(await json<DryRun>(client, `${API}/dry-run`, { body }));
      else setShown((await json<Run>(client, `${API}/runs`, { body })).id);
    } catch (error) {
      setProblem(explain(error));
    }
    setBusy(false);
    runs.refresh();
  }
  const close = (
    <button type="button" class="button" onClick={() => setShown(null)}>
      Close
    </button>
  );
  return (
    <div class="flow-split flow-running">
      <div class="card flow-form flow-start">
        <div class="flow-field">
          <label for="flow-run-input">Input</label>
          <textarea
            id="flow-run-input"
            class="flow-input"
            rows={2}
            value={input}
            onInput={({ currentTarget }) => setInput(currentTarget.value)}
          />
          {draft.unsaved && <p>It runs with your unsaved changes.</p>}
        </div>
        <div class="row-end">
          <button type="button" class="button primary" aria-busy={busy} onClick={() => start(false)}>
            Start
          </button>
          <button type="button" class="button" aria-busy={busy} onClick={() => start(true)}>
            Dry run
          </button>
        </div>
        {problem && <Notice tone="bad">{problem}</Notice>}
      </div>
      {typeof shown === "string" ? (
        <Watched key={shown} id={shown} close={close} />
      ) : (
        <>
          <div class="card flow-stage">
            <Canvas outline={outline} problems={problems} choose={(place) => place && edit(place)} />
          </div>
          {shown && <Plan {...shown} close={close} />}
        </>
      )}
      <Card title="Runs">
        <Loaded resource={runs}>
          {({ runs }) =>
            runs.length === 0 ? (
              <Empty title="It has not run yet">A dry run shows the plan, and calls no model.</Empty>
            ) : (
              <div class="flow-runs">
                {runs.map((run) => (
                  <button
                    key={run.id}
                    type="button"
                    class="row"
                    aria-current={run.id === shown}
                    onClick={() => setShown(run.id)}
                  >
                    <span class="row-text">
                      {when(run.started_at, { seconds: true })} <span class="detail">{account(run)}</span>
                    </span>
                    <Badge tone={TONES[run.state]}>{run.state}</Badge>
                  </button>
                ))}
              </div>
            )
          }
        </Loaded>
      </Card>
    </div>
  );
}

function account({ started_at, finished_at, model_calls, caller }: RunSummary): string {
  const took = finished_at && `${((finished_at - started_at) / SECOND).toFixed(1)} s`;
  return [took, plural(model_calls, "model call"), caller].filter(Boolean).join(" · ");
}

const Text = ({ label, children }: { label: string; children?: string | null }): VNode | null =>
  children ? (
    <div>
      <dt>{label}</dt>
      <dd dir="auto">{children}</dd>
    </div>
  ) : null;

function Watched({ id, close }: { id: string; close: ComponentChildren }): VNode {
  const { client } = useDaemon();
  const resource = useResource<Run>(`${API}/runs/${id}`, FEATURE);
  const [chosen, choose] = useState<Place>();
  const [problem, setProblem] = useState<string>();
  const result = useRef<HTMLElement>(null);
  useLayoutEffect(() => chosen && result.current?.focus(), [chosen]);
  const stop = (): Promise<void> =>
    json(client, `${API}/runs/${id}/stop`, { body: {} }).then(resource.refresh, (error) => setProblem(explain(error)));

  return (
    <Loaded resource={resource}>
      {(run) => {
        const { nodes, edges } = run.graph;
        const outline = {
          top: {},
          nodes: nodes.map((node) => ({ ...node })),
          edges: edges.map((edge) => ({ ...edge })),
        };
        const node = chosen && textOf(nodes[chosen.at]?.id);
        const state = node ? run.nodes[node] : undefined;
        const stopper = (
          <button type="button" class="button flow-danger" onClick={stop}>
            Stop
          </button>
        );
        return (
          <>
            <div class="card flow-stage">
              <Canvas outline={outline} problems={[]} states={run.nodes} chosen={chosen} choose={choose} />
            </div>
            <Card title="This run" action={run.state === "running" ? stopper : close}>
              {problem && <Notice tone="bad">{problem}</Notice>}
              <p class="row" role="status">
                <span class="detail">{account(run)}</span> <Badge tone={TONES[run.state]}>{run.state}</Badge>
              </p>
              {node && (
                <section
                  class="flow-result"
                  aria-label={`Result of ${node}`}
                  tabIndex={-1}
                  ref={result}
                  onKeyDown={({ key }) => key === "Escape" && focusOn(chosen)}
                >
                  <dl class="fields">
                    <Text label={`${node} · ${state?.state ?? "pending"}`}>
                      {state?.text ||
                        (state?.collapsed_into
                          ? `One call did its work with that of ${state.collapsed_into}.`
                          : "No result.")}
                    </Text>
                  </dl>
                </section>
              )}
              <dl class="fields">
                <Text label="Error">{run.error}</Text>
                <Text label="Output">{run.output}</Text>
                <Text label="It was given">{run.input}</Text>
              </dl>
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}

/** On a phone, the plan is far below the button that brought it. */
const reveal = (node: HTMLElement | null): void => node?.focus();

const Plan = ({ plan, model_calls, exact, output, close }: DryRun & { close: ComponentChildren }): VNode => (
  <Card title="Plan" action={close}>
    <p class="row flow-summary" tabIndex={-1} ref={reveal}>
      {exact ? "" : "About "}
      {plural(model_calls, "model call")} in {plural(plan.length, "stage")}. Nothing was run.
    </p>
    <ol class="flow-plan">
      {plan.map((stage, at) => (
        <li key={at}>
          {stage.map(({ step, does, model }) => (
            <p key={step}>
              <strong>{step}</strong> <span class="detail">{does}</span> {model && <Badge tone="info">model</Badge>}
            </p>
          ))}
        </li>
      ))}
    </ol>
    <dl class="fields">
      <Text label="Output">{output}</Text>
    </dl>
  </Card>
);
