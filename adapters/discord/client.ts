import { DiscordAPIError, type InternalRequest, RateLimitError, REST, RequestMethod } from "discord.js";
import * as z from "zod";
import { SendError } from "../../src/contracts/errors.ts";
import type { Network } from "../../src/kit/network.ts";
import { describeIssues } from "../../src/kit/parse.ts";
import { Secret } from "../../src/kit/secret.ts";
import { oneLine } from "../../src/kit/text.ts";
import { HOUR, SECOND, withDeadline } from "../../src/kit/time.ts";

type Route = InternalRequest["fullRoute"];
type Options = Pick<InternalRequest, "body" | "files" | "query">;

const READ_DEADLINE_MS = 20 * SECOND;
const FILE_HOSTS = /^https:\/\/(cdn\.discordapp\.com|media\.discordapp\.net)$/;
const Wait = z.object({ retry_after: z.number().min(0), global: z.boolean().optional() });

/** Discord said no. */
export class Refusal extends SendError {
  constructor(
    readonly status: number,
    reason: string,
    /** Discord's own number for the cause. */
    readonly code?: number,
    retryAfterMs?: number,
  ) {
    super(SendError.fromStatus(status, "").kind, `Discord answered ${status}: ${oneLine(reason, 300)}`, retryAfterMs);
  }
}

export const isRejection = (error: unknown): error is Refusal => error instanceof Refusal && error.kind === "rejected";

const tooFast = (waitMs: number | undefined): Refusal => new Refusal(429, "too many requests", undefined, waitMs);

/** Each method makes one attempt, and throws a `Refusal` or what the network layer threw. */
export class Client {
  readonly #rest: REST;
  #blockedUntil = 0;

  constructor(
    readonly token: Secret,
    readonly apiUrl: string,
    private readonly network: Network,
  ) {
    // The SDK still reads the rate-limit headers, and refuses at once a call that would earn a 429. It never waits or
    // tries again, and deadlines are the callers'.
    this.#rest = new REST({
      api: apiUrl,
      makeRequest: (url, init) => this.#fetch(url, init as RequestInit) as ReturnType<REST["queueRequest"]>,
      retries: 0,
      rejectOnRateLimit: () => true,
      globalRequestsPerSecond: Number.POSITIVE_INFINITY,
      timeout: HOUR,
      hashSweepInterval: 0,
      handlerSweepInterval: 0,
    });
  }

  async get<T>(route: Route, shape: z.ZodType<T>, signal: AbortSignal, query?: Record<string, string>): Promise<T> {
    return expected(shape, await this.call(RequestMethod.Get, route, { query: new URLSearchParams(query) }, signal));
  }

  call(method: RequestMethod, fullRoute: Route, options: Options, parent: AbortSignal): Promise<unknown> {
    // In place of the SDK's sweepers, whose timers would outlive this adapter.
    this.#rest.handlers.sweep(({ inactive }) => inactive);
    // The SDK forgets the token after one 401.
    this.#rest.setToken(this.token.reveal());
    // It also never stops listening to a signal, so each call gets its own.
    return withDeadline(options.files ? HOUR : READ_DEADLINE_MS, parent, (signal) =>
      this.#rest.request({ ...options, method, fullRoute, signal }).catch(unwrap),
    );
  }

  /** A file's address is signed, so the token stays behind. */
  async download(address: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const { origin, hostname } = new URL(address);
    if (!FILE_HOSTS.test(origin) && hostname !== new URL(this.apiUrl).hostname) {
      throw new Error(`${hostname} is not one of Discord's file servers`);
    }
    const response = await this.network.request(address, { signal });
    if (response.ok) return response.body;
    response.discard();
    throw new Error(`Discord answered ${response.status} to the download`);
  }

  async #fetch(url: string, init: RequestInit): Promise<Response> {
    if (this.#blockedUntil > Date.now()) throw tooFast(this.#blockedUntil - Date.now());
    const response = await this.network.fetch(url, init);
    const { ok, status, headers } = response;
    const isJson = headers.get("content-type")?.startsWith("application/json");
    if (ok || (isJson && status >= 400 && status < 500 && status !== 429)) return response;

    // The body holds the wait more exactly than the header, but a proxy's error page has only the header.
    const wait = Wait.safeParse(await response.json().catch(() => undefined)).data;
    const waitMs = Math.ceil((wait?.retry_after ?? Number(headers.get("retry-after"))) * SECOND) || undefined;
    if (wait?.global) this.#blockedUntil = Date.now() + (waitMs ?? 0);
    throw status === 429 ? tooFast(waitMs) : new Refusal(status, "it gave no reason", undefined, waitMs);
  }
}

/** Discord's own examples show both the token and the address with what the SDK adds by itself. */
export const clientFor = (pasted: Secret, apiUrl: string, network: Network): Client =>
  new Client(new Secret(pasted.reveal().replace(/^Bot +/i, "")), apiUrl.replace(/\/v\d+$/, ""), network);

export function expected<T>(shape: z.ZodType<T>, answer: unknown): T {
  const parsed = shape.safeParse(answer);
  if (parsed.success) return parsed.data;
  throw new Error(`the answer is not Discord's (${oneLine(describeIssues(parsed.error), 200)}). Check api_url`);
}

function unwrap(error: unknown): never {
  if (error instanceof RateLimitError) throw tooFast(error.retryAfter);
  throw error instanceof DiscordAPIError ? new Refusal(error.status, error.message, Number(error.code)) : error;
}
