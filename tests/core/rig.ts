// The daemon built with the probe features, and a model that calls whichever tool a message names.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { buildDaemon } from "../../scripts/build-daemon.mjs";
import { packagePath } from "../../src/kit/package.ts";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { answer, Model } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { scratch, until } from "../support/util.ts";

export { sql } from "../support/store.ts";

export const ANN = 1001;
export const BOB = 1002;

/** `act {"text":"x"}` in a message calls probe_act, and the reply is then "Got: " and the results. */
export function obey(request) {
  const calls = [...request.said.matchAll(/(\w+) (\{.*?\})/g)].map(([, name, input]) => [
    `probe_${name}`,
    JSON.parse(input),
  ]);
  if (calls.length === 0) return answer(request);
  return request.results.length === 0 ? { calls } : { text: `Got: ${request.results.join(", ")}` };
}

/** Builds once for the file. Returns the function that sets a daemon up; `config` is added to the usual one. */
export function useProbe() {
  const folder = scratch(afterAll);
  beforeAll(async () => {
    for (const name of ["node_modules", "package.json"]) symlinkSync(packagePath(name), join(folder, name));
    await buildDaemon(join(import.meta.dirname, "probe/main.ts"), join(folder, "dist"));
  });
  return async (config = {}) => {
    const [telegram, model] = [await startTelegram(), await Model.start()];
    model.respond = obey;
    const paw = await Paw.create({
      ...model.config,
      owners: [`telegram:${ANN}`, `telegram:${BOB}`],
      channels: { telegram: { ...telegram.config, pace: false } },
      ...(typeof config === "function" ? config({ telegram, model }) : config),
    });
    paw.argv = [join(folder, "dist/paw.js")];
    const file = join(paw.home, "effects");
    const effects = () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);
    return { telegram, model, paw, effects };
  };
}

export const drained = (paw) =>
  until("empty queues", async () => {
    const { inbound, outbound } = (await paw.status()).queues;
    return inbound + outbound === 0;
  });

/** Resolves to a list that the daemon's events are added to as they happen. */
export async function watch(paw) {
  const events = [];
  const { body } = await paw.http("/api/v1/events?recent=true");
  const read = async () => {
    let rest = "";
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const line of lines) if (line.startsWith("data:")) events.push(JSON.parse(line.slice("data:".length)));
    }
  };
  // The stream breaks when the daemon is killed.
  read().catch(() => {});
  return events;
}
