export type Leaf =
  /** A "url" is an address written out in the text, which must reach the reader byte for byte. */
  { type: "text" | "url" | "code" | "rule"; text: string } | { type: "fence"; text: string; language: string };

export type Branch = { children: Node[] } & (
  | { type: "document" | "paragraph" | "quote" | "list" | "table" | "row" | "cell" | "bold" | "italic" | "strike" }
  | { type: "heading"; depth: number }
  | { type: "item"; number: number | undefined }
  | { type: "link"; href: string }
);

export type Node = Leaf | Branch;

export const text = (value: string): Leaf => ({ type: "text", text: value });
export const paragraph = (children: Node[]): Branch => ({ type: "paragraph", children });

export const textOf = (node: Node): string => ("text" in node ? node.text : node.children.map(textOf).join(""));

/** A node with the range of `Layout.text` that it covers. */
export interface Placed {
  node: Node;
  start: number;
  end: number;
  children: Placed[];
}

/** A tree laid over the text that a reader sees. Any range of that text can be written as well-nested markup. */
export interface Layout {
  text: string;
  root: Placed;
  fences: Placed[];
}

const BETWEEN_CHILDREN: Partial<Record<Node["type"], string>> = {
  document: "\n\n",
  quote: "\n\n",
  list: "\n",
  item: "\n",
  table: "\n",
  row: " ",
};

export function layOut(children: Node[]): Layout {
  let seen = "";
  const fences: Placed[] = [];
  const place = (node: Node): Placed => {
    const placed: Placed = { node, start: seen.length, end: 0, children: [] };
    if (node.type === "fence") fences.push(placed);
    if ("text" in node) seen += node.text;
    for (const child of "children" in node ? node.children : []) {
      if (placed.children.length > 0) seen += BETWEEN_CHILDREN[node.type] ?? "";
      placed.children.push(place(child));
    }
    placed.end = seen.length;
    return placed;
  };
  const root = place({ type: "document", children });
  return { text: seen, root, fences };
}

/** Those of some siblings that reach into a range. */
export function within(siblings: Placed[], from: number, to: number): Placed[] {
  const firstWhere = (holds: (placed: Placed) => boolean): number =>
    lastWhere(0, siblings.length, (count) => !holds(siblings[count - 1] as Placed));
  return siblings.slice(
    firstWhere(({ end }) => end > from),
    firstWhere(({ start }) => start >= to),
  );
}

/** The greatest number above `low` and up to `high` that `holds`, by bisection; `low` if there is none. */
function lastWhere(low: number, high: number, holds: (value: number) => boolean): number {
  if (low >= high) return low;
  const middle = Math.ceil((low + high) / 2);
  return holds(middle) ? lastWhere(middle, high, holds) : lastWhere(low, middle - 1, holds);
}
