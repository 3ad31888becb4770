import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import { Refusal } from "../../src/contracts/json-api.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { atMost, backoff, deferred, MINUTE, onAbort, SECOND } from "../../src/kit/time.ts";
import type { Graph } from "./graph.ts";

const CHECK_EVERY_MS = 5 * MINUTE;

/** There is no link to watch, so health rests on asking Meta about the number with the token. */
export class Health {
  #checked: { state: "connected" | "degraded"; detail: string } | undefined;
  #note: string | undefined;
  #due = deferred();

  constructor(
    private readonly graph: Graph,
    private readonly context: AdapterContext,
  ) {}

  /** Outlasts an outage of the Graph API, so that webhooks are still taken during one. */
  async watch(): Promise<void> {
    const { signal } = this.context;
    onAbort(signal, () => this.checkNow());
    for (let failures = 0; !signal.aborted; ) {
      this.#due = deferred();
      try {
        this.#checked = { state: "connected", detail: await this.graph.phoneNumber(signal) };
        failures = 0;
      } catch (error) {
        if (isFinal(error)) throw explained(error);
        this.#checked = { state: "degraded", detail: errorMessage(error) };
        failures++;
      }
      this.#show();
      await atMost(failures > 0 ? backoff(failures, SECOND, MINUTE) : CHECK_EVERY_MS, this.#due.promise);
    }
  }

  checkNow(): void {
    this.#due.resolve();
  }

  /** Shown beside the state without changing it, since anyone can send a bad webhook. */
  note(text: string | undefined): void {
    this.#note = text;
    this.#show();
  }

  #show(): void {
    if (!this.#checked) return;
    this.context.health(this.#checked.state, [this.#checked.detail, this.#note].filter(Boolean).join("; "));
  }
}

export const isFinal = (error: unknown): error is Refusal => error instanceof Refusal && error.kind !== "retry";

export const explained = ({ kind, message }: Refusal): SetupError =>
  new SetupError(
    kind === "auth"
      ? `WhatsApp refused the token. Temporary ones expire: make a permanent one for a system user. ${message}`
      : `the token has no access to this number. Check phone_number_id, and the token's permissions. ${message}`,
  );
