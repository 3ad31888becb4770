import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readTiming, timesAfter } from "../../../src/features/schedules/timing.ts";
import { MINUTE } from "../../../src/kit/time.ts";
import { Zone } from "../../../src/kit/zone.ts";
import { start } from "./rig.ts";

const NY = "America/New_York";
const read = (when, zone = NY) => readTiming(when, new Zone(zone), Date.parse("2026-06-01T16:00Z"));

describe("reading a time", () => {
  it.each([
    ["2026-06-02T09:00", "2026-06-02T13:00Z"],
    ["2026-12-02 09:00:30", "2026-12-02T14:00:30Z"],
    ["2026-06-02T09:00:00.250Z", "2026-06-02T09:00:00.250Z"],
    ["2026-06-02T09:00+0545", "2026-06-02T03:15Z"],
    ["2026-11-01T01:30", "2026-11-01T05:30Z"],
    ["13:00", "2026-06-01T17:00Z"],
    ["09:00", "2026-06-02T13:00Z"],
    ["2026-06-01T15:59:30Z", "2026-06-01T15:59:30Z"],
  ])("takes %s in New York for %s", (at, instant) => expect(read({ at }).at).toBe(Date.parse(instant)));

  it.each([
    ["90s", 1.5],
    ["1h 30m", 90],
    ["1.5 hours", 90],
    ["P1DT2M", 1442],
    ["1w", 10_080],
  ])("takes %s for %d minutes", (every, minutes) => expect(read({ every }).every).toBe(minutes * MINUTE));

  it.each([
    [{ at: "tomorrow" }, /not a date and time/],
    [{ at: "2027-02-30T09:00" }, /not a date and time/],
    [{ at: "2027-02-03" }, /not a date and time/],
    [{ at: "2027-02-03T09:00+25:00" }, /not a date and time/],
    [{ at: "2027-03-14T02:30" }, /skip 02:30/],
    [{ at: "2026-06-01T11:00" }, /in the past/],
    [{ at: "9999-01-01T00:00" }, /100 years/],
    ...["30", "0m", "-5m", "1M", "P1M", "P", "2 months", "1h30"].map((every) => [{ every }, /not a length of time/]),
    [{ in: "99999999999w" }, /100 years/],
    [{ cron: "every day" }, /five fields/],
    [{ cron: "* * * * * *" }, /five fields/],
    [{ cron: "2027-01-01T00:00:00" }, /five fields/],
    [{ cron: "61 * * * *" }, /minute: 61/],
    [{ cron: "@reboot" }, /not a cron expression/],
    [{ cron: "0 0 30 2 *" }, /never comes/],
    [{ cron: "@daily", in: "1h" }, /only one/],
  ])("refuses %o", (when, message) => expect(() => read(when)).toThrow(message));
});

describe("a cron's times", () => {
  it("are in the zone that it was made in, which is echoed and outlasts a change of the config", async () => {
    const { host, call, runUntil } = await start("2026-02-04T20:00Z");
    host.config.timezone = "Pacific/Auckland";
    expect(await call("schedule", { prompt: "Q1", cron: "0 13 * * *" })).toMatch(
      /in Pacific\/Auckland\. Next: Thu 2026-02-05 13:00\+13:00, Fri .*, Sat .* It is now Thu 2026-02-05 09:00\+13:00/,
    );
    host.config.timezone = "UTC";
    expect(await runUntil("2026-02-06T12:00Z")).toEqual(["2026-02-05T00:00Z", "2026-02-06T00:00Z"]);
  });

  it.each([
    ["30 1 * * *", "2026-11-01", "2026-11-01T05:30Z"],
    ["30 2 * * *", "2027-03-14", "2027-03-14T07:00Z"],
    ["30 1,13 * * *", "2026-11-01", "2026-11-01T05:30Z"],
    ["30 2,13 * * *", "2027-03-14", "2027-03-14T07:00Z"],
    ["0,30 2 * * *", "2027-03-14", "2027-03-14T07:00Z"],
  ])("fire %s once on %s in New York", async (cron, day, once) => {
    const { add, runUntil } = await start(`${day}T00:00Z`);
    await add({ cron, timezone: NY });
    expect(await runUntil(`${day}T12:00Z`)).toEqual([once]);
  });

  it.each([
    ["*/15 * * * *", NY, "2026-11-01T04:00Z", 15],
    ["*/15 * * * *", NY, "2027-03-14T05:00Z", 15],
    ["* * * * *", "America/Los_Angeles", "2026-11-01T07:00Z", 1],
  ])("keep the pace of %s in %s from %s", async (cron, timezone, from, minutes) => {
    const { add, runUntil } = await start(from);
    await add({ cron, timezone });
    const fired = await runUntil(new Date(Date.parse(from) + 240 * MINUTE).toISOString());
    const expected = Array.from({ length: 240 / minutes }, (_, n) => Date.parse(from) + (n + 1) * minutes * MINUTE);
    expect(fired.map(Date.parse)).toEqual(expected);
  });

  it("are always later than now, at any moment around a change of the clocks", () => {
    const changes = [
      ["America/Los_Angeles", "2026-11-01T09:00Z"],
      ["America/Los_Angeles", "2027-03-14T10:00Z"],
      ["Australia/Lord_Howe", "2027-04-03T15:00Z"],
      ["America/Santiago", "2026-09-06T04:00Z"],
    ];
    const crons = fc.constantFrom("* * * * *", "0 * * * *", "30 1 * * *", "0 0 * * *", "*/7 1-2 * * *");
    const shift = fc.integer({ min: -90 * MINUTE, max: 90 * MINUTE });
    const property = fc.property(fc.constantFrom(...changes), crons, shift, ([zone, change], cron, ms) => {
      const now = Date.parse(change) + ms;
      expect(timesAfter({ type: "cron", cron }, zone, now, 1)[0]).toBeGreaterThan(now);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});
