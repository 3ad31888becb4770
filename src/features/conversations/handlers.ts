import * as z from "zod";
import type { DeadLetter } from "../../contracts/events.ts";
import type { ConversationPage } from "../../contracts/history.ts";
import type { Host } from "../../contracts/host.ts";
import { type HttpCall, readBody, readQuery } from "../../contracts/http.ts";
import { SECOND } from "../../kit/time.ts";
import { API_OWNER } from "../access/api.ts";
import { deadLetters, decide } from "./letters.ts";
import { Change, change, Reading, view } from "./manage.ts";
import { Post, post } from "./post.ts";
import { Question, trace } from "./trace.ts";
import type { ConversationView, DeadLetterPage, Sent, Trace } from "./types.ts";

const SEND_PATIENCE_MS = 5 * SECOND;

const before = z
  .string()
  .regex(/^\w{1,40}$/)
  .optional();
const Listing = z.object({
  search: z.string().trim().max(200).optional(),
  before,
  errands: z.stringbool().optional(),
  limit: z.coerce.number().int().min(1).max(200).default(30),
});
const Verdict = z.object({ action: z.enum(["retry", "drop"]), force: z.boolean().default(false) });

export const handlers = {
  list: (host: Host, { request }: HttpCall): Promise<ConversationPage> =>
    host.conversations.list(host.store, readQuery(request, Listing)),
  history: (host: Host, { request }: HttpCall): Promise<ConversationView> => view(host, readQuery(request, Reading)),
  trace: (host: Host, { request }: HttpCall): Promise<Trace> => trace(host, readQuery(request, Question)),
  dead: (host: Host, { request }: HttpCall): Promise<DeadLetterPage> =>
    deadLetters(host, readQuery(request, z.object({ before })).before),

  async change(host: Host, { request }: HttpCall): Promise<{ done: true }> {
    await change(host, await readBody(request, Change));
    return { done: true };
  },
  send: async (host: Host, { request }: HttpCall): Promise<Sent> =>
    post(host, await readBody(request, Post), API_OWNER.user, SEND_PATIENCE_MS),
  decide: async (host: Host, { request, params: { id = "" } }: HttpCall): Promise<DeadLetter> =>
    decide(host, id, { ...(await readBody(request, Verdict)), by: API_OWNER.user }),
};
