// The protocol's client, for the dashboard and the command line alike.
import { abortable, backoff, deferred, onAbort, SECOND, sleep, withDeadline } from "../kit/time.ts";
import type { Answers, Asking, Failure, Frame, RequestId, RequestType } from "./protocol.ts";

const PING_MS = 15 * SECOND;
/** A link can die without a goodbye, and a frozen daemon still accepts connections. */
const SILENCE_MS = 40 * SECOND;

/** What a browser's WebSocket and that of `ws` have in common. */
export interface Socket {
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  send(text: string): void;
  close(): void;
}

export class ProtocolError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export const mayPass = ({ code }: Failure): boolean => code === "unavailable" || code === "internal";

interface Open {
  request(): Asking;
  hear(frame: Frame): void;
}

export interface Following<Type extends RequestType> {
  /** Called again for each new connection, so it can say where to resume. */
  request(): Asking<Type>;
  hear(frame: Answers[Type]): void;
  /** It is asked again if the failure may pass, and is otherwise over. */
  failed?(failure: Failure): void;
}

/** Keeps one connection up, and repeats on each new one the requests that are still open. */
export class ProtocolClient {
  readonly #open = new Map<RequestId, Open>();
  #socket: Socket | undefined;
  #count = 0;

  /** Until the signal aborts. `changed` hears of each connection, and of each loss or failed attempt. */
  async run(dial: () => Socket, changed: (connected: boolean) => void, stop: AbortSignal): Promise<void> {
    for (let failures = 1; !stop.aborted; failures++) {
      const opened = (): void => {
        failures = 1;
        changed(true);
      };
      await this.#hold(dial, opened, stop).catch(() => {});
      if (!stop.aborted) changed(false);
      await sleep(backoff(failures, SECOND / 4, 5 * SECOND), stop);
    }
  }

  /** For a request with many answers. Returns the function that ends it. */
  follow<Type extends RequestType>({ request, hear, failed }: Following<Type>): () => void {
    const id = ++this.#count;
    let failures = 0;
    this.#open.set(id, {
      request,
      hear: (frame) => {
        if (frame.type !== "error") return hear(frame as Answers[Type]);
        const socket = this.#socket;
        if (!mayPass(frame)) this.#open.delete(id);
        else void sleep(backoff(++failures, SECOND, 10 * SECOND)).then(() => socket === this.#socket && this.#ask(id));
        failed?.(frame);
      },
    });
    this.#ask(id);
    return () => void (this.#open.delete(id) && this.#send({ type: "cancel", request: id }));
  }

  /** Resolves to the first answer. Without a connection it waits for one, until the signal aborts. */
  call<Type extends RequestType>(request: Asking<Type>, signal: AbortSignal): Promise<Answers[Type]> {
    const { promise, resolve, reject } = deferred<Answers[Type]>();
    const end = this.follow<Type>({
      request: () => request,
      hear: resolve,
      failed: (failure) => reject(new ProtocolError(failure)),
    });
    return abortable(promise, signal).finally(end);
  }

  #ask(id: RequestId): void {
    const open = this.#open.get(id);
    if (open) this.#send({ ...open.request(), id });
  }

  #send(request: Asking): void {
    this.#socket?.send(`${JSON.stringify(request)}\n`);
  }

  #hold(dial: () => Socket, opened: () => void, stop: AbortSignal): Promise<void> {
    return withDeadline(10 * SECOND, stop, async (signal, extend) => {
      const socket = dial();
      const ended = deferred();
      const end = (): void => {
        if (this.#socket === socket) this.#socket = undefined;
        ended.resolve();
      };
      onAbort(signal, end);
      socket.addEventListener("close", end);
      socket.addEventListener("error", end);
      socket.addEventListener("open", () => {
        if (signal.aborted) return;
        extend(SILENCE_MS);
        this.#socket = socket;
        for (const id of this.#open.keys()) this.#ask(id);
        opened();
      });
      socket.addEventListener("message", ({ data }) => {
        if (this.#socket !== socket) return;
        extend(SILENCE_MS);
        const frame: Frame = JSON.parse(String(data));
        if (frame.id !== undefined) this.#open.get(frame.id)?.hear(frame);
      });
      const pinging = setInterval(() => this.#send({ type: "ping" }), PING_MS);
      await ended.promise;
      clearInterval(pinging);
      socket.close();
    });
  }
}
