import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { JsonApi } from "../../src/contracts/json-api.ts";
import type { Log } from "../../src/contracts/log.ts";
import { parseEach } from "../../src/kit/parse.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { Post, PostList, User } from "./wire.ts";

const PAGE_SIZE = 200;
const MAX_PAGES = 25;
const THREAD_POSTS = 30;

const ErrorBody = z.object({ message: z.string() });

export class Client extends JsonApi {
  readonly socketUrl: string;
  readonly #log: Log;
  #me: User | undefined;

  constructor(
    url: string,
    readonly token: Secret,
    { network, log }: Pick<AdapterContext, "network" | "log">,
  ) {
    const root = `${url.replace(/\/api\/v4$/, "")}/api/v4`;
    super(network, {
      name: "Mattermost",
      root,
      headers: { authorization: `Bearer ${token.reveal()}` },
      explain: (body) => ({ reason: ErrorBody.safeParse(body).data?.message }),
    });
    this.socketUrl = `${root.replace(/^http/i, "ws")}/websocket`;
    this.#log = log;
  }

  async me(signal: AbortSignal): Promise<User> {
    this.#me ??= await this.get("/users/me", User, signal);
    return this.#me;
  }

  /** The posts made after a time, oldest first. The server's own `since` goes by edits, and can leave holes. */
  async postsAfter(channel: string, time: number, signal: AbortSignal): Promise<Post[]> {
    const found: Post[] = [];
    for (let page = 0; page < MAX_PAGES; page++) {
      const path = `/channels/${encodeURIComponent(channel)}/posts?page=${page}&per_page=${PAGE_SIZE}`;
      const { order, posts } = await this.get(path, PostList, signal);
      const read = this.#read(order.map((id) => posts[id]));
      found.unshift(...read.filter(({ create_at }) => create_at > time));
      if (order.length < PAGE_SIZE || read.some(({ create_at }) => create_at <= time)) return found;
    }
    this.#log.warn(`only the newest ${found.length} posts of ${channel} are read`);
    return found;
  }

  /** The root of a reply's thread, and the replies that lead up to it, oldest first. */
  async threadBefore({ id, root_id, create_at }: Post, signal: AbortSignal): Promise<Post[]> {
    const query = `perPage=${THREAD_POSTS}&direction=up&fromCreateAt=${create_at}&fromPost=${id}`;
    const { posts } = await this.get(`/posts/${root_id}/thread?${query}`, PostList, signal);
    return this.#read(Object.values(posts)).filter((post) => post.id !== id && post.create_at <= create_at);
  }

  #read(posts: unknown[]): Post[] {
    const read = parseEach(Post, posts, (issues) => this.#log.warn(`skipped a malformed post: ${issues}`));
    return read.reverse().sort((a, b) => a.create_at - b.create_at);
  }
}
