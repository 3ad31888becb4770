import type { Host } from "../../contracts/host.ts";
import { errorMessage } from "../../kit/errors.ts";
import { SECOND, sleep } from "../../kit/time.ts";
import type { SecretList } from "./types.ts";
import { Vault } from "./vault.ts";

/** A change made on this machine is announced. This is for those made on another. */
const POLL_MS = 5 * SECOND;
const MAX_IN_PROMPT = 30;

/** Keeps the redactor and the prompt up with the vault, so that a turn never has to read it. */
export class Watch {
  #known: SecretList = { secrets: [], problem: null };
  /** A skill's own secrets are named in its instructions, to the agents that have it. */
  #reserved: ReadonlyMap<string, string> = new Map();

  constructor(private readonly host: Host) {}

  get prompt(): string | undefined {
    const usable = this.#known.secrets.filter(
      ({ name, hosts, in_config }) => hosts.length > 0 && !in_config && !this.#reserved.has(name),
    );
    if (usable.length === 0) return undefined;
    const lines = usable.slice(0, MAX_IN_PROMPT).map(({ name, hosts }) => `{${name}}: ${hosts.join(", ")}`);
    return `fetch fills in these secrets, in url, headers or body, for their hosts only:\n${lines.join("\n")}`;
  }

  async refresh(): Promise<SecretList> {
    const { environment, log } = this.host;
    const vault = new Vault(this.host);
    const secrets = (await vault.list()).map((info) => ({ ...info, in_config: environment.referred.has(info.name) }));
    if (secrets.length > 0) this.#reserved = await (await import("../integrations/api.ts")).reservedSecrets(this.host);
    if (!this.#known.problem && JSON.stringify(secrets) === JSON.stringify(this.#known.secrets)) return this.#known;
    const problem = (await vault.concealAll()) ?? null;
    if (problem && problem !== this.#known.problem) log.error(problem);
    this.#known = { secrets, problem };
    return this.#known;
  }

  async poll(signal: AbortSignal): Promise<void> {
    for (await sleep(POLL_MS, signal); !signal.aborted; await sleep(POLL_MS, signal)) {
      await this.refresh().catch((error) => this.host.log.debug(`the vault was not read: ${errorMessage(error)}`));
    }
  }
}
