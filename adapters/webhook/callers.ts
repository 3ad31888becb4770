import * as z from "zod";
import type { Peers } from "../../src/contracts/adapter.ts";
import { newId } from "../../src/kit/id.ts";
import { Recent } from "../../src/kit/recent.ts";
import { atMost, type Deferred, deferred, MINUTE, SECOND } from "../../src/kit/time.ts";

/** A waiting request is answered just after its reply is queued. */
const RESPONSE_LAG_MS = 2 * SECOND;
const LONGEST_WAIT_MS = 11 * MINUTE;
const REMEMBERED = 10_000;

const Answered = z.object({ id: z.string(), reply: z.string() });
/** A request has begun in a `chat`, or has ended, with the reply to a `turn` if it carried one. */
const News = z.object({ request: z.string(), chat: z.string().optional(), turn: z.string().optional() });
type News = z.infer<typeof News>;

/**
 * Knows which replies went out in a response, on any node, so that they need not go to `reply_url` too. It is in memory
 * on purpose: a restart ends the waiting requests, and their replies then take the other way.
 */
export class Callers {
  /** The open requests, oldest first, which is the order of their turns. */
  readonly #open = new Map<string, { chat: string; at: number; ended: Deferred<void> }>();
  readonly #answered = new Recent<true>(REMEMBERED);

  constructor(private readonly peers: Peers) {
    peers.hear((news) => this.#learn(News.parse(news)));
  }

  watch(chat: string, response: Promise<Response>, hungUp: AbortSignal): void {
    const request = newId();
    const spread = (news: News): void => {
      this.#learn(news);
      this.peers.tell(news);
    };
    const turnIn = async (sent: Response): Promise<string | undefined> =>
      hungUp.aborted || sent.status !== 200 ? undefined : Answered.parse(await sent.clone().json()).id;
    spread({ request, chat });
    void response
      .then(turnIn)
      .catch(() => undefined)
      .then((turn) => spread({ request, turn }));
  }

  async received(chat: string, turn: string | undefined): Promise<boolean> {
    if (turn === undefined) return false;
    // A node that dies tells nobody that its requests have ended.
    for (const [request, { at }] of this.#open) if (Date.now() - at > LONGEST_WAIT_MS) this.#open.delete(request);
    const first = [...this.#open.values()].find((open) => open.chat === chat);
    if (first && !this.#answered.has(turn)) await atMost(RESPONSE_LAG_MS, first.ended.promise);
    return this.#answered.has(turn);
  }

  #learn({ request, chat, turn }: News): void {
    if (chat !== undefined) {
      this.#open.set(request, { chat, at: Date.now(), ended: deferred() });
      return;
    }
    if (turn !== undefined) this.#answered.set(turn, true);
    this.#open.get(request)?.ended.resolve();
    this.#open.delete(request);
  }
}
