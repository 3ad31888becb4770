// What both ends of one of paw's WebSockets agree on, whatever is said over it.

export const SUBPROTOCOL = "paw";
/** Followed by the token in base64url. */
export const TOKEN_SUBPROTOCOL = "paw.bearer.";

export const CLOSED = { done: 1000, stopping: 1001, failed: 1011, revoked: 4401, slow: 4429 } as const;

/** The client, as a route sees it. */
export interface Peer {
  /** Aborts when the socket closes, for whatever reason. */
  signal: AbortSignal;
  /** Never waits. A client that is too far behind is dropped instead. */
  send(text: string): void;
  close(): void;
}

/** Gets a client's messages one at a time, in order. A throw closes the socket. */
export type Receiver = (text: string) => Promise<void>;

/** What a client offers to sign in. The token stays out of the address, which proxies log. */
export function subprotocolsFor(token: string): string[] {
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(token)));
  return [SUBPROTOCOL, TOKEN_SUBPROTOCOL + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")];
}
