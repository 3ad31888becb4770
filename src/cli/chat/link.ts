import type { Approval, Decision } from "../../contracts/approval.ts";
import type { ChatLine } from "../../contracts/mailbox.ts";
import type { Answers, Asking, Failure, RequestType } from "../../contracts/protocol.ts";
import { mayPass, ProtocolClient } from "../../contracts/protocol-client.ts";
import { newId } from "../../kit/id.ts";
import { deferred, SECOND, withDeadline } from "../../kit/time.ts";
import { dialDaemon } from "../dial-daemon.ts";

export type Progress = Exclude<Answers["prompt"], { type: "done" }>;
export type Ending = Extract<Answers["prompt"], { type: "done" }> | Failure;

/** One chat with the daemon, across its restarts. */
export class Link {
  readonly protocol = new ProtocolClient();
  readonly #closed = new AbortController();
  readonly #seen = new Set<string>();

  constructor(
    home: string,
    readonly chat: string,
    changed: (connected: boolean) => void,
  ) {
    void this.protocol.run(() => dialDaemon(home), changed, this.#closed.signal);
  }

  /** The message keeps its key through every reconnection, so it gets one turn, and its end always comes. */
  prompt(text: string, hear: (progress: Progress) => void): Promise<Ending> {
    const { promise, resolve } = deferred<Ending>();
    const key = newId();
    const end = this.protocol.follow<"prompt">({
      request: () => ({ type: "prompt", chat: this.chat, text, key }),
      hear: (frame) => (frame.type === "done" ? resolve(frame) : hear(frame)),
      failed: (failure) => mayPass(failure) || resolve(failure),
    });
    return promise.finally(end);
  }

  /** True only the first time, since a line comes again after a reconnection. */
  isNew({ id }: ChatLine): boolean {
    return !this.#seen.has(id) && Boolean(this.#seen.add(id));
  }

  async abort(): Promise<boolean> {
    return (await this.#call({ type: "abort", chat: this.chat })).stopped;
  }

  async approvals(): Promise<Approval[]> {
    return (await this.#call({ type: "approvals" })).pending;
  }

  async decide(code: string, decision: Decision, note?: string): Promise<string> {
    return (await this.#call({ type: "decide", code, decision, note })).result;
  }

  close(): void {
    this.#closed.abort();
  }

  #call<Type extends RequestType>(request: Asking<Type>): Promise<Answers[Type]> {
    return withDeadline(5 * SECOND, undefined, (signal) => this.protocol.call<Type>(request, signal));
  }
}
