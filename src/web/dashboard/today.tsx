import type { VNode } from "preact";
import type { Status } from "../../contracts/events.ts";
import { duration } from "../../kit/time.ts";
import { Badge, Card, Loaded, Row, Stat } from "../ui/components.tsx";
import { useDaemon } from "../ui/daemon.ts";
import { Activity } from "./activity.tsx";
import { CHANNEL_TONES } from "./sentences.tsx";

export function Page(): VNode {
  const { status } = useDaemon();
  const stale = status.problem !== undefined;
  return (
    <Loaded resource={status}>
      {({ queues, started_at, channels, agents }) => (
        <>
          <dl class="stats">
            <Stat label="Waiting for an answer" value={stale ? "–" : queues.inbound} />
            <Stat label="Waiting to be sent" value={stale ? "–" : queues.outbound} />
            <Stat label="Dead letters" value={stale ? "–" : queues.dead} tone={queues.dead > 0 ? "bad" : undefined} />
            <Stat label="Running for" value={stale ? "–" : duration(Math.max(0, Date.now() - started_at))} />
          </dl>
          <div class="columns">
            <div class="stack">
              <Channels channels={channels} stale={stale} />
              <Agents agents={agents} />
            </div>
            <Activity />
          </div>
        </>
      )}
    </Loaded>
  );
}

const Channels = ({ channels, stale }: Pick<Status, "channels"> & { stale: boolean }): VNode => (
  <Card title="Channels">
    <ul class="rows">
      {Object.entries(channels).map(([name, { state, detail }]) => (
        <Row key={name} title={name} detail={detail}>
          <Badge tone={stale ? "quiet" : CHANNEL_TONES[state]}>{stale ? "unknown" : state}</Badge>
        </Row>
      ))}
    </ul>
    {Object.keys(channels).every((name) => name === "api") && (
      <p class="hint">
        To chat on Telegram, set <code>TELEGRAM_BOT_TOKEN</code> and restart paw.
      </p>
    )}
  </Card>
);

const Agents = ({ agents }: Pick<Status, "agents">): VNode => (
  <Card title="Agents">
    <ul class="rows">
      {Object.entries(agents).map(([name, { backend, model }]) => (
        <Row key={name} title={name} detail={model}>
          <span class="detail">{backend}</span>
        </Row>
      ))}
    </ul>
    {Object.values(agents).every(({ backend }) => backend === "echo") && (
      <p class="hint">
        No model is connected, so paw only echoes. Say hello in the <a href="#/chat">chat</a> to see how to add one.
      </p>
    )}
  </Card>
);
