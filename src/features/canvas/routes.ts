import * as z from "zod";
import type { Author } from "../../contracts/author.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpRoute, readBody } from "../../contracts/http.ts";
import type { Tx } from "../../contracts/store.ts";
import { API_OWNER } from "../access/api.ts";
import { record } from "../audit/api.ts";
import type { Cards } from "./cards.ts";
import { cardId, linking, placing } from "./input.ts";
import { allLinks, setLink } from "./links.ts";
import { lock } from "./schema.ts";
import { type Board, CANVAS_PATH, MAX_COORDINATE, MOST_CARDS } from "./types.ts";

const OWNER: Author = { caller: API_OWNER.user };

const coordinate = z.int().min(0).max(MAX_COORDINATE);
const arranging = z.object({ places: z.array(z.object({ id: cardId, x: coordinate, y: coordinate })).max(MOST_CARDS) });
const ticking = z.object({ index: z.int().min(0), text: z.string(), done: z.boolean() });

const audit = (tx: Tx, action: string, subject: string): Promise<void> =>
  record(tx, { kind: "canvas", action, subject, actor: OWNER.caller });

export function routes(host: Host, cards: Cards): HttpRoute[] {
  const board = async (): Promise<Board> => ({ cards: await cards.all(host.store), links: await allLinks(host) });
  /** Without a `body` it is a DELETE. */
  const change = <Body>(
    path: string,
    body: z.ZodType<Body> | undefined,
    make: (tx: Tx, body: Body, id: string) => Promise<unknown>,
  ): HttpRoute => ({
    method: body ? "POST" : "DELETE",
    path: CANVAS_PATH + path,
    access: "owner",
    async handle({ request, params: { id = "" } }) {
      const input = (body && (await readBody(request, body))) as Body;
      return Response.json((await host.store.write((tx) => make(tx, input, id))) ?? {});
    },
  });
  return [
    { method: "GET", path: CANVAS_PATH, access: "owner", handle: async () => Response.json(await board()) },
    change("/cards", placing, async (tx, input) => {
      await lock(tx);
      const id = await cards.idFor(tx, input);
      const action = (await cards.find(tx, id)) ? "edited" : "added";
      await cards.place(tx, OWNER, id, input);
      await audit(tx, action, id);
      return { id };
    }),
    change("/cards/:id/tick", ticking, async (tx, input, id) => {
      await cards.tick(tx, OWNER, id, input);
      await audit(tx, input.done ? "ticked" : "unticked", id);
    }),
    change("/cards/:id", undefined, async (tx, _body, id) => {
      await cards.remove(tx, id);
      await audit(tx, "removed", id);
    }),
    change("/links", linking, async (tx, input) => {
      await setLink(host, tx, OWNER, input);
      await audit(tx, input.remove ? "unlinked" : "linked", `${input.from} to ${input.to}`);
    }),
    change("/layout", arranging, (tx, { places }) => cards.arrange(tx, places)),
  ];
}
