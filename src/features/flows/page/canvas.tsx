// The graph. Lines are SVG, and over them each node and edge is a real button.
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Point } from "../../../kit/geometry.ts";
import { Empty } from "../../../web/ui/components.tsx";
import { at, STEPS, sized, useWidth, ZoomButtons } from "../../../web/ui/graph.tsx";
import type { NodeState, Problem } from "../types.ts";
import { type Outline, samePlace, textOf } from "./document.ts";
import { type Drawing, draw, NODE, shapeOf } from "./layout.ts";
import { Arrows, EdgeButton, Line, NodeButton, type Stop } from "./parts.tsx";
import type { Place } from "./statements.ts";

const LEAST_SCALE_BY_ITSELF = 0.7;

interface Props {
  outline: Outline;
  problems: Problem[];
  states?: Record<string, NodeState>;
  chosen?: Place;
  choose(place?: Place): void;
  /** Without these, it is only to be looked at. */
  connect?(from: number, to: number): void;
  remove?(place: Place): void;
}

export const faultsAt = (problems: Problem[], { list, at }: Place): Problem[] =>
  problems.filter((problem) => (list === "nodes" ? problem.node : problem.edge) === at);

export function Canvas(props: Props): VNode {
  const shape = shapeOf(props.outline);
  const drawing = useMemo(() => draw(shape), [JSON.stringify(shape)]);
  if (drawing) return <Drawn {...props} drawing={drawing} />;
  return <Empty title="This graph is too tangled to draw">It can still be run, and edited under TOML.</Empty>;
}

