import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Notice, Row } from "../../../web/ui/components.tsx";
import { Dialog, Field, Form, useChange, useFields } from "../../../web/ui/form.tsx";
import { type Board, CANVAS_PATH, type Card, type CardType, MAX_LABEL_LENGTH, MAX_TITLE_LENGTH } from "../types.ts";
import { DataFields } from "./fields.tsx";
import { type Entry, filled, SHAPES } from "./forms.ts";

export const pathOf = ({ id }: Card): string => `${CANVAS_PATH}/cards/${encodeURIComponent(id)}`;

interface Props {
  /** As it was when the dialog opened. None for a new card. */
  card?: Card;
  board: Board;
  refresh(): void;
  onClose(): void;
}

export function CardDialog({ card, board, refresh, onClose }: Props): VNode {
  const { problem, send } = useChange(refresh);
  const { values, bind } = useFields({ title: card?.title ?? "" });
  const [type, setType] = useState<CardType>(card?.type ?? "markdown");
  const [typed, setTyped] = useState<Partial<Record<CardType, Entry>>>(card ? { [card.type]: card.data } : {});
  const data = typed[type] ?? SHAPES[type].blank;
  const latest = board.cards.find(({ id }) => id === card?.id);
  const isOutdated = card && latest?.version !== card.version;

  async function save(): Promise<void> {
    const body = { id: card?.id, version: latest?.version, type, title: values.title, data: filled(type, data) };
    if (await send(`${CANVAS_PATH}/cards`, { body })) onClose();
  }
  async function remove(doomed: Card): Promise<void> {
    if (confirm(`Remove "${doomed.title}" from the board?`) && (await send(pathOf(doomed), { method: "DELETE" })))
      onClose();
  }

  return (
    <Dialog title={card ? "Edit card" : "New card"} onClose={onClose}>
      <Form onSubmit={save}>
        <Field label="Title" wide={Boolean(card)}>
          <input required autofocus maxLength={MAX_TITLE_LENGTH} {...bind("title")} />
        </Field>
        {!card && (
          <Field label="Type">
            <select value={type} onInput={({ currentTarget }) => setType(currentTarget.value as CardType)}>
              {Object.entries(SHAPES).map(([value, { name }]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
        )}
        <DataFields type={type} data={data} onChange={(next) => setTyped({ ...typed, [type]: next })} />
        <div class="wide canvas-buttons">
          {problem && <Notice tone="bad">{problem}</Notice>}
          {isOutdated && (
            <Notice tone="warn">
              This card was {latest ? "changed" : "removed"} after you opened it. Saving undoes that.
            </Notice>
          )}
          <button type="submit" class="button primary">
            {isOutdated ? "Save anyway" : "Save"}
          </button>
          {latest && (
            <button type="button" class="button" onClick={() => remove(latest)}>
              Remove card
            </button>
          )}
        </div>
      </Form>
      {latest && board.cards.length > 1 && <Links card={latest} board={board} refresh={refresh} />}
    </Dialog>
  );
}

function Links({ card, board, refresh }: Required<Omit<Props, "onClose">>): VNode {
  const { problem, send } = useChange(refresh);
  const { values, bind, reset } = useFields({ to: "", label: "" });
  const set = (body: object): Promise<boolean> => send(`${CANVAS_PATH}/links`, { body });
  const titleOf = (id: string): string => board.cards.find((each) => each.id === id)?.title ?? id;
  const links = board.links.filter(({ from, to }) => from === card.id || to === card.id);
  const others = board.cards.filter(({ id }) => id !== card.id);
  return (
    <section class="canvas-links" aria-label="Links">
      {problem && <Notice tone="bad">{problem}</Notice>}
      <ul class="rows">
        {links.map(({ from, to, label }) => (
          <Row
            key={`${from} ${to}`}
            title={from === card.id ? `→ ${titleOf(to)}` : `← ${titleOf(from)}`}
            detail={label}
          >
            <button type="button" class="button" onClick={() => set({ from, to, remove: true })}>
              Unlink
            </button>
          </Row>
        ))}
      </ul>
      <Form onSubmit={async () => (await set({ from: card.id, ...values })) && reset()}>
        <Field label="Link to">
          <select required {...bind("to")}>
            <option value="">Choose a card</option>
            {others.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Label of the link">
          <input maxLength={MAX_LABEL_LENGTH} {...bind("label")} />
        </Field>
        <button type="submit" class="button">
          Link
        </button>
      </Form>
    </section>
  );
}
