import { StoreUnavailableError } from "../../contracts/errors.ts";
import {
  type Asked,
  type Failure,
  type Frame,
  LINE_TOO_LONG,
  MAX_LINE_BYTES,
  ProtocolRequest,
  RequestId,
} from "../../contracts/protocol.ts";
import type { Peer } from "../../contracts/socket.ts";
import { errorMessage } from "../../kit/errors.ts";
import { describeIssues, isRecord, parseJson } from "../../kit/parse.ts";
import { oneLine } from "../../kit/text.ts";
import { onAbort } from "../../kit/time.ts";
import { answer, Refused } from "./answers.ts";
import type { Hub } from "./hub.ts";
import { type Stream, streamActivity, streamChat, streamPrompt } from "./streams.ts";

const MAX_STREAMS = 100;

type Streamed = Asked<"prompt" | "follow" | "activity">;

/** One client's requests. They are taken in order, and the streams that they open then run side by side. */
export class Session {
  readonly #streams = new Map<Streamed, AbortController>();
  #ending = false;

  constructor(
    private readonly hub: Hub,
    private readonly peer: Peer,
  ) {
    onAbort(peer.signal, () => this.#cancel(() => true));
  }

  /** A WebSocket message holds one line or several. */
  async receive(text: string): Promise<void> {
    for (const line of text.split("\n")) {
      if (this.peer.signal.aborted || this.#ending) return;
      if (line.trim() !== "") await this.#take(line);
    }
  }

  async #take(line: string): Promise<void> {
    let id: RequestId | undefined;
    try {
      if (Buffer.byteLength(line) > MAX_LINE_BYTES) throw new Refused("limit", LINE_TOO_LONG);
      const value = parseJson(line);
      if (!isRecord(value)) throw new Refused("invalid", 'A line must be one JSON object, such as {"type":"ping"}.');
      id = RequestId.safeParse(value.id).data;
      const parsed = ProtocolRequest.safeParse(value);
      if (!parsed.success) throw new Refused("invalid", oneLine(describeIssues(parsed.error), 500));
      await this.#act(parsed.data);
    } catch (error) {
      this.#send({ ...this.#failure(error), id });
    }
  }

  async #act(request: Asked): Promise<void> {
    switch (request.type) {
      case "prompt":
        return this.#open(request, (stream) => streamPrompt(this.hub, request, stream));
      case "follow":
        return this.#open(request, (stream) => streamChat(this.hub, request, stream));
      case "activity":
        return this.#open(request, (stream) => streamActivity(this.hub, request, stream));
      case "cancel":
        this.#cancel(({ id }) => id === request.request);
        return this.#send({ type: "cancelled", id: request.id });
      case "end":
        this.#ending = true;
        this.#cancel(({ type }) => type !== "prompt");
        return this.#closeIfIdle();
      default:
        return this.#send({ ...(await answer(this.hub.host, request)), id: request.id });
    }
  }

  async #open(request: Streamed, start: (stream: Stream<Streamed["type"]>) => void | Promise<void>): Promise<void> {
    if (this.#streams.size >= MAX_STREAMS) {
      throw new Refused("limit", `${MAX_STREAMS} streams are open on this connection. Wait for one, or cancel it.`);
    }
    const ended = new AbortController();
    const { signal } = ended;
    this.#streams.set(request, ended);
    const send = (frame: Frame): void => void (signal.aborted || this.#send({ ...frame, id: request.id }));
    const end = (): void => {
      this.#cancel((other) => other === request);
      this.#closeIfIdle();
    };
    const fail = (error: unknown): void => {
      send(this.#failure(error));
      end();
    };
    try {
      await start({ signal, send, end, fail });
    } catch (error) {
      fail(error);
    }
  }

  #cancel(which: (request: Streamed) => boolean): void {
    for (const [request, ended] of this.#streams) if (which(request) && this.#streams.delete(request)) ended.abort();
  }

  #closeIfIdle(): void {
    if (this.#ending && this.#streams.size === 0) this.peer.close();
  }

  #send(frame: Frame): void {
    this.peer.send(`${JSON.stringify(frame)}\n`);
  }

  #failure(error: unknown): Failure {
    const { log, redact } = this.hub.host;
    if (error instanceof Refused) return { type: "error", code: error.code, message: redact(error.message) };
    if (error instanceof StoreUnavailableError) {
      return { type: "error", code: "unavailable", message: "paw cannot use its store right now. Try again." };
    }
    log.error(`a protocol request failed: ${errorMessage(error)}`);
    return { type: "error", code: "internal", message: "Something went wrong inside paw. Its log has the details." };
  }
}
