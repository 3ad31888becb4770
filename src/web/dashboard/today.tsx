import type { VNode } from "preact";
import type { Status } from "../../contracts/events.ts";
import { duration } from "../../kit/time.ts";
import { ChannelBadge } from "../ui/channel-state.tsx";
import { Card, Loaded, Row, Stat } from "../ui/components.tsx";
import { useDaemon } from "../ui/daemon.ts";
import type { PageProps } from "../ui/page.ts";
import { Activity } from "./activity.tsx";

const DEAD_LETTERS_SHOWN = 3;

/** What needs the owner comes first. */
export function Page({ parts }: PageProps): VNode {
  const { status } = useDaemon();
  const stale = status.problem !== undefined;
  return (
    <>
      {parts("Summary")}
      <Loaded resource={status}>
        {({ queues, started_at, channels, agents, dead_letters }) => (
          <>
            {queues.dead > 0 && <DeadLetters count={queues.dead} dead_letters={dead_letters} />}
            <dl class="stats">
              <Stat label="Waiting for an answer" value={stale ? "–" : queues.inbound} />
              <Stat label="Waiting to be sent" value={stale ? "–" : queues.outbound} />
              {parts("Figure")}
              <Stat label="Running for" value={stale ? "–" : since(started_at)} />
            </dl>
            <div class="columns">
              <div class="stack">
                <Channels channels={channels} />
                <Agents agents={agents} />
              </div>
              <Activity />
            </div>
            {parts("Widgets")}
          </>
        )}
      </Loaded>
    </>
  );
}

const since = (at: number): string => duration(Math.max(0, Date.now() - at));

const DeadLetters = ({ count, dead_letters }: Pick<Status, "dead_letters"> & { count: number }): VNode => (
  <Card title={`Dead letters: ${count}`} tone="bad" action={<a href="#/conversations">Retry or drop</a>}>
    <ul class="rows">
      {dead_letters.slice(0, DEAD_LETTERS_SHOWN).map(({ id, kind, conversation, error, at }) => (
        <Row key={id} title={`A ${kind} was given up in ${conversation}`} detail={error}>
          <span class="detail">{since(at)} ago</span>
        </Row>
      ))}
    </ul>
  </Card>
);

const manage = (address: string, what: string): VNode => (
  <a href={address} aria-label={`Manage the ${what}`}>
    Manage
  </a>
);

const Channels = ({ channels }: Pick<Status, "channels">): VNode => (
  <Card title="Channels" action={manage("#/channels", "channels")}>
    <ul class="rows">
      {Object.entries(channels).map(([name, { state, detail }]) => (
        <Row key={name} title={name} detail={detail}>
          <ChannelBadge state={state} />
        </Row>
      ))}
    </ul>
    {Object.keys(channels).every((name) => name === "api") && (
      <p class="hint">
        To chat on Telegram or elsewhere, <a href="#/setup">add a channel</a>.
      </p>
    )}
  </Card>
);

const Agents = ({ agents }: Pick<Status, "agents">): VNode => (
  <Card title="Agents" action={manage("#/agents", "agents")}>
    <ul class="rows">
      {Object.entries(agents).map(([name, { backend, model }]) => (
        <Row key={name} title={name} detail={model}>
          <span class="detail">{backend}</span>
        </Row>
      ))}
    </ul>
  </Card>
);
