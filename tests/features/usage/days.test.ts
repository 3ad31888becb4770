import { expect, it, onTestFinished, vi } from "vitest";
import { Calendar } from "../../../src/features/usage/calendar.ts";
import { LocalLedger } from "../../../src/features/usage/ledger.ts";

it.each([
  ["Pacific/Auckland", "2026-02-04T20:00Z", "2026-02-05", "2026-02-04T11:00Z", 24],
  ["Asia/Kathmandu", "2026-06-01T18:14:59Z", "2026-06-01", "2026-05-31T18:15Z", 24],
  ["Asia/Kathmandu", "2026-06-01T18:15Z", "2026-06-02", "2026-06-01T18:15Z", 24],
  ["America/New_York", "2026-11-01T12:00Z", "2026-11-01", "2026-11-01T04:00Z", 25],
  ["America/Santiago", "2026-09-06T12:00Z", "2026-09-06", "2026-09-06T04:00Z", 23],
])("in %s, %s is in the day %s, which starts at %s and has %d hours", (timezone, at, name, from, hours) => {
  const start = Date.parse(from);
  expect(new Calendar({ timezone }).dayOf(Date.parse(at))).toEqual({ name, start, end: start + hours * 3_600_000 });
});

it("opens a cap again at midnight in the configured zone, and not before", async () => {
  vi.useFakeTimers({ now: Date.parse("2026-07-01T21:59:59Z"), toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const config = { timezone: "Europe/Berlin", limits: { daily_tokens: 100 }, agents: {} };
  const ledger = new LocalLedger(config, { all: async () => [] }, new Calendar(config));
  const caps = [{ setting: "limits.daily_tokens", scope: "everyone", unit: "tokens", limit: 100 }];
  const amount = { tokens: 60, usd: 0 };
  const admit = () => ledger.admit({ caps, least: amount, most: amount, settled: Promise.resolve() });

  expect(await admit()).toBeUndefined();
  ledger.add({ agent: "default", caller: "api:owner", role: "owner" }, amount);
  expect(await admit()).toMatchObject({ used: 60, day: { name: "2026-07-01" } });
  vi.setSystemTime(Date.parse("2026-07-01T22:00Z"));
  expect(await admit()).toBeUndefined();
});
