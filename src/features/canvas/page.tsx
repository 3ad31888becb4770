import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Empty, Loaded, Notice } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { useChange } from "../../web/ui/form.tsx";
import { WhenOn } from "../../web/ui/off.tsx";
import { type Actions, CardView } from "./page/card.tsx";
import { CardDialog, pathOf } from "./page/dialog.tsx";
import { inReadingOrder } from "./page/layout.ts";
import { type Places, Surface } from "./page/surface.tsx";
import { type Board, CANVAS_PATH, type Card, FEATURE, MAX_COORDINATE } from "./types.ts";

const LAST = { x: MAX_COORDINATE, y: MAX_COORDINATE };

export const Page = (): VNode => (
  <WhenOn name="Canvas" about="Have your agents put notes, checklists and charts on a board.">
    <Canvas />
  </WhenOn>
);

function Canvas(): VNode {
  const resource = useResource<Board>(CANVAS_PATH, FEATURE);
  const { problem, send } = useChange();
  const [asList, setAsList] = useState(() => matchMedia("(max-width: 720px)").matches);
  const [open, setOpen] = useState<{ card?: Card }>();
  async function post(path: string, body: object): Promise<void> {
    await send(path, { body });
    await resource.refetch();
  }
  const actions: Actions = {
    edit: (card) => setOpen({ card }),
    tick: (card, item) => post(`${pathOf(card)}/tick`, item),
  };
  const arrange = (places: Places): Promise<void> => post(`${CANVAS_PATH}/layout`, { places });

  function shown(board: Board): VNode {
    if (board.cards.length === 0)
      return <Empty title="The board is empty">Add a card, or ask your agent to put a plan or a chart here.</Empty>;
    if (!asList) return <Surface board={board} actions={actions} onArrange={arrange} />;
    return (
      <div class="widgets canvas-list">
        {board.cards
          .toSorted((a, b) => inReadingOrder(a.place ?? LAST, b.place ?? LAST))
          .map((card) => (
            <CardView key={card.id} card={card} board={board} actions={actions} />
          ))}
      </div>
    );
  }

  return (
    <Loaded resource={resource}>
      {(board) => (
        <>
          <div class="tabs canvas-tools">
            <button type="button" aria-pressed={!asList} onClick={() => setAsList(false)}>
              Board
            </button>
            <button type="button" aria-pressed={asList} onClick={() => setAsList(true)}>
              List
            </button>
            {!asList && board.cards.some(({ place }) => place) && (
              <button type="button" class="button" onClick={() => arrange([])}>
                Tidy up
              </button>
            )}
            <button type="button" class="button primary" onClick={() => setOpen({})}>
              New card
            </button>
          </div>
          {problem && <Notice tone="bad">{problem}</Notice>}
          {shown(board)}
          {open && <CardDialog {...open} board={board} refresh={resource.refresh} onClose={() => setOpen(undefined)} />}
        </>
      )}
    </Loaded>
  );
}
