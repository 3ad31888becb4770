// Where each node, edge and cell is drawn, from top to bottom.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { Box, Point } from "../../../kit/geometry.ts";
import { oneLine } from "../../../kit/text.ts";
import { type Outline, textOf } from "./document.ts";
import type { Entry } from "./statements.ts";

export const NODE = { width: 188, height: 56 };
const LABEL = { letter: 7, padding: 20, height: 22, letters: 40 };

/** All that the drawing depends on. */
export interface Shape {
  cells: string[];
  edges: { from: number; to: number; label: string }[];
}

export interface Drawing {
  width: number;
  height: number;
  nodes: Box[];
  /** None for an edge that names no node. `back` closes a cycle. */
  edges: ({ path: string; label: Point; back: boolean } | undefined)[];
  cells: (Box & { name: string })[];
}

export function labelOf({ kind, when }: Entry): string {
  const words = [kind === "error" && "on error", kind === "bidirectional" && "both ways", textOf(when)];
  return oneLine(words.filter(Boolean).join(", "), LABEL.letters);
}

export function shapeOf({ nodes, edges }: Outline): Shape {
  const ids = nodes.map(({ id }) => textOf(id));
  return {
    cells: nodes.map(({ cell }) => textOf(cell)),
    edges: edges.map((edge) => ({
      from: ids.indexOf(textOf(edge.from)),
      to: ids.indexOf(textOf(edge.to)),
      label: labelOf(edge),
    })),
  };
}

/** Nothing if the library cannot place it. The nodes name their cells too, so the frames are the first to go. */
export function draw(shape: Shape): Drawing | undefined {
  for (const cells of [shape.cells, shape.cells.map(() => "")]) {
    try {
      return place({ ...shape, cells });
    } catch {}
  }
  return undefined;
}

function place({ cells, edges }: Shape): Drawing {
  const names = [...new Set(cells.filter(Boolean))];
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true, compound: true });
  graph.setGraph({ nodesep: 28, edgesep: 22, ranksep: names.length > 0 ? 44 : 40, marginx: 24, marginy: 24 });
  for (const at of names.keys()) graph.setNode(`cell${at}`, { width: 0, height: 0 });
  for (const [at, cell] of cells.entries()) {
    graph.setNode(`node${at}`, { ...NODE });
    if (cell) graph.setParent(`node${at}`, `cell${names.indexOf(cell)}`);
  }
  const routes = edges.map(({ from, to, label }, at) => {
    if (from < 0 || to < 0) return undefined;
    const route: EdgeLabel = {
      width: label.length * LABEL.letter + LABEL.padding,
      height: LABEL.height,
      labelpos: "c",
    };
    graph.setEdge(`node${from}`, `node${to}`, route, `edge${at}`);
    return { from, to, route };
  });
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const placed = (name: string): Box => ({ x: 0, y: 0, ...graph.node(name) });
  const mirrored = runsLeftwards(cells.map((_cell, at) => placed(`node${at}`)));
  const across = (x = 0): number => (mirrored ? width - x : x);
  const box = (name: string): Box => ({ ...placed(name), x: across(placed(name).x) });
  const nodes = cells.map((_cell, at) => box(`node${at}`));
  return {
    width: Math.max(width, 0),
    height: Math.max(height, 0),
    nodes,
    cells: names.map((name, at) => ({ ...box(`cell${at}`), name })),
    edges: routes.map((found) => {
      if (!found) return undefined;
      const { y = 0, points = [] } = found.route;
      const x = across(found.route.x);
      const through = points.slice(1, -1).map(({ x, y }) => ({ x: across(x), y }));
      const [from, to] = [box(`node${found.from}`), box(`node${found.to}`)];
      const path = found.from === found.to ? loop(from, x) : curve(from, through, to);
      return { path, label: { x, y }, back: to.y <= from.y };
    }),
  };
}

/** Whether most neighbours stand against the order of the file. To the library, a mirror image is as good. */
const runsLeftwards = (nodes: Box[]): boolean =>
  nodes
    .flatMap((node, at) => nodes.slice(at).map(({ x, y }) => (y === node.y ? Math.sign(x - node.x) : 0)))
    .reduce((sum, sign) => sum + sign, 0) < 0;

/** Upright at each point. It meets a node on the side that it comes from, so that edges there stay apart. */
function curve(from: Box, through: Point[], to: Box): string {
  const port = (node: Box, toward: Point = node): Point => ({
    x: node.x + Math.tanh((toward.x - node.x) / node.width) * node.width * 0.4,
    y: node.y + (Math.sign(toward.y - node.y) * node.height) / 2,
  });
  const [start, end] = [port(from, through[0]), port(to, through.at(-1))];
  const tip = { x: end.x, y: end.y - Math.sign(end.y - start.y) * 8 };
  const points = [start, ...through, tip];
  const bends = points.slice(1).map(({ x, y }, at) => {
    const before = points[at] ?? start;
    const middle = (before.y + y) / 2;
    return `C${before.x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return `M${start.x} ${start.y}${bends.join("")}L${end.x} ${end.y}`;
}

function loop({ x, y, width }: Box, reach: number): string {
  const toward = Math.sign(reach - x);
  const side = x + (toward * width) / 2;
  return `M${side} ${y + 18}H${reach - toward * 18}a18 18 0 0 ${Number(toward < 0)} 0 -36H${side}`;
}
