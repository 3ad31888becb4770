import * as z from "zod";
import type { Author } from "../../contracts/author.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpRoute, readBody, readQuery } from "../../contracts/http.ts";
import type { Tx } from "../../contracts/store.ts";
import { API_OWNER } from "../access/api.ts";
import { record } from "../audit/api.ts";
import { type Change, replace, restore } from "./changes.ts";
import { exported } from "./export.ts";
import { content, query, title, version } from "./input.ts";
import { Shelf } from "./shelf.ts";
import { type Detail, DOCUMENTS_PATH, FORMATS } from "./types.ts";
import type { Writer } from "./writer.ts";

const OWNER: Author = { caller: API_OWNER.user };

const options = z.object({
  search: query.optional(),
  version: z.coerce.number().pipe(version).optional(),
  format: z.enum(FORMATS).default("md"),
});

const audit = (tx: Tx, action: string, subject: string): Promise<void> =>
  record(tx, { kind: "document", action, subject, actor: OWNER.caller });

const detailOf = async (shelf: Shelf, id: string, version?: number): Promise<Detail> => ({
  ...(await shelf.read(id, version)),
  history: await shelf.history(id),
});

function route(
  method: HttpRoute["method"],
  path: string,
  serve: (request: Request, id: string) => Promise<object>,
): HttpRoute {
  return {
    method,
    path: DOCUMENTS_PATH + path,
    access: "owner",
    async handle({ request, params }) {
      const answer = await serve(request, params.id ?? "");
      return answer instanceof Response ? answer : Response.json(answer);
    },
  };
}

export function routes(host: Host, writer: Writer): HttpRoute[] {
  const shelf = new Shelf(host, host.store);
  const apply = (id: string, action: string, change: Change): Promise<Detail> =>
    host.store.write(async (tx) => {
      await writer.change(tx, OWNER, id, change);
      await audit(tx, action, id);
      return detailOf(new Shelf(host, tx), id);
    });
  return [
    route("GET", "", async (request) => ({ documents: await shelf.list(readQuery(request, options).search) })),
    route("POST", "", async (request) => {
      const text = await readBody(request, z.object({ title, content: content.default("") }));
      return host.store.write(async (tx) => {
        const id = await writer.create(tx, OWNER, text);
        await audit(tx, "created", id);
        return detailOf(new Shelf(host, tx), id);
      });
    }),
    route("GET", "/:id", (request, id) => detailOf(shelf, id, readQuery(request, options).version)),
    route("POST", "/:id", async (request, id) => {
      const { version: seen, ...text } = await readBody(request, z.object({ version, title, content }));
      return apply(id, "edited", replace(seen, text));
    }),
    route("POST", "/:id/restore", async (request, id) =>
      apply(id, "restored", restore((await readBody(request, z.object({ version }))).version)),
    ),
    route("DELETE", "/:id", (_request, id) =>
      host.store.write(async (tx) => {
        await writer.remove(tx, id);
        await audit(tx, "removed", id);
        return { removed: id };
      }),
    ),
    route("GET", "/:id/export", async (request, id) => {
      const { name, mime, text } = await exported(await shelf.read(id), readQuery(request, options).format);
      const headers = {
        "content-type": `${mime}; charset=utf-8`,
        "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
      };
      return new Response(text, { headers });
    }),
  ];
}
