import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: "tests/support/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    // These tests run real processes, which a shared machine can starve. A retry is marked in the output.
    retry: process.env.CI ? 1 : 0,
  },
});
