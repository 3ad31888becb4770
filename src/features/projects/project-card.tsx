import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Markdown } from "../../web/chat/markdown.tsx";
import { Badge, Card, Loaded, Row, type Tone } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { Said } from "../../web/ui/said.tsx";
import type { TaskCard } from "../tasks/api.ts";
import { FEATURE, PROJECTS_PATH, type ProjectDetail, type ProjectView, type State, type WorkerView } from "./types.ts";

const TONES: Record<State, Tone> = { active: "info", done: "good", failed: "bad", stopped: "quiet" };

const STANDINGS: Record<TaskCard["status"], [Tone, string]> = {
  inbox: ["quiet", "set aside"],
  assigned: ["quiet", "queued"],
  in_progress: ["info", "working"],
  review: ["good", "finished"],
  blocked: ["warn", "blocked"],
  done: ["good", "finished"],
};
const CUT_SHORT: [Tone, string] = ["quiet", "unfinished"];

const joined = (...parts: (string | null)[]): string => parts.filter(Boolean).join(" · ");

export function ProjectCard({ project, onStop }: { project: ProjectView; onStop(): void }): VNode {
  const { id, goal, state, boss, model, thinking, rounds, max_rounds, result, chat, workers } = project;
  const [opened, setOpened] = useState(false);
  const action = (
    <div class="row-end">
      <Badge tone={TONES[state]}>{state}</Badge>
      {state === "active" && (
        <button type="button" class="button" aria-label={`Stop ${id}`} onClick={onStop}>
          Stop
        </button>
      )}
    </div>
  );
  return (
    <Card title={`Project ${id}`} action={action}>
      <div class="project-text">
        <p class="project-goal">{goal}</p>
        <p class="detail">Asked for in {chat}</p>
      </div>
      <ul class="rows">
        <Row title="Boss" detail={joined(boss, model, `round ${rounds} of at most ${max_rounds}`)}>
          {state === "active" && <Badge tone={thinking ? "info" : "quiet"}>{thinking ? "thinking" : "waiting"}</Badge>}
        </Row>
        {workers.map((worker) => (
          <WorkerRow key={worker.name} worker={worker} />
        ))}
      </ul>
      {result && (
        <div class="project-text project-result">
          <h3 class="detail">Result</h3>
          <Markdown text={result} />
        </div>
      )}
      {workers.length > 0 && (
        <details class="project-messages" onToggle={({ currentTarget }) => setOpened(currentTarget.open)}>
          <summary class="hint">Messages</summary>
          {opened && <Messages id={id} />}
        </details>
      )}
    </Card>
  );
}

function WorkerRow({ worker: { specialty, task } }: { worker: WorkerView }): VNode {
  const [tone, standing] = task.status === "done" && task.reason ? CUT_SHORT : STANDINGS[task.status];
  return (
    <Row title={task.title} detail={joined(specialty, task.lead, task.model, `task ${task.id}`, task.reason)}>
      <Badge tone={tone}>{standing}</Badge>
    </Row>
  );
}

function Messages({ id }: { id: string }): VNode {
  return (
    <Loaded resource={useResource<ProjectDetail>(`${PROJECTS_PATH}/${id}`, FEATURE)}>
      {({ messages }) => (
        <ol class="said-list">
          {messages.map(({ seq, at, sender, recipient, text, untrusted }) => (
            <Said key={seq} at={at} text={text} untrusted={untrusted}>
              <strong>{sender}</strong>
              {recipient && ` to ${recipient}`}
            </Said>
          ))}
        </ol>
      )}
    </Loaded>
  );
}
