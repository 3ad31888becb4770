// How one node and one edge look in the graph.
import type { ComponentProps, VNode } from "preact";
import type { Point } from "../../../kit/geometry.ts";
import { plural } from "../../../kit/text.ts";
import type { Tone } from "../../../web/ui/components.tsx";
import { Arrowhead, at, sized } from "../../../web/ui/graph.tsx";
import { Icon } from "../../../web/ui/icon.tsx";
import type { NodeState } from "../types.ts";
import { textOf } from "./document.ts";
import { gistOf, kindOf } from "./kinds.ts";
import { labelOf, NODE } from "./layout.ts";
import type { Entry } from "./statements.ts";

export const TONES: Record<NodeState["state"], Tone> = {
  pending: "quiet",
  running: "info",
  done: "good",
  failed: "bad",
  skipped: "quiet",
  stopped: "warn",
};

/** What makes a node or an edge a place where the keyboard can be. */
export type Stop = Pick<
  ComponentProps<"button">,
  "id" | "tabIndex" | "aria-pressed" | "onClick" | "onFocus" | "onKeyDown"
>;

interface Part {
  entry: Entry;
  point: Point;
  faults?: number;
  button?: Stop;
}

export const edgeName = ({ from, to }: Entry): string => `${textOf(from)} to ${textOf(to)}`;

const words = (separator: string, ...all: unknown[]): string => all.filter(Boolean).join(separator);

export const KindIcon = ({ node }: { node: Entry }): VNode => (
  <span class={`flow-kind ${kindOf(node).family}`}>
    <Icon path={kindOf(node).icon} />
  </span>
);

export function NodeButton({ entry, point, faults, button, state }: Part & { state?: NodeState }): VNode {
  const flag = faults
    ? plural(faults, "fault")
    : state && words(" · ", state.state, state.round && `round ${state.round}`);
  const tone = faults ? "bad" : state && TONES[state.state];
  const [id, cell] = [textOf(entry.id), textOf(entry.cell)];
  return (
    <button
      type="button"
      {...button}
      class={words(" ", "flow-node", tone, state?.state)}
      title={words("\n", id, gistOf(entry))}
      style={{ ...at(point), ...sized(NODE.width, NODE.height) }}
    >
      <KindIcon node={entry} />
      <span class="unseen">Node </span>
      <bdi>{id}</bdi> <span class="detail">{flag ?? gistOf(entry)}</span>{" "}
      <span class="unseen">{words(", ", flag && textOf(entry.kind), cell && `cell ${cell}`)}</span>
    </button>
  );
}

export function EdgeButton({ entry, point, faults, button, back }: Part & { back?: boolean }): VNode | null {
  const label = labelOf(entry);
  const look = {
    class: words(
      " ",
      "flow-edge",
      entry.kind === "error" && "warn",
      faults && "bad",
      !label && !back && !faults && "bare",
    ),
    title: textOf(entry.when),
    style: at(point),
  };
  const text = words(" ", faults ? "!" : back && "↻", label);
  if (!button) return text ? <span {...look}>{text}</span> : null;
  return (
    <button type="button" {...button} {...look}>
      <span class="unseen">{`Edge ${edgeName(entry)} `}</span>
      {text} <span class="unseen">{words(", ", back && "closes a cycle", faults && plural(faults, "fault"))}</span>
    </button>
  );
}

interface LineProps {
  edge: Entry;
  path: string;
  back: boolean;
  chosen: boolean;
  states?: Record<string, NodeState>;
}

export function Line({ edge, path, back, chosen, states }: LineProps): VNode {
  const skipped = [edge.from, edge.to].some((id) => states?.[textOf(id)]?.state === "skipped");
  const both = edge.kind === "bidirectional";
  const look = edge.kind === "error" ? "error" : back || both ? "cycle" : "plain";
  const head = `url(#flow-${look})`;
  const classes = words(" ", "flow-line", look, chosen && "chosen", skipped && "skipped");
  return <path d={path} class={classes} marker-end={head} marker-start={both ? head : undefined} />;
}

/** One head for each colour, since not every browser lets a marker take its line's. */
export const Arrows = (): VNode => (
  <defs>
    {["plain", "error", "cycle"].map((name) => (
      <Arrowhead key={name} id={`flow-${name}`} />
    ))}
  </defs>
);
