import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { duration } from "../../kit/time.ts";
import { explain, json } from "../../web/client/request.ts";
import { Card, Empty, Loaded, Notice, Row } from "../../web/ui/components.tsx";
import { type Resource, useDaemon, useResource } from "../../web/ui/daemon.ts";
import type { Approval, ApprovalList, Decision } from "./types.ts";
import { visible, widerScope } from "./wording.ts";

const PATH = "/api/v1/approvals";

type Act = (code: string, action: Decision | "revoke") => void;

function useApprovals(): { list: Resource<ApprovalList>; act: Act; failure: VNode | undefined } {
  const { client } = useDaemon();
  const list = useResource<ApprovalList>(PATH, "approvals");
  const [problem, setProblem] = useState<string>();
  const act: Act = async (code, action) => {
    setProblem(undefined);
    await json(client, PATH, { body: { code, action } }).catch((error: unknown) => setProblem(explain(error)));
    list.refresh();
  };
  return { list, act, failure: problem ? <Notice tone="bad">{problem}</Notice> : undefined };
}

export function Page(): VNode {
  const { list, act, failure } = useApprovals();
  return (
    <Loaded resource={list}>
      {({ pending, rules }) => (
        <>
          {failure}
          {pending.map((approval) => (
            <Request key={approval.code} approval={approval} act={act} />
          ))}
          {pending.length === 0 && (
            <Card title="Waiting">
              <Empty title="Nothing is waiting">A call that needs your approval shows here, and in your chat.</Empty>
            </Card>
          )}
          <Card title="Always allowed">
            {rules.length === 0 && <Empty title="No rules">Answering a request with “Always” adds one.</Empty>}
            <ul class="rows">
              {rules.map(({ code, tool, scope, agent, caller }) => (
                <Row key={code} title={`${tool} ${visible(scope)}`} detail={`for ${caller}, with the agent ${agent}`}>
                  <button
                    type="button"
                    class="button"
                    aria-label={`Revoke ${code}`}
                    onClick={() => act(code, "revoke")}
                  >
                    Revoke
                  </button>
                </Row>
              ))}
            </ul>
          </Card>
        </>
      )}
    </Loaded>
  );
}

/** The oldest alone, so that a new request never slides under a pointer that is about to approve another. */
export function Summary(): VNode {
  const { list, act, failure } = useApprovals();
  const [oldest, ...others] = list.data?.pending ?? [];
  return (
    <>
      {failure}
      {oldest && <Request key={oldest.code} approval={oldest} act={act} behind={others.length} />}
    </>
  );
}

function Request({ approval, act, behind = 0 }: { approval: Approval; act: Act; behind?: number }): VNode {
  const { code, tool, fields, reason, scope, caller, conversation, expires_at } = approval;
  const button = (action: Decision, label: string): VNode => (
    <button
      type="button"
      class={action === "approve" ? "button primary" : "button"}
      aria-label={`${label} ${code}`}
      onClick={() => act(code, action)}
    >
      {label}
    </button>
  );
  const wider = widerScope(approval);
  const shown = wider ? [...fields, { name: "“Always” would cover", value: wider }] : fields;
  const left = duration(Math.max(0, expires_at - Date.now()));
  return (
    <Card
      title={`Approval needed for ${tool}`}
      tone="warn"
      action={behind > 0 && <a href="#/approvals">{behind} more waiting</a>}
    >
      <dl class="fields">
        {shown.map(({ name, value }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <ul class="rows">
        <Row title={reason} detail={`Asked by ${caller} in ${conversation} · denied in ${left}`}>
          {button("deny", "Deny")}
          {scope !== null && button("always", "Always")}
          {button("approve", "Approve")}
        </Row>
      </ul>
    </Card>
  );
}
