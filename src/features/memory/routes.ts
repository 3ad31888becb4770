import * as z from "zod";
import { CommandError, HttpError } from "../../contracts/errors.ts";
import { type HttpCall, readBody, readQuery } from "../../contracts/http.ts";
import { API_OWNER } from "../access/api.ts";
import { eraseWithLinked } from "./erase.ts";
import * as field from "./fields.ts";
import { browse, listHolders, spacesFor } from "./manage.ts";
import { add, change, remove } from "./records.ts";
import type { MemoryHost } from "./settings.ts";
import type { HolderList } from "./types.ts";

/** Resolves to the answer's body. */
type Handler = (host: MemoryHost, call: HttpCall) => Promise<unknown>;

const Fields = z.object({
  content: field.content,
  category: field.category.optional(),
  importance: field.importance.optional(),
});

const Filter = z.object({
  kind: field.kind.optional(),
  holder: z.string().optional(),
  agent: z.string().optional(),
  search: z.string().default(""),
  before: field.id.optional(),
});

const NO_SUCH_MEMORY = "There is no such memory. It may have been forgotten.";

export const holders: Handler = async ({ store, config }): Promise<HolderList> => ({
  holders: await listHolders(store),
  agents: Object.keys(config.agents),
});

export const list: Handler = async (host, { request }) => {
  const { search, before, ...whose } = readQuery(request, Filter);
  return browse(host, await spacesFor(host.store, whose), search, before);
};

export const create: Handler = async ({ store, config, redact }, { request }) => {
  const agent = z.enum(Object.keys(config.agents)).default("default");
  const body = await readBody(
    request,
    Fields.extend({ holder: field.holder, kind: field.kind.default("person"), agent }),
  );
  const [stored] = await store.write((tx) =>
    add(tx, body, [{ ...body, content: redact(body.content), source: "owner" }]),
  );
  return stored;
};

export const edit: Handler = async ({ store, redact }, { request, params }) => {
  const { content, ...rest } = await readBody(request, Fields.partial());
  // Whoever saves the text has read it, and so vouches for it.
  const to = content === undefined ? rest : { ...rest, content: redact(content), untrusted: false };
  const changed = await store.write((tx) => change(tx, field.idIn(params.id ?? "") ?? 0, to));
  if (!changed) throw new HttpError(404, NO_SUCH_MEMORY);
  return { ...changed, content: redact(changed.content) };
};

export const forget: Handler = async ({ store }, { params }) => {
  const id = field.idIn(params.id ?? "") ?? 0;
  if ((await store.write((tx) => remove(tx, "id = ? AND transcript IS NULL", id))) > 0) return { id };
  throw new HttpError(404, NO_SUCH_MEMORY);
};

export const erase: Handler = async (host, { request }) => {
  const { user } = await readBody(request, z.object({ user: field.holder }));
  const erased = await eraseWithLinked(host, user, API_OWNER.user).catch((error) => {
    throw error instanceof CommandError ? new HttpError(409, error.message) : error;
  });
  return { erased };
};
