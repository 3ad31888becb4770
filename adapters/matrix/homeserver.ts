// The SDK's client is never started: its sync loop moves the token before events are handled, and its sends retry.
import { createClient, HTTPError, type MatrixClient, MatrixError, Method, safeGetRetryAfterMs } from "matrix-js-sdk";
import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import type { Network, RequestOptions } from "../../src/kit/network.ts";
import { describeIssues } from "../../src/kit/parse.ts";
import { type HttpResponse, readAtMost } from "../../src/kit/response.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { oneLine } from "../../src/kit/text.ts";

/** The state of a room with 100,000 members fits. */
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;

/** The homeserver said no. */
export class Refusal extends SendError {
  constructor(
    readonly status: number,
    reason: string,
    retryAfterMs?: number,
  ) {
    const message = `the homeserver answered ${status}${reason && `: ${oneLine(reason, 200)}`}`;
    super(SendError.fromStatus(status, message).kind, message, retryAfterMs);
  }
}

/** Asking again would not help. */
export const isRejected = (error: unknown): error is Refusal => error instanceof Refusal && error.kind === "rejected";

/** A template for paths, which encodes what is put into it. */
export const path = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

const Identity = z.object({ user_id: z.string(), device_id: z.string().optional() });
type Identity = z.output<typeof Identity>;

type Query = Record<string, string | number | undefined>;

export class Homeserver {
  readonly #client: MatrixClient;
  readonly #network: Network;
  #identity: Identity | undefined;

  constructor(
    readonly url: string,
    private readonly token: Secret,
    { network }: Pick<AdapterContext, "network">,
  ) {
    const quiet = (): void => {};
    const logger = { trace: quiet, debug: quiet, info: quiet, warn: quiet, error: quiet, getChild: () => logger };
    this.#client = createClient({ baseUrl: url, accessToken: token.reveal(), fetchFn: fetchOver(network), logger });
    this.#network = network;
  }

  async identity(signal: AbortSignal): Promise<Identity> {
    this.#identity ??= await this.get(Identity, "/account/whoami", {}, signal);
    return this.#identity;
  }

  get<T>(schema: z.ZodType<T>, to: string, query: Query, signal: AbortSignal): Promise<T> {
    return this.#call(schema, Method.Get, to, query, undefined, signal);
  }

  post<T>(schema: z.ZodType<T>, to: string, body: object, signal: AbortSignal): Promise<T> {
    return this.#call(schema, Method.Post, to, {}, body, signal);
  }

  put<T>(schema: z.ZodType<T>, to: string, body: object, signal: AbortSignal): Promise<T> {
    return this.#call(schema, Method.Put, to, {}, body, signal);
  }

  /** For bytes, which the SDK would hold whole. The token goes to the homeserver's own origin only. */
  transfer(address: string, options: RequestOptions): Promise<HttpResponse> {
    const own = new URL(address).origin === new URL(this.url).origin;
    const headers = { ...options.headers, ...(own && { authorization: `Bearer ${this.token.reveal()}` }) };
    return this.#network.request(address, { ...options, headers });
  }

  /** Throws a `Refusal`, or what the network layer threw. */
  async #call<T>(
    schema: z.ZodType<T>,
    method: Method,
    to: string,
    query: Query,
    body: object | undefined,
    abortSignal: AbortSignal,
  ): Promise<T> {
    const answer = schema.safeParse(
      await this.#client.http.authedRequest(method, to, query, body, { abortSignal }).catch(unwrap),
    );
    if (answer.success) return answer.data;
    throw new Error(`the homeserver's answer is malformed (${oneLine(describeIssues(answer.error), 200)}). Check url`);
  }
}

/** The SDK flattens what `fetch` throws into text, unless it has this name. */
class Unanswered extends Error {
  override name = "AbortError";
}

const fetchOver =
  (network: Network): typeof fetch =>
  async (input, init) => {
    try {
      const response = await network.fetch(input, init);
      const body = response.body && new Uint8Array(await readAtMost(response.body, MAX_ANSWER_BYTES));
      return new Response(body, response);
    } catch (cause) {
      throw new Unanswered(errorMessage(cause), { cause });
    }
  };

function unwrap(error: unknown): never {
  if (error instanceof Unanswered) throw error.cause;
  if (error instanceof SyntaxError) throw new Error("the answer is not a homeserver's. Check url");
  if (!(error instanceof HTTPError) || !error.httpStatus) throw error;
  const reason = error instanceof MatrixError ? [error.errcode, error.data.error].filter(Boolean).join(", ") : "";
  throw new Refusal(error.httpStatus, reason, safeGetRetryAfterMs(error, 0) || undefined);
}
