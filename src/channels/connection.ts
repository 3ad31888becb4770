import type { Adapter } from "../contracts/adapter.ts";
import type { ChannelHealth } from "../contracts/events.ts";
import { deferred, SECOND, untilAborted } from "../kit/time.ts";
import type { Hold } from "../store/cluster.ts";
import type { LaneRunner } from "../store/lane-runner.ts";
import { deliveries } from "../store/lanes.ts";
import type { Account, LoadedAdapter } from "./account.ts";
import { Courier } from "./courier.ts";
import { Drafts } from "./drafts.ts";
import { Pacer } from "./pacer.ts";
import { type Generation, Supervisor } from "./supervisor.ts";

const FLUSH_MS = 3 * SECOND;
const SEND_GRACE_MS = 8 * SECOND;

/** Receives and sends for an account, while this node holds it. */
export class Connection {
  /** The newest: a restart replaces it. */
  loaded: LoadedAdapter | undefined;
  readonly #supervisor: Supervisor;
  readonly #tried = deferred();
  #sending: { drafts: Drafts; runner: LaneRunner } | undefined;

  constructor(
    private readonly account: Account,
    private readonly hold: Hold,
    onChange: (health: ChannelHealth) => void,
  ) {
    this.#supervisor = new Supervisor((generation) => this.#load(generation).finally(this.#tried.resolve), onChange);
  }

  get health(): ChannelHealth {
    return this.#supervisor.health;
  }

  get isHeld(): boolean {
    return this.hold.isHeld();
  }

  get isEnding(): boolean {
    return this.hold.signal.aborted;
  }

  /** Resolves once the first adapter has loaded, or has failed to. */
  get tried(): Promise<void> {
    return this.#tried.promise;
  }

  /** At the end it sends what is due, and only then disconnects: some platforms send on the link that they receive on. */
  async run(): Promise<void> {
    const disconnecting = new AbortController();
    const supervising = this.#supervisor.run(disconnecting.signal);
    await untilAborted(this.hold.signal);
    if (!this.hold.isHeld()) disconnecting.abort();
    else if (!this.account.services.cluster.hasPeers) await this.#sending?.runner.drain(FLUSH_MS);
    await Promise.all([this.#sending?.runner.stop(SEND_GRACE_MS), this.#sending?.drafts.stop()]);
    disconnecting.abort();
    await supervising;
    await this.account.published;
  }

  async #load(generation: Generation): Promise<Adapter> {
    this.loaded = await this.account.load(generation, this.hold);
    if (!this.hold.signal.aborted) this.#sending ??= this.#startSending(this.loaded.adapter);
    return this.loaded.adapter;
  }

  #startSending(first: Adapter): { drafts: Drafts; runner: LaneRunner } {
    const { name, settings, services } = this.account;
    const { store, bus, log } = services;
    const pacer = new Pacer(settings.pace ? first.limits.pace : []);
    const adapter = (): Adapter => this.loaded?.adapter ?? first;
    const link = { channel: name, adapter, hold: this.hold, pacer, store, bus, log };
    const drafts = new Drafts(link);
    return { drafts, runner: bus.lanes.run(deliveries(name), new Courier(link, drafts)) };
  }
}
