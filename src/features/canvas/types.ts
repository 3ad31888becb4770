import type { WidgetData } from "../../contracts/widget.ts";
import type { Point } from "../../kit/geometry.ts";

export const FEATURE = "canvas";
export const CANVAS_PATH = "/api/v1/canvas";

export const MOST_CARDS = 200;
export const MAX_LINKS = 300;
export const MAX_TITLE_LENGTH = 120;
export const MAX_LABEL_LENGTH = 40;
export const MAX_COORDINATE = 200_000;

export const CHART_KINDS = ["bar", "line"] as const;

export interface CardData extends WidgetData {
  markdown: { text: string };
  checklist: { items: { text: string; done: boolean }[] };
  chart: { kind: (typeof CHART_KINDS)[number]; unit?: string; points: { label: string; value: number }[] };
}

export type CardType = keyof CardData;

export type Content = { [T in CardType]: { type: T; title: string; data: CardData[T] } }[CardType];

export type Card = Content & {
  id: string;
  version: number;
  /** Who changed it last. Null for the owner. */
  agent: string | null;
  at: number;
  /** Some of it came from a turn that had read untrusted content. */
  untrusted: boolean;
  /** Its top left corner, once the owner has arranged the board. */
  place: Point | null;
};

export interface Link {
  from: string;
  to: string;
  label: string;
  untrusted: boolean;
}

/** The body of `GET /api/v1/canvas`. The oldest card comes first. */
export interface Board {
  cards: Card[];
  links: Link[];
}
