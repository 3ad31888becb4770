import type { Action, MeteredCall, Verdict } from "../../contracts/feature.ts";
import { finalMessage } from "../../contracts/message.ts";
import type { Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import { ownerChats } from "../access/api.ts";
import type { Calendar, Day } from "./calendar.ts";
import { capId, capsOn, hasDollarCap } from "./caps.ts";
import { type Claim, type Ledger, LocalLedger, type Refusal } from "./ledger.ts";
import { forAsker, forOwner, noPrice } from "./notices.ts";
import { configuredCost, Prices, tokensOf } from "./prices.ts";
import { modelName, payerOf, saveCall, saveNotice } from "./records.ts";
import type { UsageHost } from "./settings.ts";
import { SharedLedger } from "./shared-ledger.ts";

/** Held for a running call's answer, where the agent sets no `max_output_tokens`. */
const ASSUMED_OUTPUT_TOKENS = 32_000;
/** Held for a call whose cost only its reply can tell. It is a dear model's price for output. */
const ASSUMED_USD_A_TOKEN = 50 / 1_000_000;
/** The backend that answers without a model. */
const NO_MODEL = "echo";

type ModelAction = Extract<Action, { type: "model" }>;

/** Checks each model call against the caps before it is made, and records it afterwards. */
export class Budget {
  readonly #ledger: Ledger;
  readonly #prices = new Prices();

  constructor(
    private readonly host: UsageHost,
    private readonly calendar: Calendar,
  ) {
    const { config, store } = host;
    this.#ledger =
      store.dialect === "postgres"
        ? new SharedLedger(host, calendar)
        : host.lasting(() => new LocalLedger(config, store, calendar)).follow(config, calendar);
  }

  async guard(action: Action, turn: Turn): Promise<Verdict | undefined> {
    if (action.type !== "model" || action.backend === NO_MODEL) return undefined;
    const claim = this.#claim(action, turn);
    const refusal = claim && (await this.#ledger.admit(claim));
    return refusal && { type: "deny", reason: await this.#refuse(refusal, turn) };
  }

  async meter(call: MeteredCall, turn: Turn, tx: Tx): Promise<void> {
    if (!call.billable || call.backend === NO_MODEL) return;
    const tokens = tokensOf(call.usage);
    const usd = this.#prices.charge(call);
    await saveCall(tx, call, turn, usd);
    const caps = capsOn(this.host.config, payerOf(turn));
    tx.afterCommit(() => this.#ledger.add(payerOf(turn), { tokens, usd: usd ?? 0 }));
    if (usd === undefined && hasDollarCap(caps)) {
      const name = modelName(call);
      await this.#tellOwners(tx, this.calendar.dayOf(Date.now()), `price ${name}`, noPrice(name, call.model));
    }
  }

  #claim(action: ModelAction, turn: Turn): Claim | undefined {
    const { config } = this.host;
    const all = capsOn(config, payerOf(turn));
    if (all.length === 0) return undefined;
    const least = { input: action.inputTokens, cached: 0, output: 0 };
    const most = { ...least, output: config.agents[turn.agent]?.max_output_tokens ?? ASSUMED_OUTPUT_TOKENS };
    // A model that is priced at nothing goes on when the dollars are spent, which makes it a fallback for just that.
    const free = configuredCost(action.model, most) === 0;
    return {
      caps: free ? all.filter(({ unit }) => unit !== "usd") : all,
      // A rate that was learnt from one reply is a guess, too rough to refuse a call on.
      least: { tokens: least.input, usd: configuredCost(action.model, least) ?? 0 },
      most: {
        tokens: tokensOf(most),
        usd: this.#prices.estimate({ ...action, usage: most }) ?? tokensOf(most) * ASSUMED_USD_A_TOKEN,
      },
      settled: action.settled,
    };
  }

  /** Resolves to what the asker is told. */
  async #refuse(refusal: Refusal, { caller, message, agent }: Turn): Promise<string> {
    const notice = forOwner(refusal);
    const privately = caller.role === "owner" && message.direct;
    // Such an owner reads the notice as their reply, unless a fallback may answer in its place.
    const mayFallBack = refusal.cap.unit === "usd" && this.host.config.agents[agent]?.fallback.length !== 0;
    const except = privately && !mayFallBack ? caller.id : undefined;
    // Anyone can become a new guest, so the owners do not hear of each one's own cap.
    const ofOneGuest = caller.role === "guest" && refusal.cap.scope === caller.id;
    if (!ofOneGuest)
      await this.host.store.write((tx) => this.#tellOwners(tx, refusal.day, capId(refusal.cap), notice, except));
    return privately ? notice : forAsker(refusal, caller.id);
  }

  /** Once a day for each subject. */
  async #tellOwners(tx: Tx, day: Day, subject: string, notice: string, except?: string): Promise<void> {
    if (!(await saveNotice(tx, day, subject))) return;
    const { host } = this;
    for (const { user, to } of await ownerChats(tx, host.config)) {
      if (user !== except) await host.send(tx, finalMessage(to, notice));
    }
    tx.afterCommit(() => {
      host.log.warn(notice);
      host.changed();
    });
  }
}
