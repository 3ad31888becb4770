import { expect, it } from "vitest";
import { readMoment } from "../../../src/features/conversations/moment.ts";
import { outagesIn } from "../../../src/features/conversations/outages.ts";
import { MINUTE } from "../../../src/kit/time.ts";
import { Zone } from "../../../src/kit/zone.ts";

const read = (text, now = "2026-10-25T12:00Z") =>
  new Date(readMoment(text, new Zone("Europe/Berlin"), Date.parse(now))).toJSON();

it.each([
  ["9:05", "2026-10-25T08:05:00"],
  ["14:02", "2026-10-24T12:02:00"],
  ["2:02 PM", "2026-10-24T12:02:00"],
  ["12:10am", "2026-10-24T22:10:00"],
  ["02:30", "2026-10-25T01:30:00"],
  ["yesterday 09:05:07", "2026-10-24T07:05:07"],
  ["2026-01-02 14:02", "2026-01-02T13:02:00"],
  ["2026-01-02T14:02:00.500Z", "2026-01-02T14:02:00"],
  ["06:00-05:00", "2026-10-25T11:00:00"],
])("reads %s as the last time that it was so", (text, expected) => expect(read(text)).toContain(expected));

it.each([
  ["24:00", "not a time"],
  ["13:00pm", "not a time"],
  ["2026-02-30 10:00", "not a time"],
  ["noon", "not a time"],
  ["today 14:02", "still to come"],
  ["2026-03-29 02:30", "skipped"],
])("refuses %s", (text, why) => expect(() => read(text)).toThrow(why));

it("takes a missing heartbeat for a paw that was not running, and a quick start for no outage", () => {
  const spell = (state, since, until) => ({ state, detail: "", since: since * MINUTE, until: until * MINUTE });
  const spells = [
    spell("connecting", 0, 0.01),
    spell("connected", 0.01, 5),
    spell("connecting", 9, 10),
    spell("connected", 10, 20),
  ];
  const at = (now) =>
    outagesIn("c", spells, now * MINUTE, String).map(({ state, from, to }) => [
      state,
      from / MINUTE,
      to && to / MINUTE,
    ]);
  expect(at(21)).toEqual([
    ["absent", 5, 9],
    ["connecting", 9, 10],
  ]);
  expect(at(23).at(-1)).toEqual(["absent", 20, undefined]);
});
