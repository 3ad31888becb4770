import * as z from "zod";
import { authorOf, quoting } from "../../contracts/author.ts";
import type { Host } from "../../contracts/host.ts";
import { defineTool, type Tool } from "../../contracts/tool.ts";
import { page } from "../../kit/passage.ts";
import { type Cards, checkCard } from "./cards.ts";
import { cardId, linking, placing } from "./input.ts";
import { allLinks, checkLink, setLink } from "./links.ts";
import { toolNames } from "./settings.ts";
import type { Card, Link } from "./types.ts";

// Each change is made in its result's own transaction, so a rerun repeats nothing.
const WRITES = { risk: "write", profile: "coding", onCrash: "rerun" } as const;

/** What an "always" covers. */
const BOARD = { scope: "the canvas" };

const headline = ({ id, title, type, version, agent }: Card): string =>
  `${id}: ${title} (${type}, version ${version} by ${agent ? `agent ${agent}` : "the owner"})`;
const arrow = ({ from, to, label }: Link): string => `${from} -> ${to}${label && `: ${label}`}`;

export const tools = (host: Host, cards: Cards): Tool[] => [
  defineTool({
    name: "canvas_read",
    description: "List the canvas's cards and links, or with an id read one card.",
    input: z.object({ id: cardId.or(z.literal("")).optional(), offset: z.int().min(0).optional() }),
    risk: "read",
    profile: "minimal",
    onCrash: "rerun",
    briefing: async () => `The owner's dashboard has a canvas: a board of cards. Its tools: ${toolNames.join(", ")}.`,
    async run({ id, offset }) {
      if (id) await checkCard(host.store, id);
      const card = id && (await cards.find(host.store, id));
      if (card) return quoting([card], `${headline(card)}\n${JSON.stringify(card.data)}`);
      const [all, links] = [await cards.all(host.store), await allLinks(host)];
      const lines = [...all.map(headline), ...links.map(arrow)].join("\n") || "The board is empty.";
      return quoting([...all, ...links], page(lines, offset || 1, Number.POSITIVE_INFINITY));
    },
  }),
  defineTool({
    ...WRITES,
    name: "canvas_place",
    description: "Place a card on the canvas, or update one: a note, checklist, chart, table or figure.",
    input: placing,
    async assess(input, context) {
      await cards.foresee(host.store, authorOf(context), await cards.idFor(host.store, input), input);
      return BOARD;
    },
    async run(input, context) {
      const id = await cards.idFor(host.store, input);
      return {
        text: `${(await cards.find(host.store, id)) ? "Updated" : "Placed"} card ${id}.`,
        commit: (tx) => cards.place(tx, authorOf(context), id, input),
      };
    },
  }),
  defineTool({
    ...WRITES,
    name: "canvas_link",
    description: "Draw an arrow between two cards of the canvas, or `remove` it.",
    input: linking,
    assess: (input) => checkLink(host.store, input).then(() => BOARD),
    run: async (input, context) => ({
      text: `${input.remove ? "Unlinked" : "Linked"} ${input.from} and ${input.to}.`,
      commit: (tx) => setLink(host, tx, authorOf(context), input),
    }),
  }),
  defineTool({
    ...WRITES,
    name: "canvas_remove",
    description: "Remove a card from the canvas, with its links.",
    input: z.object({ id: cardId }),
    assess: ({ id }) => checkCard(host.store, id).then(() => BOARD),
    run: async ({ id }) => ({ text: `Removed card ${id}.`, commit: (tx) => cards.remove(tx, id) }),
  }),
];
