import { CLI } from "../../features/audit/api.ts";
import { checkedHosts, checkedValue, Vault } from "../../features/vault/api.ts";
import type { Destination } from "./destination.ts";
import type { Credential } from "./plan.ts";

/** Finds each credential its name in the vault. A secret of the user's is never replaced: the new one gets another name. */
export class Secrets {
  readonly #vault: Vault;
  readonly #new = new Map<string, string>();

  constructor(private readonly to: Destination) {
    this.#vault = new Vault(to);
  }

  /** Throws, with the fix, when it has no value here or there. */
  async nameFor({ name, value, missing }: Credential): Promise<string> {
    checkedHosts({ name, hosts: [] });
    if (value === undefined) {
      if ((await this.#held(name)).some(Boolean)) return name;
      throw new Error(`It needs a secret, and ${missing}. Run \`paw secret set ${name}\`, then import again.`);
    }
    const wanted = checkedValue(value);
    for (let number = 1; ; number++) {
      const candidate = number === 1 ? name : `${name}_${number}`;
      if ((await this.#held(candidate)).every((held) => held === undefined || held === wanted)) return candidate;
    }
  }

  /** False when the vault has it already, or there is nothing to store. */
  async keep(name: string, { value }: Credential): Promise<boolean> {
    if (value === undefined || (await this.#stored(name)) !== undefined) return false;
    this.#new.set(name, checkedValue(value));
    return true;
  }

  /** With no hosts, so that only the config can use them. */
  async save(): Promise<void> {
    for (const [name, value] of this.#new) await this.#vault.set({ name, value, hosts: [] }, CLI);
  }

  async #stored(name: string): Promise<string | undefined> {
    return this.#new.get(name) ?? (await this.#vault.reveal([name]))[0]?.value;
  }

  /** The environment would hide the vault's value, so a name must be free in both. */
  async #held(name: string): Promise<(string | undefined)[]> {
    return [this.to.environment.get(name), await this.#stored(name)];
  }
}
