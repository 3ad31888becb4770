// What the pages add when several daemons share one database. With one daemon, each of these is nothing.
import type { VNode } from "preact";
import type { NodeStatus } from "../../contracts/events.ts";
import { Badge, Card, Row } from "../../web/ui/components.tsx";
import { useDaemon } from "../../web/ui/daemon.ts";

const CHANNEL = "channel:";

const channelsOf = ({ holds }: NodeStatus): string[] =>
  holds.filter((held) => held.startsWith(CHANNEL)).map((held) => held.slice(CHANNEL.length));

export function heldBy(nodes: NodeStatus[], channel: string): string | undefined {
  const holder = nodes.find((node) => channelsOf(node).includes(channel));
  return holder && `Held by ${holder.name}`;
}

export const Nodes = ({ nodes }: { nodes: NodeStatus[] }): VNode | false =>
  nodes.length > 0 && (
    <Card title="Nodes">
      <ul class="rows">
        {nodes.map((node) => (
          <Row key={node.id} title={node.name} detail={`Holds ${channelsOf(node).join(", ") || "no channel"}`}>
            {node.self && <Badge tone="info">this node</Badge>}
          </Row>
        ))}
      </ul>
    </Card>
  );

export function ThisNodeOnly(): VNode | undefined {
  const nodes = useDaemon().status.data?.nodes ?? [];
  const self = nodes.length > 1 ? nodes.find((node) => node.self) : undefined;
  return (
    self && (
      <p class="notice info" role="note">
        <strong>An edit here reaches this node only:</strong> <bdi>{self.name}</bdi>. Make it on{" "}
        <a href="#/channels">every other node</a> too.
      </p>
    )
  );
}
