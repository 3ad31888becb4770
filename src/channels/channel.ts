import type { HookCall } from "../contracts/adapter.ts";
import { HttpError, SetupError } from "../contracts/errors.ts";
import type { ChannelHealth } from "../contracts/events.ts";
import type { Attachment } from "../contracts/message.ts";
import { readAtMost, TooLargeError } from "../kit/response.ts";
import { abortable } from "../kit/time.ts";
import type { Hold } from "../store/cluster.ts";
import type { Account, LoadedAdapter } from "./account.ts";
import { Connection } from "./connection.ts";
import { Uptime } from "./uptime.ts";

const UNHELD: ChannelHealth = { state: "connecting", detail: "" };
const SWITCHED_OFF: ChannelHealth = { state: "stopped", detail: "stopped by its owner" };

/** An account as every node has it. One of them holds its connection; each answers its hooks and fetches its files. */
export class Channel {
  #run: { stopping: AbortController; ended: Promise<void> } | undefined;
  #connection: Connection | undefined;
  #standby: Promise<LoadedAdapter> | undefined;
  readonly #closing = new AbortController();

  constructor(readonly account: Account) {}

  get isOn(): boolean {
    return this.#run !== undefined;
  }

  get health(): ChannelHealth {
    if (!this.isOn) return SWITCHED_OFF;
    if (this.#connection?.isHeld) return this.#redacted(this.#connection.health);
    return (this.account.services.cluster.noteOn(this.#holdName) as ChannelHealth | undefined) ?? UNHELD;
  }

  start(): void {
    const { cluster } = this.account.services;
    const stopping = new AbortController();
    this.#run ??= { stopping, ended: cluster.exclusively(this.#holdName, stopping.signal, (hold) => this.#hold(hold)) };
  }

  /** It can be started again. */
  async stop(): Promise<void> {
    this.#run?.stopping.abort();
    await this.#run?.ended;
    this.#run = undefined;
  }

  async close(): Promise<void> {
    await this.stop();
    this.#closing.abort();
  }

  async hook(call: HookCall): Promise<Response> {
    const unavailable = new HttpError(503, "Try again shortly.");
    if (!this.isOn) throw unavailable;
    if (!this.account.definition.servesHooks) throw new HttpError(404, "Not found.");
    const { hook } = await this.#loaded().catch((error) => {
      throw error instanceof SetupError ? unavailable : error;
    });
    if (!hook) throw unavailable;
    return hook(call);
  }

  async download(attachment: Attachment, maxBytes: number, signal: AbortSignal): Promise<Uint8Array> {
    if ((attachment.size ?? 0) > maxBytes) throw new TooLargeError(maxBytes);
    const { adapter } = await abortable(this.#loaded(), signal);
    const source = await adapter.download?.(attachment, signal);
    if (!source) throw new Error("this channel cannot download files");
    return readAtMost(source, maxBytes);
  }

  get #holdName(): string {
    return `channel:${this.account.name}`;
  }

  #redacted({ state, detail }: ChannelHealth): ChannelHealth {
    return { state, detail: this.account.services.bus.redactor.redact(detail) };
  }

  async #hold(hold: Hold): Promise<void> {
    const { name, services } = this.account;
    const uptime = new Uptime(services.store, name);
    uptime.note(UNHELD);
    this.#connection = new Connection(this.account, hold, (health) => {
      // Once the hold is lost, the channel's state is the next holder's to tell.
      if (!hold.isHeld()) return;
      uptime.note(this.#redacted(health));
      hold.note({ ...this.#redacted(health) });
      services.bus.emit({ type: "channel_state", channel: name, ...health });
    });
    await this.#connection.run();
    await uptime.close();
    this.#connection = undefined;
  }

  /** The adapter that runs here, or else one that is loaded and never run. */
  async #loaded(): Promise<LoadedAdapter> {
    await this.#connection?.tried;
    if (this.#connection?.loaded && !this.#connection.isEnding) return this.#connection.loaded;
    this.#standby ??= this.account.load({ signal: this.#closing.signal, health: () => {} }).catch((error) => {
      this.#standby = undefined;
      throw error;
    });
    return this.#standby;
  }
}
