import { mkdtempSync, rmSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { Progress } from "../kit/progress.ts";

export const SCRATCH_PREFIX = ".scratch-";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Workbench {
  /** Private, and on the home's disk: /tmp may be small, and a rename cannot cross disks. */
  scratch: string;
  progress: Progress;
  /** What is removed at the end, also when a signal brings it. */
  temporary: string[];
}

export async function withWorkbench<T>(home: string, work: (bench: Workbench) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(home, SCRATCH_PREFIX));
  const bench = { scratch, progress: new Progress(), temporary: [scratch] };
  const tidy = (): void => {
    bench.progress.clear();
    for (const path of bench.temporary) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  const interrupt = (signal: NodeJS.Signals): never => {
    tidy();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(bench);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    tidy();
  }
}