function Drawn({
  outline,
  problems,
  states,
  chosen,
  choose,
  connect,
  remove,
  drawing,
}: Props & { drawing: Drawing }): VNode {
  const view = useRef<HTMLDivElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const room = useWidth(view);
  const [zoom, setZoom] = useState<number>();
  const [wire, setWire] = useState<{ from: number; to?: Point }>();
  const [focused, setFocused] = useState<Place>();
  const scale = zoom ?? Math.max(LEAST_SCALE_BY_ITSELF, Math.min(1, room / drawing.width));

  useLayoutEffect(() => view.current?.scrollTo({ left: (drawing.width * scale - room) / 2 }), [room, scale]);

  const stops = [
    ...drawing.nodes.map((point, at): [Place, Point] => [{ list: "nodes", at }, point]),
    ...drawing.edges.flatMap((edge, at): [Place, Point][] =>
      edge && connect ? [[{ list: "edges", at }, edge.label]] : [],
    ),
  ];
  const stopAt = (place?: Place): [Place, Point] | undefined => stops.find(([each]) => samePlace(each, place));
  const [tabStop] = stopAt(chosen) ?? stopAt(focused) ?? stops[0] ?? [];

  function press(event: KeyboardEvent, place: Place): void {
    const [step, here] = [STEPS[event.key], stopAt(place)?.[1]];
    if (event.key === "Delete" || event.key === "Backspace") remove?.(place);
    else if (event.key === "Escape") wire ? setWire(undefined) : choose(undefined);
    else if (step && here) focusOn(nearest(stops, here, step));
    else return;
    event.preventDefault();
  }
  function pick(place: Place): void {
    if (wire && place.list === "nodes") connect?.(wire.from, place.at);
    else choose(place);
    setWire(undefined);
  }
  function pointed({ clientX, clientY }: PointerEvent): Point {
    const { left = 0, top = 0 } = sheet.current?.getBoundingClientRect() ?? {};
    return { x: (clientX - left) / scale, y: (clientY - top) / scale };
  }
  /** A press that goes nowhere waits for a second one, on the other node. */
  function release(event: PointerEvent, from: number): void {
    const { x, y } = pointed(event);
    const start = drawing.nodes[from] ?? { x, y };
    const to = drawing.nodes.findIndex(
      (node) => Math.abs(node.x - x) < node.width / 2 && Math.abs(node.y - y) < node.height / 2,
    );
    if (to >= 0 && to !== from) connect?.(from, to);
    setWire(Math.hypot(start.x - x, start.y + NODE.height / 2 - y) < 24 ? { from } : undefined);
  }
  const stop = (place: Place): Stop => ({
    id: idOf(place),
    tabIndex: samePlace(place, tabStop) ? 0 : -1,
    "aria-pressed": samePlace(place, chosen),
    onClick: () => pick(place),
    onFocus: () => setFocused(place),
    onKeyDown: (event: KeyboardEvent) => press(event, place),
  });
  const source = wire && drawing.nodes[wire.from];

  return (
    <section class="graph flow-canvas" aria-label="Graph">
      <div class="graph-view flow-view" ref={view}>
        <div class="flow-extent" style={sized(drawing.width * scale, drawing.height * scale)}>
          <div class="flow-sheet" ref={sheet} style={{ ...sized(drawing.width, drawing.height), scale: String(scale) }}>
            {drawing.cells.map((cell) => (
              <div key={cell.name} class="flow-cell" style={{ ...at(cell), ...sized(cell.width, cell.height) }}>
                <bdi>{cell.name}</bdi>
              </div>
            ))}
            <svg width={drawing.width} height={drawing.height} aria-hidden="true">
              <Arrows />
              {outline.edges.map((edge, at) => {
                const [drawn, isChosen] = [drawing.edges[at], samePlace({ list: "edges", at }, chosen)];
                return drawn && <Line key={at} {...drawn} edge={edge} chosen={isChosen} states={states} />;
              })}
              {source && wire.to && (
                <path class="flow-line chosen" d={`M${source.x} ${source.y}L${wire.to.x} ${wire.to.y}`} />
              )}
            </svg>
            {stops.map(([place, point]) => {
              const entry = outline[place.list][place.at] ?? {};
              const shared = { entry, point, faults: faultsAt(problems, place).length, button: stop(place) };
              if (place.list === "nodes")
                return <NodeButton key={idOf(place)} {...shared} state={states?.[textOf(entry.id)]} />;
              return <EdgeButton key={idOf(place)} {...shared} back={drawing.edges[place.at]?.back} />;
            })}
            {!connect &&
              drawing.edges.map(
                (edge, at) =>
                  edge && <EdgeButton key={at} entry={outline.edges[at] ?? {}} point={edge.label} back={edge.back} />,
              )}
            {connect &&
              drawing.nodes.map(({ x, y }, from) => (
                <span
                  key={from}
                  class={wire?.from === from ? "flow-port live" : "flow-port"}
                  title={`Connect ${textOf(outline.nodes[from]?.id)}`}
                  style={at({ x, y: y + NODE.height / 2 })}
                  onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
                  onPointerMove={(event) =>
                    event.currentTarget.hasPointerCapture(event.pointerId) && setWire({ from, to: pointed(event) })
                  }
                  onPointerUp={(event) => release(event, from)}
                  onPointerCancel={() => setWire(undefined)}
                />
              ))}
          </div>
        </div>
      </div>
      <footer>
        {wire && !wire.to ? (
          <p class="detail" role="status">
            Choose the node that it leads to.{" "}
            <button type="button" class="link" onClick={() => setWire(undefined)}>
              Cancel
            </button>
          </p>
        ) : (
          <p class="detail">
            {connect
              ? "Drag a node's dot to connect it."
              : `Choose a node to ${states ? "see its result" : "edit it"}.`}
            {connect && <span class="graph-keys"> Arrow keys move, Enter edits, Delete removes.</span>}
          </p>
        )}
        <ZoomButtons scale={scale} view={view} extent={drawing} onZoom={setZoom} />
      </footer>
    </section>
  );
}

const idOf = ({ list, at }: Place): string => `flow-${list}-${at}`;

export const focusOn = (place?: Place): void => (place ? document.getElementById(idOf(place))?.focus() : undefined);

/** Up and down go to the next row, and left and right through a row and on, so that every stop can be reached. */
function nearest(stops: [Place, Point][], here: Point, [dx, dy]: [number, number]): Place | undefined {
  const ahead = ({ x, y }: Point): number => (dy ? (y - here.y) * dy : ((y - here.y) * 1e5 + x - here.x) * dx);
  const cost = (point: Point): number => ahead(point) + (dy ? Math.abs(point.x - here.x) / 4 : 0);
  return stops.filter(([, point]) => ahead(point) > 0).sort(([, a], [, b]) => cost(a) - cost(b))[0]?.[0];
}
