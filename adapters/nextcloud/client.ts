import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { JsonApi } from "../../src/contracts/json-api.ts";
import type { Log } from "../../src/contracts/log.ts";
import type { RequestOptions } from "../../src/kit/network.ts";
import { detail, parseEach } from "../../src/kit/parse.ts";
import type { HttpResponse } from "../../src/kit/response.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { SECOND, withDeadline } from "../../src/kit/time.ts";
import { Message, ocs, Room } from "./wire.ts";

export interface Account {
  url: string;
  username: string;
  password: Secret;
}

export interface Page {
  messages: Message[];
  /** Where the next page starts. It can lie beyond the messages, since some are hidden from paw. */
  last: number;
}

export const ROOMS = "/ocs/v2.php/apps/spreed/api/v4/room";
export const chatPath = (room: string): string => `/ocs/v2.php/apps/spreed/api/v1/chat/${encodeURIComponent(room)}`;

const PAGE_SIZE = 200;
const MAX_HISTORY_PAGES = 25;
const DEADLINE_MS = 20 * SECOND;

const List = ocs(z.array(z.unknown()));
const Self = ocs(z.object({ id: z.coerce.string() }));
const ErrorBody = z.object({
  ocs: z.object({ meta: z.object({ message: z.string() }), data: detail(z.object({ error: z.string() })) }),
});

export class Client extends JsonApi {
  readonly #log: Log;
  #self: string | undefined;

  constructor(
    { url, username, password }: Account,
    { network, log, conceal }: Pick<AdapterContext, "network" | "log" | "conceal">,
  ) {
    const credentials = Buffer.from(`${username}:${password.reveal()}`).toString("base64");
    conceal(credentials);
    super(network, {
      name: "Nextcloud",
      root: url,
      headers: { authorization: `Basic ${credentials}`, "ocs-apirequest": "true", accept: "application/json" },
      explain(body) {
        const { meta, data } = ErrorBody.safeParse(body).data?.ocs ?? {};
        return { reason: meta?.message || data?.error };
      },
    });
    this.#log = log;
  }

  /** The account's user id, which need not be the name that it signs in with. */
  async self(signal: AbortSignal): Promise<string> {
    this.#self ??= (await this.get("/ocs/v2.php/cloud/user", Self, signal)).id;
    return this.#self;
  }

  /** Those that have changed since a time, and the server's time for the next call. Both are in seconds. */
  rooms(since: number | undefined, signal: AbortSignal): Promise<{ rooms: Room[]; at: number }> {
    return withDeadline(DEADLINE_MS, signal, async (limited) => {
      const response = await this.request(since ? `${ROOMS}?modifiedSince=${since}` : ROOMS, { signal: limited });
      const at = Number(response.headers["x-nextcloud-talk-modified-before"]) || Math.floor(Date.now() / SECOND);
      return { rooms: await this.#list(response, Room), at };
    });
  }

  /** The messages after one, oldest first, waiting this long for any. `undefined` when there are none. */
  after(room: string, id: number, waitSeconds: number, signal: AbortSignal): Promise<Page | undefined> {
    return this.#page(room, `lookIntoFuture=1&lastKnownMessageId=${id}&timeout=${waitSeconds}`, waitSeconds, signal);
  }

  /** The newest message that passes a test, else the oldest within reach. `undefined` when the history ends first. */
  async lookBack(room: string, test: (message: Message) => boolean, signal: AbortSignal): Promise<Message | undefined> {
    let page: Page | undefined;
    for (let pages = 0; pages < MAX_HISTORY_PAGES; pages++) {
      page = await this.#page(room, `lookIntoFuture=0${page ? `&lastKnownMessageId=${page.last}` : ""}`, 0, signal);
      const found = page?.messages.find(test);
      if (!page || found) return found;
    }
    return page?.messages.at(-1);
  }

  /** A WebDAV request for a path in the account's files. */
  async file(path: string[], options: RequestOptions & { signal: AbortSignal }): Promise<HttpResponse> {
    if (path.includes("..")) throw new SendError("rejected", "the file's path leaves the account's folder");
    const segments = [await this.self(options.signal), ...path.filter(Boolean)];
    return this.request(`/remote.php/dav/files/${segments.map(encodeURIComponent).join("/")}`, options);
  }

  #page(room: string, query: string, waitSeconds: number, signal: AbortSignal): Promise<Page | undefined> {
    return withDeadline(waitSeconds * SECOND + DEADLINE_MS, signal, async (limited) => {
      const response = await this.request(`${chatPath(room)}?${query}&limit=${PAGE_SIZE}`, { signal: limited });
      if (response.status === 304) return void response.discard();
      const messages = await this.#list(response, Message);
      const last = Number(response.headers["x-chat-last-given"]) || messages.at(-1)?.id;
      return last === undefined ? undefined : { messages, last };
    });
  }

  async #list<T>(response: HttpResponse, item: z.ZodType<T>): Promise<T[]> {
    const skipped = (issues: string): void => this.#log.warn(`skipped a malformed entry: ${issues}`);
    return parseEach(item, await this.parse(response, List), skipped);
  }
}
