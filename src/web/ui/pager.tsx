import type { VNode } from "preact";

interface Props<Cursor> {
  /** The `before` of each page that was turned to. */
  trail: Cursor[];
  next: Cursor | undefined;
  onTurn(trail: Cursor[]): void;
  /** Stands before the buttons. With one, they show even when there is only one page. */
  note?: string;
}

export function Pager<Cursor>({ trail, next, onTurn, note }: Props<Cursor>): VNode | null {
  if (trail.length === 0 && next === undefined && !note) return null;
  const turnTo = (label: string, to: Cursor[] | undefined): VNode => (
    <button type="button" class="button" disabled={!to} onClick={() => to && onTurn(to)}>
      {label}
    </button>
  );
  return (
    <div class="pager">
      {note && <p class="detail">{note}</p>}
      {turnTo("Newer", trail.length > 0 ? trail.slice(0, -1) : undefined)}
      {turnTo("Older", next !== undefined && !trail.includes(next) ? [...trail, next] : undefined)}
    </div>
  );
}
