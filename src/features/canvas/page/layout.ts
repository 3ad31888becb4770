// Where each card is drawn. Here a box's `x` and `y` are its top left corner. No two boxes overlap.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { Point } from "../../../kit/geometry.ts";
import type { Link } from "../types.ts";

export const GAP = 16;
export const CARD_WIDTH = 320;
/** Between linked cards there is room for an arrow and its label. */
const LINK_ROOM = { LR: 104, TB: 64 };
/** The library's time grows steeply with a group's links. */
const MAX_LINKS_LAID_OUT = 80;

export interface Piece {
  id: string;
  width: number;
  height: number;
  place: Point | null;
}

export type Frame = Omit<Piece, "place"> & Point;

type Size = Pick<Piece, "width" | "height">;
type Ends = Pick<Link, "from" | "to">;

export const extentOf = (frames: Frame[]): Size => ({
  width: Math.max(0, ...frames.map(({ x, width }) => x + width)) + GAP,
  height: Math.max(0, ...frames.map(({ y, height }) => y + height)) + GAP,
});

/** Cards that have a place keep it, or give way downwards. The others fill the highest gaps, with linked ones together. */
export function arrange(pieces: Piece[], links: Ends[], room: number): Frame[] {
  const frames: Frame[] = [];
  const placed = pieces.flatMap(({ place, ...piece }) => (place ? [{ ...piece, ...place }] : []));
  for (const frame of placed.sort(inReadingOrder)) frames.push({ ...frame, y: firstGap(frames, frame, frame) });

  const taken = [...frames];
  const loose = pieces.filter(({ place }) => !place);
  for (const group of groupsOf(loose, links).flatMap((members) => shapesOf(members, links, room))) {
    const extent = extentOf(group);
    const size = { width: extent.width - GAP, height: extent.height - GAP };
    const edges = new Set(taken.flatMap(({ x, width }) => [x, x + width + GAP]));
    const columns = [GAP, ...[...edges].filter((x) => x + extent.width <= room)];
    const [corner = { x: GAP, y: GAP }] = columns
      .map((x) => ({ x, y: firstGap(taken, { x, y: GAP }, size) }))
      .sort(inReadingOrder);
    taken.push({ id: "", ...corner, ...size });
    frames.push(...group.map((frame) => ({ ...frame, x: corner.x + frame.x, y: corner.y + frame.y })));
  }
  return frames;
}

export const inReadingOrder = (a: Point, b: Point): number => a.y - b.y || a.x - b.x;

/** The least `y`, from the given one down, at which something of this size is clear of the others. */
function firstGap(others: Frame[], { x, y }: Point, { width, height }: Size): number {
  return others
    .filter((other) => other.x < x + width && x < other.x + other.width)
    .sort(inReadingOrder)
    .reduce((top, other) => (top + height + GAP <= other.y ? top : Math.max(top, other.y + other.height + GAP)), y);
}

/** The sets of cards that links join, each where its oldest card comes. */
function groupsOf(pieces: Piece[], links: Ends[]): Piece[][] {
  const groups = new Map(pieces.map((piece) => [piece.id, [piece]]));
  for (const { from, to } of links) {
    const [one, other] = [groups.get(from), groups.get(to)];
    if (!one || !other || one === other) continue;
    const joined = [...one, ...other];
    for (const { id } of joined) groups.set(id, joined);
  }
  return [...new Set(groups.values())];
}

/** A group as one shape: across if that fits, or else downwards. One that is too tangled falls into single cards. */
function shapesOf(members: Piece[], links: Ends[], room: number): Frame[][] {
  const ids = members.map(({ id }) => id);
  const within = links.filter(({ from, to }) => ids.includes(from) && ids.includes(to));
  if (within.length > 0 && within.length <= MAX_LINKS_LAID_OUT) {
    try {
      const across = ranked(members, within, "LR");
      return [extentOf(across).width + GAP <= room ? across : ranked(members, within, "TB")];
    } catch {}
  }
  return members.map(({ id, width, height }) => [{ id, width, height, x: 0, y: 0 }]);
}

function ranked(members: Piece[], links: Ends[], rankdir: keyof typeof LINK_ROOM): Frame[] {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir, nodesep: GAP, ranksep: LINK_ROOM[rankdir] });
  // The library keeps names as an object's keys, where some have a meaning.
  const name = (id: string): string => `card ${id}`;
  for (const { id, width, height } of members) graph.setNode(name(id), { width, height });
  for (const { from, to } of links) graph.setEdge(name(from), name(to), {});
  layout(graph);
  return members.map(({ id, width, height }) => {
    const { x = 0, y = 0 } = graph.node(name(id));
    return { id, width, height, x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
  });
}

/** A curve between the sides that face each other. Two links between the same cards run side by side. */
export function wire(from: Frame, to: Frame, isPaired: boolean): { path: string; middle: Point } {
  const centre = ({ x, y, width, height }: Frame): Point => ({ x: x + width / 2, y: y + height / 2 });
  const [a, b] = [centre(from), centre(to)];
  const across = Math.abs(b.x - a.x) - (from.width + to.width) / 2;
  const down = Math.abs(b.y - a.y) - (from.height + to.height) / 2;
  const [dx, dy] = across > down ? [Math.sign(b.x - a.x), 0] : [0, Math.sign(b.y - a.y)];
  const aside = isPaired ? { x: dy * 56, y: dx * 16 } : { x: 0, y: 0 };
  const start = { x: a.x + (dx * from.width) / 2 + aside.x, y: a.y + (dy * from.height) / 2 + aside.y };
  const end = { x: b.x - (dx * to.width) / 2 + aside.x, y: b.y - (dy * to.height) / 2 + aside.y };
  const tip = { x: end.x - dx * 8, y: end.y - dy * 8 };
  const middle = { x: (start.x + tip.x) / 2, y: (start.y + tip.y) / 2 };
  const bend = ({ x, y }: Point): string => (dx ? `${middle.x} ${y}` : `${x} ${middle.y}`);
  return { path: `M${start.x} ${start.y}C${bend(start)} ${bend(tip)} ${tip.x} ${tip.y}L${end.x} ${end.y}`, middle };
}
