import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAddress } from "../../web/ui/address.ts";
import { Loaded, Notice } from "../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../web/ui/daemon.ts";
import { Dialog, Field, Form, useChange, useFields } from "../../web/ui/form.tsx";
import { Identity } from "./agent-identity.tsx";
import { Settings } from "./agent-settings.tsx";
import { Skills } from "./agent-skills.tsx";
import { ThisNodeOnly } from "./nodes.tsx";
import { AGENTS_PATH, type AgentDetail, FEATURE } from "./types.ts";

const HOME = "#/agents";

export function Page(): VNode {
  const { status } = useDaemon();
  const wanted = useAddress().slice(HOME.length + 1);
  const [adding, setAdding] = useState(false);
  return (
    <Loaded resource={status}>
      {({ agents }) => {
        const current = Object.hasOwn(agents, wanted) ? wanted : "default";
        return (
          <>
            <ThisNodeOnly />
            <div class="tabs">
              {Object.keys(agents).map((name) => (
                <a key={name} href={`${HOME}/${name}`} aria-current={name === current}>
                  {name}
                </a>
              ))}
              <button type="button" class="button" onClick={() => setAdding(true)}>
                Add an agent
              </button>
            </div>
            <Agent key={current} name={current} />
            {adding && <Add model={agents.default?.model ?? ""} onClose={() => setAdding(false)} />}
          </>
        );
      }}
    </Loaded>
  );
}

function Agent({ name }: { name: string }): VNode {
  const { status } = useDaemon();
  const path = `${AGENTS_PATH}/${name}`;
  const agent = useResource<AgentDetail>(path, FEATURE);
  const refresh = async (): Promise<void> => void (await Promise.all([agent.refetch(), status.refetch()]));
  return (
    <Loaded resource={agent}>
      {(detail) => (
        <div class="halves">
          <Settings path={path} detail={detail} refresh={refresh} />
          <div class="stack">
            <Identity path={path} files={detail.files} refresh={refresh} />
            <Skills agent={name} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Add({ model, onClose }: { model: string; onClose(): void }): VNode {
  const { status } = useDaemon();
  const { values, bind } = useFields({ name: "", model });
  const { problem, send } = useChange();
  async function add(): Promise<void> {
    const name = values.name.trim();
    if (!(await send(AGENTS_PATH, { body: { ...values, name } }))) return;
    await status.refetch();
    location.hash = `${HOME}/${name}`;
    onClose();
  }
  return (
    <Dialog title="Add an agent" onClose={onClose}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Form onSubmit={add}>
        <Field label="Name">
          <input required autofocus autocapitalize="off" placeholder="researcher" {...bind("name")} />
        </Field>
        <Field label="Model">
          <input required autocapitalize="off" placeholder="PROVIDER/MODEL" {...bind("model")} />
        </Field>
        <p class="detail wide">
          It gets a workspace of its own. To send a chat to it, add a <code>[[routes]]</code> table in Settings.
        </p>
        <div class="wide">
          <button type="submit" class="button primary">
            Add
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
