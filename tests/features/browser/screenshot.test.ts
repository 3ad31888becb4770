import { expect, it } from "vitest";
import { capture } from "../../../src/features/browser/screenshot.ts";

const LIMIT = 3 * 1024 * 1024;

it("takes a screenshot of 3 MiB, and refuses a larger one", async () => {
  const ofSize = (size) => {
    const page = { screenshot: async () => new Uint8Array(size) };
    return capture({ page, view: async () => ({ showsSecret: false, secretFields: [] }) }, String, true);
  };
  expect((await ofSize(LIMIT)).length).toBe(LIMIT);
  await expect(ofSize(LIMIT + 1)).rejects.toThrow("over 3 MiB. Leave out full_page");
});
