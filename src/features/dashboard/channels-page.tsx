import type { VNode } from "preact";
import { ChannelBadge } from "../../web/ui/channel-state.tsx";
import { Card, Empty, Loaded, Notice, Row } from "../../web/ui/components.tsx";
import { useDaemon } from "../../web/ui/daemon.ts";
import { useChange } from "../../web/ui/form.tsx";
import { heldBy, Nodes } from "./nodes.tsx";
import { CHANNELS_PATH } from "./types.ts";

export function Page(): VNode {
  const { status } = useDaemon();
  const { problem, send } = useChange(status.refresh);
  const button = (name: string, on: boolean): VNode => (
    <button
      type="button"
      class={on ? "button primary switch" : "button switch"}
      aria-label={`${on ? "Start" : "Stop"} ${name}`}
      onClick={() => send(`${CHANNELS_PATH}/${encodeURIComponent(name)}`, { body: { on } })}
    >
      {on ? "Start" : "Stop"}
    </button>
  );
  return (
    <Loaded resource={status}>
      {({ channels: { api, ...others }, nodes }) => (
        <>
          <Card
            title="Chat platforms"
            action={
              <a class="button" href="#/setup">
                Add a channel
              </a>
            }
          >
            {problem && <Notice tone="bad">{problem}</Notice>}
            <ul class="rows">
              {Object.entries(others).map(([name, { state, detail }]) => (
                <Row key={name} title={name} detail={[heldBy(nodes, name), detail].filter(Boolean).join(" · ")}>
                  <ChannelBadge state={state} />
                  {button(name, state === "stopped")}
                </Row>
              ))}
            </ul>
            {Object.keys(others).length > 0 ? (
              <p class="hint">
                A stopped channel stays so after a restart, and its replies wait. Change one in{" "}
                <a href="#/settings">Settings</a>.
              </p>
            ) : (
              <Empty title="None is connected yet">
                Add one to talk to your agent on Telegram, Discord, Slack and others.
              </Empty>
            )}
          </Card>
          {api && (
            <Card title="Built in">
              <ul class="rows">
                <Row title="api" detail="The dashboard's chat, the command line and the HTTP API">
                  <ChannelBadge state={api.state} />
                </Row>
              </ul>
            </Card>
          )}
          <Nodes nodes={nodes} />
        </>
      )}
    </Loaded>
  );
}
