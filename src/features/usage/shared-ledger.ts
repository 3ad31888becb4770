import type { Tx } from "../../contracts/store.ts";
import { newId } from "../../kit/id.ts";
import { atMost, MINUTE, SECOND } from "../../kit/time.ts";
import type { Calendar, Day } from "./calendar.ts";
import { capId, Tally } from "./caps.ts";
import { type Claim, fits, type Ledger, type Refusal } from "./ledger.ts";
import { type Spending, spendingOn } from "./records.ts";
import type { UsageHost } from "./settings.ts";

/** What a dead node's calls were holding is free again after this long. */
const CLAIM_MS = 15 * SECOND;
const RETRY_MS = SECOND / 5;

/** The ledger of a cluster. Calls are admitted one at a time, against what every node has spent and is holding. */
export class SharedLedger implements Ledger {
  /** The day's calls up to `until`, which is long enough ago that all of them are committed. */
  #settled: { day: Day; until: number; spending: Spending[] } | undefined;

  constructor(
    private readonly host: UsageHost,
    private readonly calendar: Calendar,
  ) {}

  async admit(claim: Claim): Promise<Refusal | undefined> {
    const id = newId();
    let abandoned = false;
    const over = claim.settled.then(() => {
      abandoned = true;
    });
    for (; !abandoned; await atMost(RETRY_MS, over)) {
      const verdict = await this.host.store.write((tx) => this.#judge(tx, id, claim));
      if (verdict === "wait") continue;
      if (verdict === undefined) this.#holdUntil(id, over);
      return verdict;
    }
    return undefined;
  }

  add(): void {}

  async #judge(tx: Tx, id: string, claim: Claim): Promise<Refusal | "wait" | undefined> {
    // A claim that a crash undoes was about to expire anyway, so the lock is not held for a sync.
    await tx.get("SELECT pg_advisory_xact_lock(hashtext('paw usage')), set_config('synchronous_commit', 'off', true)");
    // Claims are read first: a call that ends in between is then counted twice, and never missed.
    const held = await tx.all<{ cap: string; amount: number }>(
      "SELECT cap, SUM(amount) AS amount FROM usage_claims WHERE expires_at > ? GROUP BY cap",
      Date.now(),
    );
    const { day, tally } = await this.#today(tx);
    const full = claim.caps.find((cap) => !fits(claim, cap, tally.used(cap)));
    if (full) return { cap: full, used: tally.used(full), day };
    const holding = new Map(held.map(({ cap, amount }) => [cap, amount]));
    if (claim.caps.some((cap) => !fits(claim, cap, tally.used(cap) + (holding.get(capId(cap)) ?? 0)))) return "wait";
    for (const cap of claim.caps) {
      const sql = "INSERT INTO usage_claims (id, cap, amount, expires_at) VALUES (?, ?, ?, ?)";
      await tx.run(sql, id, capId(cap), claim.most[cap.unit], Date.now() + CLAIM_MS);
    }
    return undefined;
  }

  async #today(tx: Tx): Promise<{ day: Day; tally: Tally }> {
    const now = Date.now();
    if (!this.#settled || now >= this.#settled.day.end || now > this.#settled.until + 2 * MINUTE) {
      const day = this.calendar.dayOf(now);
      const until = Math.max(day.start, now - MINUTE);
      this.#settled = { day, until, spending: await spendingOn(tx, { ...day, end: until }) };
    }
    const { day, until, spending } = this.#settled;
    const since = await spendingOn(tx, { ...day, start: until });
    return { day, tally: Tally.of(this.host.config, [...spending, ...since]) };
  }

  #holdUntil(id: string, over: Promise<void>): void {
    // If a write fails, the claim expires.
    const write = (sql: string, time: number): void =>
      void this.host.store.write((tx) => tx.run(sql, time, id)).catch(() => {});
    const renew = (): void => write("UPDATE usage_claims SET expires_at = ? WHERE id = ?", Date.now() + CLAIM_MS);
    const timer = setInterval(renew, CLAIM_MS / 3);
    void over.then(() => {
      clearInterval(timer);
      write("DELETE FROM usage_claims WHERE expires_at < ? OR id = ?", Date.now() - MINUTE);
    });
  }
}
