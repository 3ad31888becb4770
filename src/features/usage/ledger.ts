import type { Reader } from "../../contracts/store.ts";
import type { Calendar, Day } from "./calendar.ts";
import { type Cap, capId, capsOn, Tally } from "./caps.ts";
import { type Payer, spendingOn } from "./records.ts";
import type { UsageConfig } from "./settings.ts";
import type { Amount } from "./types.ts";

export interface Claim {
  caps: Cap[];
  /** What the call is sure to use. */
  least: Amount;
  /** What is held for it while it runs. */
  most: Amount;
  /** Resolves once what it really used has been added. */
  settled: Promise<void>;
}

export interface Refusal {
  cap: Cap;
  used: number;
  day: Day;
}

export interface Ledger {
  /** A call that fits only if the running ones turn out cheap waits to see, so it neither slips by nor is turned away. */
  admit(claim: Claim): Promise<Refusal | undefined>;
  /** After the commit that records a call. */
  add(payer: Payer, amount: Amount): void;
}

/** Whether the least that a call will use is left of a cap. */
export const fits = ({ least }: Claim, cap: Cap, taken: number): boolean =>
  cap.limit > taken && cap.limit - taken >= least[cap.unit];

interface Today {
  day: Day;
  tally: Tally;
}

/**
 * Today's use of each cap, and what running calls may add to it. It is read from the store once for each config:
 * every call that counts towards a cap is admitted here first, so none can be missed or counted twice.
 */
export class LocalLedger implements Ledger {
  #today: Today | undefined;
  #loading: Promise<Today> | undefined;
  readonly #running = new Set<{ ids: string[]; most: Amount; released: Promise<unknown> }>();

  constructor(
    private config: UsageConfig,
    private readonly store: Reader,
    private calendar: Calendar,
  ) {}

  /** After a reload. Calls that are running keep what they hold. */
  follow(config: UsageConfig, calendar: Calendar): this {
    this.config = config;
    this.calendar = calendar;
    this.#today = undefined;
    return this;
  }

  async admit(claim: Claim): Promise<Refusal | undefined> {
    const { caps, most, settled } = claim;
    for (;;) {
      const { day, tally } = this.#turnPage(this.#today ?? (await this.#load()));
      const full = caps.find((cap) => !fits(claim, cap, tally.used(cap)));
      if (full) return { cap: full, used: tally.used(full), day };
      const rivals = caps.flatMap((cap) => {
        const id = capId(cap);
        const running = [...this.#running].filter(({ ids }) => ids.includes(id));
        const held = running.reduce((sum, call) => sum + call.most[cap.unit], 0);
        return fits(claim, cap, tally.used(cap) + held) ? [] : running;
      });
      if (rivals.length === 0) break;
      await Promise.race(rivals.map(({ released }) => released));
    }
    const call = { ids: caps.map(capId), most, released: settled.then((): boolean => this.#running.delete(call)) };
    this.#running.add(call);
    return undefined;
  }

  add(payer: Payer, amount: Amount): void {
    if (this.#today) this.#turnPage(this.#today).tally.add(capsOn(this.config, payer), amount);
  }

  #load(): Promise<Today> {
    const day = this.calendar.dayOf(Date.now());
    this.#loading ??= spendingOn(this.store, day)
      .then((spending) => {
        this.#today = { day, tally: Tally.of(this.config, spending) };
        return this.#today;
      })
      .finally(() => {
        this.#loading = undefined;
      });
    return this.#loading;
  }

  #turnPage(today: Today): Today {
    const now = Date.now();
    return now < today.day.end ? today : Object.assign(today, { day: this.calendar.dayOf(now), tally: new Tally() });
  }
}
