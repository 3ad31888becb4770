// grammY's web build brings no HTTP client of its own, so every call goes through paw's network layer.
import { Api, type ApiClientOptions, GrammyError, HttpError, type RawApi } from "grammy/web";
import { SendError } from "../../src/contracts/errors.ts";
import type { Network } from "../../src/kit/network.ts";
import { isRecord } from "../../src/kit/parse.ts";
import { readAtMost } from "../../src/kit/response.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { SECOND } from "../../src/kit/time.ts";

export type Payload<Method extends keyof RawApi> = Parameters<RawApi[Method]>[0];
type Result<Method extends keyof RawApi> = Awaited<ReturnType<RawApi[Method]>>;

/** Telegram said no. */
export class Refusal extends SendError {
  readonly status: number;
  /** The supergroup that this group has become. */
  readonly movedTo: number | undefined;

  constructor({ error_code, description, parameters }: GrammyError) {
    const waitMs = parameters.retry_after === undefined ? undefined : parameters.retry_after * SECOND;
    const message = `Telegram answered ${error_code}: ${description}`;
    super(SendError.fromStatus(error_code, message).kind, message, waitMs);
    this.status = error_code;
    this.movedTo = parameters.migrate_to_chat_id;
  }
}

export const isBadRequest = (error: unknown, about: RegExp = /./): error is Refusal =>
  error instanceof Refusal && error.status === 400 && about.test(error.message);

interface FetchInit {
  headers: Record<string, string>;
  body: string | AsyncIterable<Uint8Array>;
  signal: AbortSignal;
}

/** As much of `fetch` as grammY uses. The global `Request` and `Response` would load undici. */
const fetchOver =
  (network: Network) =>
  async (url: string, { headers, body, signal }: FetchInit): Promise<{ json(): unknown }> => {
    const content = typeof body === "string" ? body : await readAtMost(body, Number.POSITIVE_INFINITY);
    const response = await network.request(url, { headers, body: content, signal });
    const answer = await response.json().catch(() => undefined);
    if (isRecord(answer) && (answer.ok === true || typeof answer.error_code === "number"))
      return { json: () => answer };
    if (response.ok) throw new Error(`the answer from ${new URL(url).host} was cut short or is not the Bot API's`);
    // A proxy's error page is a no as well. Its text is left out, because it may quote the token in the path.
    const parameters = { retry_after: response.retryAfterMs && response.retryAfterMs / SECOND };
    const description = response.body.statusMessage;
    return { json: () => ({ ok: false, error_code: response.status, description, parameters }) };
  };

export class Client {
  readonly #api: Api;

  constructor(
    private readonly token: Secret,
    private readonly apiUrl: string,
    private readonly network: Network,
  ) {
    const fetch = fetchOver(network) as unknown as ApiClientOptions["fetch"];
    this.#api = new Api(token.reveal(), { apiRoot: apiUrl, fetch });
  }

  /** Throws a `Refusal`, or what the network layer threw. */
  async call<Method extends Exclude<keyof RawApi, "getMe" | "getWebhookInfo">>(
    method: Method,
    payload: Payload<Method>,
    signal: AbortSignal,
  ): Promise<Result<Method>> {
    const send = this.#api.raw[method] as (payload: unknown, signal: unknown) => Promise<Result<Method>>;
    return send(payload, signal).catch(unwrap);
  }

  getMe(signal: AbortSignal): Promise<Result<"getMe">> {
    return this.#api.getMe(signal as Payload<"getMe">).catch(unwrap);
  }

  getWebhookInfo(signal: AbortSignal): Promise<Result<"getWebhookInfo">> {
    return this.#api.getWebhookInfo(signal as Payload<"getWebhookInfo">).catch(unwrap);
  }

  async download(fileId: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const { file_path } = await this.call("getFile", { file_id: fileId }, signal);
    if (!file_path) throw new Error("Telegram no longer has the file");
    const path = file_path.split("/").map(encodeURIComponent).join("/");
    const response = await this.network.request(`${this.apiUrl}/file/bot${this.token.reveal()}/${path}`, { signal });
    if (response.ok) return response.body;
    response.discard();
    throw new Error(`Telegram answered ${response.status} to the download`);
  }
}

function unwrap(error: unknown): never {
  if (error instanceof GrammyError) throw new Refusal(error);
  throw error instanceof HttpError ? error.error : error;
}
