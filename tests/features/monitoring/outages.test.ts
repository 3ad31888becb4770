import { afterEach, describe, expect, it, vi } from "vitest";
import { tellBack, tellDown } from "../../../src/features/outages/notices.ts";
import { watch } from "../../../src/features/outages/watch.ts";
import { HANG_UP } from "../../adapters/telegram/double.ts";
import { startTelegram } from "../../adapters/telegram/rig.ts";
import { drained, sql } from "../../core/rig.ts";
import { Paw } from "../../support/paw.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";

vi.mock("../../../src/features/outages/notices.ts");
afterEach(() => vi.useRealTimers());

it("tells the owner once, on one other channel, across a restart and a reload, and then that it is back", async () => {
  const [main, spare, third] = [await startTelegram(), await startTelegram(), await startTelegram()];
  main.before = () => Promise.reject(HANG_UP);
  const paw = await Paw.start({
    owners: ["main:1", "spare:2", "third:3"],
    limits: { channel_down_seconds: 3 },
    channels: { main: main.config, spare: spare.config, third: third.config },
  });
  await spare.shows(2, /channel main has been down/);

  await paw.stop();
  // A second outage is noticed no sooner than the first would be again.
  third.before = main.before;
  await paw.start();
  await paw.http("/api/v1/reload", {});
  await spare.shows(2, /channel third has been down/);
  main.before = () => {};
  await spare.shows(2, /channel main is back/);
  await drained(paw);
  expect(spare.texts(2)).toHaveLength(3);
  expect([...main.messages, ...third.messages]).toEqual([]);
  expect(sql(paw, "SELECT channel FROM outages")).toEqual([{ channel: "third" }]);
}, 60_000);

describe.skipIf(noPostgres)("in a cluster", () => {
  const postgres = usePostgres();

  it("tells once, though the node that told is gone before the channel is back", async () => {
    const [main, spare] = [await startTelegram(), await startTelegram()];
    main.before = () => Promise.reject(HANG_UP);
    const config = {
      store: { url: await postgres.database() },
      owners: ["spare:2"],
      limits: { channel_down_seconds: 3 },
      channels: { main: main.config, spare: spare.config },
    };
    const [first, second] = [await Paw.start(config), await Paw.start(config)];
    await spare.shows(2, /channel main has been down/);
    await first.stop();
    await second.reaches("main", "degraded");
    main.before = () => {};
    await spare.shows(2, /channel main is back/);
    await drained(second);
    expect(spare.texts(2)).toHaveLength(2);
  }, 60_000);
});

/** Watches a channel go through these states, each for so many seconds. */
async function through(...steps) {
  vi.useFakeTimers();
  const [channel, stop] = [{ state: steps[0][0], detail: "" }, new AbortController()];
  const host = {
    config: { limits: { channel_down_seconds: 120 } },
    health: () => ({ channels: { channel } }),
    log: { debug() {} },
  };
  const watching = watch(host, stop.signal);
  for (const [state, seconds] of steps) {
    channel.state = state;
    await vi.advanceTimersByTimeAsync(seconds * 1000);
  }
  stop.abort();
  await watching;
}

it("says nothing of blips, or of a channel that was stopped", async () => {
  vi.mocked(tellDown).mockReset();
  await through(["degraded", 110], ["connected", 120], ["connecting", 110], ["stopped", 1000], ["connecting", 110]);
  expect(tellDown).not.toHaveBeenCalled();
});

it.each([2, 30])(
  "tells once of a channel that connects for only %i s at a time, and once when it holds",
  async (up) => {
    vi.mocked(tellDown).mockReset().mockResolvedValue(true);
    vi.mocked(tellBack).mockReset();
    const flapping = Array(20)
      .fill([
        ["connecting", 100],
        ["connected", up],
      ])
      .flat();
    await through(...flapping, ["connected", 200]);
    expect(tellDown).toHaveBeenCalledTimes(1);
    expect(vi.mocked(tellDown).mock.calls[0][3]).toContain("connects only briefly");
    expect(tellBack).toHaveBeenCalledTimes(1);
  },
);

it("tells of a failed channel sooner, and tries until someone is told", async () => {
  vi.mocked(tellDown)
    .mockReset()
    .mockResolvedValueOnce(false)
    .mockRejectedValueOnce(new Error("no store"))
    .mockResolvedValue(true);
  vi.mocked(tellBack).mockReset();
  await through(["failed", 30], ["connected", 5]);
  expect(tellDown).toHaveBeenCalledTimes(3);
  expect(tellBack).not.toHaveBeenCalled();
});
