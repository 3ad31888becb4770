import type { AdapterDefinition } from "../contracts/adapter.ts";
import type { ChannelConfig, Config } from "../contracts/config.ts";
import { HttpError } from "../contracts/errors.ts";
import type { Health } from "../contracts/events.ts";
import type { Log } from "../contracts/log.ts";
import { sameSettings } from "../kit/secret.ts";
import { oneAtATime } from "../kit/time.ts";
import { saveState, stateKeys } from "../store/state.ts";
import { Account, type ChannelServices } from "./account.ts";
import { Channel } from "./channel.ts";

const SWITCHED_OFF = "stopped channels";

/** Keeps the running channels in step with the config, and with those that the owner has stopped. */
export class Channels {
  readonly #channels = new Map<string, Channel>();
  readonly #inOrder = oneAtATime();
  #wanted: Config["channels"] = {};
  #closed = false;

  constructor(
    private readonly definitions: AdapterDefinition[],
    private readonly services: Omit<ChannelServices, "log">,
    private readonly logs: (part: string) => Log,
  ) {
    // The owner may have stopped or started one on another node.
    services.cluster.on("beat", () => void this.reconcile().catch(() => {}));
  }

  get health(): Health["channels"] {
    return Object.fromEntries([...this.#channels].map(([name, { health }]) => [name, health]));
  }

  get(name: string): Channel {
    const found = this.#channels.get(name);
    if (!found) throw new HttpError(404, "There is no such channel.");
    return found;
  }

  /** A channel whose own settings are the same keeps its connection. One that has failed tries again at once. */
  async configure(wanted: Config["channels"]): Promise<void> {
    this.#wanted = wanted;
    const failed = [...this.#channels.values()].filter(({ health }) => health.state === "failed");
    await this.#inOrder(() => Promise.all(failed.map((channel) => channel.stop())));
    await this.reconcile();
  }

  async switch(name: string, on: boolean): Promise<void> {
    if (this.get(name).account.definition.builtIn) {
      throw new HttpError(400, `${name} is the dashboard's own channel, and cannot be stopped.`);
    }
    await this.services.store.write((tx) => saveState(tx, SWITCHED_OFF, name, on ? undefined : true));
    await this.reconcile();
    this.services.bus.emit({ type: "changed", feature: "channels" });
  }

  reconcile(): Promise<void> {
    return this.#inOrder(async () => {
      if (this.#closed) return;
      const off = await stateKeys(this.services.store, SWITCHED_OFF);
      const names = new Set([...this.#channels.keys(), ...Object.keys(this.#wanted)]);
      await Promise.all([...names].map((name) => this.#settle(name, !off.includes(name))));
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#inOrder(
      async () => void (await Promise.all([...this.#channels.values()].map((each) => each.close()))),
    );
  }

  async #settle(name: string, on: boolean): Promise<void> {
    const settings = this.#wanted[name];
    const definition = this.definitions.find(({ type }) => type === settings?.type);
    let channel = this.#channels.get(name);
    if (channel && !(settings && isSameAccount(channel.account, settings))) {
      await channel.close();
      channel = undefined;
    }
    if (!settings || !definition) return void this.#channels.delete(name);
    channel ??= new Channel(new Account(name, settings, definition, { ...this.services, log: this.logs(name) }));
    this.#channels.set(name, channel);
    if (on !== channel.isOn) await (on ? channel.start() : channel.stop());
  }
}

/** Keys that features add to every channel, such as who may talk to it, are no business of its connection. */
function isSameAccount({ settings, definition }: Account, other: ChannelConfig): boolean {
  const keys = ["type", "pace", ...Object.keys(definition.settings)];
  const own = (all: ChannelConfig): unknown[] => keys.map((key) => Reflect.get(all, key));
  return sameSettings(own(settings), own(other));
}
