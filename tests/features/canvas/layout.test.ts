import fc from "fast-check";
import { expect, it } from "vitest";
import { arrange } from "../../../src/features/canvas/page/layout.ts";

const piece = (id, height = 100, place = null) => ({ id, width: 320, height, place });
const corners = (frames) => Object.fromEntries(frames.map(({ id, x, y }) => [id, [x, y]]));

it("fills the highest gap first, and flows round the cards that the owner placed", () => {
  const pieces = [piece("a", 300), piece("b"), piece("c"), piece("mine", 50, { x: 16, y: 16 })];
  expect(corners(arrange(pieces, [], 700))).toEqual({ mine: [16, 16], a: [352, 16], b: [16, 82], c: [16, 198] });
});

it("lays linked cards across where there is room, and otherwise downwards", () => {
  const [pieces, links] = [[piece("__proto__"), piece("b")], [{ from: "__proto__", to: "b" }]];
  expect(corners(arrange(pieces, links, 1000)).b).toEqual([440, 16]);
  expect(corners(arrange(pieces, links, 400)).b).toEqual([16, 180]);
});

it("draws every card once and none over another, whatever the places and links", () => {
  const place = fc.option(fc.record({ x: fc.nat(900), y: fc.nat(900) }), { freq: 2 });
  const cards = fc.array(fc.tuple(fc.integer({ min: 60, max: 500 }), place), { maxLength: 14, size: "max" });
  const ends = fc.array(
    fc.tuple(fc.nat(13), fc.nat(13)).filter(([a, b]) => a !== b),
    { maxLength: 20, size: "max" },
  );
  fc.assert(
    fc.property(cards, ends, fc.integer({ min: 300, max: 1500 }), (cards, ends, room) => {
      const pieces = cards.map(([height, place], id) => piece(`${id}`, height, place));
      const frames = arrange(
        pieces,
        ends.map(([from, to]) => ({ from: `${from}`, to: `${to}` })),
        room,
      );
      expect(frames.map(({ id }) => id).sort()).toEqual(pieces.map(({ id }) => id).sort());
      const covers = (a, b) => a !== b && Math.abs(a.x - b.x) < 320 && a.y < b.y + b.height && b.y < a.y + a.height;
      expect(frames.filter((a) => !(a.x >= 0 && a.y >= 0) || frames.some((b) => covers(a, b)))).toEqual([]);
    }),
  );
});
