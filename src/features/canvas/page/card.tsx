import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Markdown } from "../../../web/chat/markdown.tsx";
import { Chart } from "../../../web/ui/chart.tsx";
import { Icon } from "../../../web/ui/icon.tsx";
import { textOf } from "../../../web/ui/values.tsx";
import { Nothing, WidgetBody } from "../../../web/ui/widgets.tsx";
import type { Board, Card, CardData } from "../types.ts";

const MAX_CHART_LABELS = 7;

export interface Actions {
  edit(card: Card): void;
  /** Resolves once the board shows the outcome. */
  tick(card: Card, item: { index: number; text: string; done: boolean }): Promise<void>;
}

interface Props {
  card: Card;
  board: Board;
  actions: Actions;
  /** What it is moved by. Without one there are no arrows either, so its links are written out. */
  handle?: ComponentChildren;
}

export function CardView({ card, board, actions, handle }: Props): VNode {
  const { id, title, agent, at, untrusted } = card;
  const links = board.links.filter(({ from }) => from === id);
  return (
    <article class={`card widget-card canvas-card canvas-${card.type}`} aria-label={title}>
      <header>
        {handle}
        <h2 dir="auto">{title}</h2>
        <button type="button" class="canvas-icon" aria-label={`Edit ${title}`} onClick={() => actions.edit(card)}>
          <Icon path="M4 20h4L19 9l-4-4L4 16zM13 7l4 4" />
        </button>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which must work by keyboard */}
      <div class="widget-body" tabIndex={0}>
        <Body card={card} actions={actions} />
      </div>
      <footer class="detail">
        {links.map(({ to, label }) => (
          <p key={to} class={handle ? "unseen" : "canvas-leads"}>
            → <bdi>{board.cards.find((other) => other.id === to)?.title}</bdi>
            {label && <bdi class="detail">: {label}</bdi>}
          </p>
        ))}
        {agent ? `Agent ${agent}` : "You"}, {textOf(at, "datetime")}
        {untrusted && " · drew on untrusted content"}
      </footer>
    </article>
  );
}

function Body({ card, actions }: Pick<Props, "card" | "actions">): VNode {
  if (card.type === "markdown") return <Markdown text={card.data.text} />;
  if (card.type === "chart") return card.data.points.length > 0 ? <Series {...card.data} /> : <Nothing />;
  if (card.type !== "checklist") return <WidgetBody output={card} />;
  if (card.data.items.length === 0) return <Nothing />;
  return (
    <ul class="rows">
      {card.data.items.map(({ text, done }, index) => (
        <Item key={index} text={text} done={done} onTick={(done) => actions.tick(card, { index, text, done })} />
      ))}
    </ul>
  );
}

const Series = ({ kind, unit = "", points }: CardData["chart"]): VNode => (
  <Chart
    points={points.map((point) => ({ ...point, detail: `${textOf(point.value, "number")} ${unit}`.trim() }))}
    line={kind === "line"}
    labelEvery={points.length <= MAX_CHART_LABELS ? 1 : Math.ceil(points.length / 4)}
  />
);

function Item({ text, done, onTick }: { text: string; done: boolean; onTick(done: boolean): Promise<void> }): VNode {
  const [pending, setPending] = useState<{ done: boolean }>();
  async function tick(wanted: { done: boolean }): Promise<void> {
    setPending(wanted);
    await onTick(wanted.done);
    setPending((now) => (now === wanted ? undefined : now));
  }
  return (
    <li>
      <label>
        <input
          type="checkbox"
          checked={pending?.done ?? done}
          onChange={({ currentTarget }) => tick({ done: currentTarget.checked })}
        />
        <bdi>{text}</bdi>
      </label>
    </li>
  );
}
