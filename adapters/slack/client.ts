import { webApi } from "@slack/bolt";
import * as z from "zod";
import { SendError } from "../../src/contracts/errors.ts";
import type { Network } from "../../src/kit/network.ts";
import { describeIssues, parseJson } from "../../src/kit/parse.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { word } from "./payloads.ts";
import { Refusal, type TokenKey } from "./refusal.ts";
import type { Status } from "./status.ts";

export type Account = Record<TokenKey, Secret> & { api_url: string };

const Verdict = z.object({ ok: z.boolean(), error: word, needed: word });
const Paged = z.object({ response_metadata: z.object({ next_cursor: word }).optional() });
const PAGE_SIZE = 200;

/** The SDK would print to the console, and every failure is thrown anyway. */
const mute = (): void => {};
const SILENT: webApi.Logger = {
  debug: mute,
  info: mute,
  warn: mute,
  error: mute,
  setLevel: mute,
  setName: mute,
  getLevel: () => webApi.LogLevel.ERROR,
};

export class Client {
  constructor(
    readonly account: Account,
    readonly network: Network,
    private readonly status: Pick<Status, "granted" | "refused">,
  ) {}

  /** One attempt. Throws a `SendError` when the answer is a no, or what the network layer threw. */
  async call<T>(method: string, args: object, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const key = method === "apps.connections.open" ? "app_token" : "bot_token";
    // A WebClient takes no signal for a call, so each call has a client of its own.
    const api = new webApi.WebClient(this.account[key].reveal(), {
      slackApiUrl: this.account.api_url,
      retryConfig: { retries: 0 },
      logger: SILENT,
      fetch: this.#fetch(method, key, signal),
    });
    const result = await api.apiCall(method, { ...args }).catch((error) => {
      throw error instanceof webApi.WebAPIRequestError ? error.original : error;
    });
    const scopes = result.response_metadata?.scopes;
    if (scopes && key === "bot_token") this.status.granted(scopes);
    const parsed = schema.safeParse(result);
    if (!parsed.success) throw new Error(`the answer to ${method} is malformed: ${describeIssues(parsed.error)}`);
    return parsed.data;
  }

  /** Each page comes with the cursor of the next, which is empty on the last. */
  async page<T>(
    method: string,
    args: object,
    schema: z.ZodType<T>,
    signal: AbortSignal,
  ): Promise<T & { next: string | undefined }> {
    const answer = await this.call(method, { limit: PAGE_SIZE, ...args }, z.unknown(), signal);
    return { ...schema.parse(answer), next: Paged.parse(answer).response_metadata?.next_cursor || undefined };
  }

  /** Failures are sorted here, because the SDK takes any 200 that it cannot read for a refusal. That one is doubt. */
  #fetch(method: string, key: TokenKey, signal: AbortSignal): webApi.FetchFunction {
    return async (url, init) => {
      const body = String(init?.body ?? "");
      const response = await this.network.request(String(url), { headers: init?.headers, body, signal });
      const { ok, status, headers, retryAfterMs } = response;
      const text = await response.text();
      const verdict = Verdict.safeParse(parseJson(text)).data;
      if (verdict?.error && !verdict.ok && status !== 429 && status < 500) {
        const refusal = new Refusal(method, key, verdict.error, verdict.needed, retryAfterMs);
        this.status.refused(refusal);
        throw refusal;
      }
      if (!ok) throw SendError.fromStatus(status, `Slack answered ${status} to ${method}`, retryAfterMs);
      if (!verdict?.ok) throw new Error(`the answer from ${new URL(url).host} is not the Web API's. Check api_url`);
      const scopes = headers["x-oauth-scopes"];
      return new Response(text, { headers: typeof scopes === "string" ? { "x-oauth-scopes": scopes } : {} });
    };
  }
}
