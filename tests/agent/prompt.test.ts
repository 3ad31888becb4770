import { expect, it } from "vitest";
import { withImages } from "../../src/agent/prompt.ts";
import { range } from "../support/util.ts";

const files = { read: async (ref) => Buffer.from(ref) };
const sent = (n, size) => ({
  role: "user",
  text: "",
  images: [{ ref: `${n}`, name: `${n}.png`, mime: "image/png", size }],
});

it.each([
  ["twenty images", 21, 1],
  ["14 MiB of images", 3, 5 * 1024 * 1024],
])("sends the newest %s, and names an older one", async (_, count, size) => {
  const [oldest, ...rest] = await withImages(
    range(count).map((n) => sent(n, size)),
    files,
  );
  expect(oldest).toMatchObject({ images: [], text: expect.stringContaining("0.png is no longer shown") });
  expect(rest.map(({ images }) => images.length)).toEqual(Array(count - 1).fill(1));
});
