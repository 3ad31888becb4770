import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { DeadLetter } from "../../../contracts/events.ts";
import { clip } from "../../../kit/text.ts";
import { withQuery } from "../../../web/client/request.ts";
import { Badge, Card, Loaded, Notice, Row } from "../../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../../web/ui/daemon.ts";
import { useChange } from "../../../web/ui/form.tsx";
import { Pager } from "../../../web/ui/pager.tsx";
import { when } from "../../../web/ui/time.ts";
import { type DeadLetterPage, FEATURE, PATHS } from "../types.ts";
import { linkTo } from "./address.ts";

const KINDS = { reply: "Reply to", message: "Message from", job: "Job in" };

function questionFor({ kind, in_doubt }: DeadLetter, action: "retry" | "drop"): string | undefined {
  if (action === "drop") return `Give this ${kind} up for good?`;
  if (in_doubt) return "This reply may have arrived already. Send it again, at the risk that it shows twice?";
  return kind === "message" ? "Handle this message again? Tools that ran the first time may run again." : undefined;
}

export function DeadLetters(): VNode {
  const [trail, setTrail] = useState<string[]>([]);
  const page = useResource<DeadLetterPage>(withQuery(PATHS.dead, { before: trail.at(-1) }), FEATURE);
  useEffect(page.refresh, [useDaemon().status.data?.queues.dead]);
  const { problem, send } = useChange(page.refresh);
  function decide(letter: DeadLetter, action: "retry" | "drop"): void {
    const question = questionFor(letter, action);
    if (question && !confirm(question)) return;
    void send(`${PATHS.dead}/${letter.id}`, { body: { action, force: letter.in_doubt } });
  }
  return (
    <Card title="Dead letters">
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Loaded resource={page}>
        {({ letters, next }) => (
          <>
            <ul class="rows talk-letters">
              {letters.map((letter) => (
                <Row key={letter.id} title={clip(letter.text, 160) || "(no text)"} detail={<Why letter={letter} />}>
                  {letter.in_doubt && <Badge tone="warn">may have arrived</Badge>}
                  <button type="button" class="button" onClick={() => decide(letter, "retry")}>
                    Retry
                  </button>
                  <button type="button" class="button" onClick={() => decide(letter, "drop")}>
                    Drop
                  </button>
                </Row>
              ))}
            </ul>
            <Pager trail={trail} next={next} onTurn={setTrail} />
          </>
        )}
      </Loaded>
      <p class="hint">A retry joins the end of its chat's queue, so start with the oldest, at the bottom.</p>
    </Card>
  );
}

const Why = ({ letter: { kind, conversation, at, error } }: { letter: DeadLetter }): VNode => (
  <>
    {KINDS[kind]} {kind === "job" ? conversation : <a href={linkTo(conversation)}>{conversation}</a>} · {when(at)} ·{" "}
    <bdi>{error}</bdi>
  </>
);
