// The board. Arrows are SVG, and over them each card is real HTML, measured so that none covers another.
import type { ComponentProps, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Point } from "../../../kit/geometry.ts";
import { Arrowhead, at, STEPS, sized, useWidth, ZoomButtons } from "../../../web/ui/graph.tsx";
import { Icon } from "../../../web/ui/icon.tsx";
import { type Board, type Card, type Link, MAX_COORDINATE } from "../types.ts";
import { type Actions, CardView } from "./card.tsx";
import { arrange, CARD_WIDTH, extentOf, type Frame, GAP, wire } from "./layout.ts";

const GRID = 8;
const KEY_STEP = { plain: 3 * GRID, shifted: CARD_WIDTH + GAP };
const GUESSED_HEIGHT = 160;

export type Places = (Point & { id: string })[];

/** A card on its way. `grip` is where in it the pointer holds it. */
type Held = Point & { id: string; grip?: Point };

const widthOf = (card: Card): number =>
  card.type === "table" && card.data.columns.length > 2 ? 2 * CARD_WIDTH + GAP : CARD_WIDTH;
const snapped = (value: number): number => Math.min(MAX_COORDINATE, Math.max(GAP, Math.round(value / GRID) * GRID));

/** The cards' heights, by id. */
function useHeights(sheet: HTMLElement | null, cards: Card[]): Map<string, number> {
  const [heights, setHeights] = useState(new Map<string, number>());
  useLayoutEffect(() => {
    const slots = [...(sheet?.querySelectorAll<HTMLElement>(".canvas-slot") ?? [])];
    const measure = (): void => setHeights(new Map(slots.map((slot) => [slot.dataset.id ?? "", slot.offsetHeight])));
    const observer = new ResizeObserver(measure);
    for (const slot of slots) observer.observe(slot);
    return () => observer.disconnect();
  }, [sheet, cards.map(({ id }) => id).join()]);
  return heights;
}

interface Props {
  board: Board;
  actions: Actions;
  /** Resolves once the board shows the outcome. */
  onArrange(places: Places): Promise<void>;
}

export function Surface({ board, actions, onArrange }: Props): VNode {
  const view = useRef<HTMLDivElement>(null);
  const [sheet, setSheet] = useState<HTMLDivElement | null>(null);
  const room = useWidth(view);
  const heights = useHeights(sheet, board.cards);
  const [scale, setScale] = useState(1);
  const [held, setHeld] = useState<Held>();
  const [saving, setSaving] = useState<Places>();
  const [news, setNews] = useState("");

  const pieces = board.cards.map((card) => {
    const { x, y } = saving?.find(({ id }) => id === card.id) ?? card.place ?? {};
    const place = x === undefined || y === undefined ? null : { x, y };
    return { id: card.id, width: widthOf(card), height: heights.get(card.id) ?? GUESSED_HEIGHT, place };
  });
  const resting = useMemo(() => arrange(pieces, board.links, room), [JSON.stringify([pieces, board.links]), room]);
  const frames = resting.map((frame) => (frame.id === held?.id ? { ...frame, x: held.x, y: held.y } : frame));
  const extent = extentOf([...resting, ...frames]);

  useLayoutEffect(() => {
    if (held && !held.grip) document.activeElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [held]);

  /** Every card keeps the place where it is seen, or moving one would shuffle the others. */
  async function drop(): Promise<void> {
    setHeld(undefined);
    const start = resting.find(({ id }) => id === held?.id);
    if (!held || !start || (start.x === held.x && start.y === held.y)) return;
    const places = frames.map(({ id, x, y }) => ({ id, x, y }));
    setSaving(places);
    setNews(`Moved to ${held.x} across, ${held.y} down.`);
    await onArrange(places);
    setSaving((now) => (now === places ? undefined : now));
  }
  function pointed({ clientX, clientY }: PointerEvent): Point {
    const { left = 0, top = 0 } = sheet?.getBoundingClientRect() ?? {};
    return { x: (clientX - left) / scale, y: (clientY - top) / scale };
  }
  const handling = ({ id, x, y }: Frame): ComponentProps<"button"> => ({
    onPointerDown(event) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      setHeld({ id, x, y, grip: { x: pointed(event).x - x, y: pointed(event).y - y } });
    },
    onPointerMove(event) {
      if (held?.id !== id || !held.grip) return;
      setHeld({ ...held, x: snapped(pointed(event).x - held.grip.x), y: snapped(pointed(event).y - held.grip.y) });
    },
    onPointerUp: drop,
    onPointerCancel: () => setHeld(undefined),
    onBlur: () => held?.id === id && !held.grip && drop(),
    onKeyDown(event) {
      const [step, far] = [STEPS[event.key], event.shiftKey ? KEY_STEP.shifted : KEY_STEP.plain];
      if (step) setHeld({ id, x: snapped(x + step[0] * far), y: snapped(y + step[1] * far) });
      else if (event.key === "Escape") setHeld(undefined);
      else if (event.key === "Enter" || event.key === " ") void drop();
      else return;
      event.preventDefault();
    },
  });

  return (
    <section class="card graph canvas-board" aria-label="Board">
      <div class="graph-view" ref={view}>
        <div class="canvas-extent" style={sized(extent.width * scale, extent.height * scale)}>
          <div
            class="canvas-sheet"
            ref={setSheet}
            style={{ ...sized(extent.width, extent.height), scale: String(scale) }}
          >
            <Wires links={board.links} frames={frames} />
            {board.cards.map((card) => {
              const frame = frames.find(({ id }) => id === card.id);
              const handle = frame && (
                <button
                  type="button"
                  class="canvas-icon canvas-handle"
                  aria-label={`Move ${card.title}`}
                  aria-describedby="canvas-keys"
                  {...handling(frame)}
                >
                  <Icon path="M9 6h.01M9 12h.01M9 18h.01M15 6h.01M15 12h.01M15 18h.01" />
                </button>
              );
              return (
                <div
                  key={card.id}
                  data-id={card.id}
                  class={held?.id === card.id ? "canvas-slot held" : "canvas-slot"}
                  style={{ ...(frame && at(frame)), width: `${widthOf(card)}px` }}
                >
                  <CardView card={card} board={board} actions={actions} handle={handle} />
                </div>
              );
            })}
          </div>
        </div>
      </div>
      <footer>
        <p class="detail" id="canvas-keys">
          Drag a card by its title.<span class="graph-keys"> Or move it with the arrow keys, then press Enter.</span>
        </p>
        <ZoomButtons scale={scale} view={view} extent={extent} onZoom={setScale} />
      </footer>
      <p class="unseen" aria-live="polite">
        {news}
      </p>
    </section>
  );
}

/** Each card tells a screen reader of its own links. */
function Wires({ links, frames }: { links: Link[]; frames: Frame[] }): VNode {
  const wires = links.flatMap(({ from, to, label }) => {
    const [start, end] = [from, to].map((wanted) => frames.find(({ id }) => id === wanted));
    const isPaired = links.some((other) => other.from === to && other.to === from);
    return start && end ? [{ key: `${from} ${to}`, label, ...wire(start, end, isPaired) }] : [];
  });
  return (
    <div class="canvas-wires" aria-hidden="true">
      <svg aria-hidden="true">
        <defs>
          <Arrowhead id="canvas-arrow" />
        </defs>
        {wires.map(({ key, path }) => (
          <path key={key} d={path} marker-end="url(#canvas-arrow)" />
        ))}
      </svg>
      {wires.map(
        ({ key, label, middle }) =>
          label && (
            <bdi key={key} style={at(middle)}>
              {label}
            </bdi>
          ),
      )}
    </div>
  );
}
