import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { deferred } from "../../src/kit/time.ts";
import { lackOf, type Refusal } from "./refusal.ts";

/** Without one of these paw is deaf or mute. */
export const VITAL_SCOPES = ["chat:write", "im:history", "app_mentions:read"];
export const SCOPES = [
  ...VITAL_SCOPES,
  ...["channels:history", "groups:history", "mpim:history"],
  ...["channels:read", "groups:read", "im:read", "mpim:read"],
  ...["im:write", "files:read", "files:write", "users:read"],
];

/** Gathers what the socket and the Web API's answers say about the account, and reports it as the channel's health. */
export class Status {
  readonly #lockout = deferred<Refusal>();
  #lacking = new Set<string>();
  /** Set once Slack has said hello. */
  #link: { name: string; rivals: string } | undefined;
  #behind = "";

  constructor(private readonly context: Pick<AdapterContext, "health" | "log">) {}

  /** Resolves when any call finds a token revoked. The socket can outlive that, and would go on looking well. */
  get lockout(): Promise<Refusal> {
    return this.#lockout.promise;
  }

  granted(scopes: string[]): void {
    this.#lacking = new Set(SCOPES.filter((scope) => !scopes.includes(scope)));
    this.report();
  }

  refused(refusal: Refusal): void {
    if (refusal.badToken) this.#lockout.resolve(refusal);
    else for (const scope of refusal.lacks) this.#lacking.add(scope);
    this.report();
  }

  connected(name: string, otherConnections: number): void {
    const rivals =
      otherConnections > 0
        ? `this app has other Socket Mode connections (${otherConnections}), and Slack gives each message to only one. Stop the other program, or give paw an app of its own`
        : "";
    if (rivals) this.context.log.warn(rivals);
    this.#link = { name, rivals };
    this.report();
  }

  /** Why missed messages could not be read; empty once they have been. */
  behind(why: string): void {
    this.#behind = why && `cannot catch up on missed messages: ${why}`;
    this.report();
  }

  report(): void {
    if (!this.#link) return;
    const { name, rivals } = this.#link;
    const lack = this.#lacking.size > 0 ? lackOf([...this.#lacking]) : "";
    const crippled = VITAL_SCOPES.some((scope) => this.#lacking.has(scope));
    const detail = [name, lack, rivals, this.#behind].filter(Boolean).join("; ");
    this.context.health(crippled ? "degraded" : "connected", detail);
  }
}
