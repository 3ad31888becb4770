import { integer, table } from "../../contracts/settings.ts";
import { MOST_CARDS } from "./types.ts";

export const settings = { root: { canvas: table({ max_cards: integer(1, MOST_CARDS).default(100) }).optional() } };

export const toolNames = ["canvas_read", "canvas_place", "canvas_link", "canvas_remove"];
