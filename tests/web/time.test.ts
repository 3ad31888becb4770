import { afterEach, expect, it, vi } from "vitest";
import { clock, day, when } from "../../src/web/ui/time.ts";

afterEach(() => vi.useRealTimers());

it("writes the 24-hour clock, and the year only of another year, in the zone asked for", () => {
  vi.setSystemTime("2026-06-15T12:00:00Z");
  const at = "2026-12-31T20:43:27Z";
  expect(clock(at, { timeZone: "UTC", seconds: true })).toMatch(/^20.43.27$/);
  expect(when(at, { timeZone: "UTC" })).not.toContain("2026");
  expect(when(at, { timeZone: "Asia/Tokyo" })).toMatch(/2027.*05.43$/);
  expect(day("2025-06-15T12:00:00Z")).toContain("2025");
});
