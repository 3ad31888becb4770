import { backoff, SECOND, withDeadline } from "../../kit/time.ts";

/** paw, or a proxy before it, answered with an error status. Any other failure means that no answer came. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export interface Call {
  /** Sent in a POST: a `Blob` as it is, and anything else as JSON. Without it the call is a GET. */
  body?: object;
  method?: "DELETE";
  signal?: AbortSignal;
}

/** Calls paw as someone: the dashboard's owner or a widget's visitor. */
export interface Client {
  (path: string, call: Call): Promise<Response>;
  /** The owner's, with which the feed opens its socket. */
  token?: string;
}

export async function request(url: string, { body, method, signal }: Call, token?: string): Promise<Response> {
  const response = await fetch(url, {
    method: method ?? (body ? "POST" : "GET"),
    body: body instanceof Blob ? body : JSON.stringify(body),
    headers: {
      ...(body && { "content-type": body instanceof Blob ? body.type : "application/json" }),
      ...(token && { authorization: `Bearer ${token}` }),
    },
    cache: "no-store",
    signal,
  });
  if (response.ok) return response;
  const answer: { error?: string } | null = await response.json().catch(() => null);
  const message = answer?.error ?? `The server answered ${response.status}.`;
  throw new Refusal(response.status, message, Number(response.headers.get("retry-after")) * SECOND || 0);
}

/** A call whose answer is JSON. It has a deadline, because a frozen daemon still accepts connections. */
export const json = <T>(client: Client, path: string, { signal, ...call }: Call = {}): Promise<T> =>
  withDeadline(8 * SECOND, signal, async (signal) => (await client(path, { ...call, signal })).json());

/** Empty values are left out. */
export const withQuery = (path: string, values: Record<string, string | number | undefined>): string =>
  `${path}?${new URLSearchParams(Object.entries(values).flatMap(([key, value]) => (value ? [[key, String(value)]] : [])))}`;

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof Refusal && statuses.includes(error.status);

export const explain = (error: unknown): string => (error instanceof Refusal ? error.message : "No connection.");

export const retryDelay = (error: unknown, failures: number): number =>
  Math.max(backoff(failures, SECOND / 2, 8 * SECOND), error instanceof Refusal ? error.retryAfterMs : 0);
