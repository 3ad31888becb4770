import { createInterface } from "node:readline";
import * as z from "zod";
import type { ProviderConfig } from "../../src/contracts/config.ts";
import type { ProbeContext } from "../../src/contracts/probe.ts";
import type { Progress } from "../../src/contracts/setup/forms.ts";
import { parseJson } from "../../src/kit/parse.ts";
import { oneLine } from "../../src/kit/text.ts";
import { MINUTE } from "../../src/kit/time.ts";
import { ollamaApi } from "./ollama.ts";
import { below, count, words } from "./wire.ts";

/** Checking a large layer is silent, and takes minutes on a slow disk. */
const SILENCE_MS = 10 * MINUTE;

const Line = z.object({ status: words, error: words, digest: words, completed: count, total: count });

/** Ollama keeps what it has downloaded, so a pull that is cut short goes on from there the next time. */
export async function* pull(
  provider: ProviderConfig,
  model: string,
  { network, signal }: Omit<ProbeContext, "conceal">,
): AsyncIterable<Progress> {
  const { url, headers } = below(ollamaApi(provider), "/pull");
  const { body, ok, status } = await network.request(url, { headers, json: { model }, signal });
  body.setTimeout(SILENCE_MS, () => body.destroy());
  const layers = new Map<string, z.output<typeof Line>>();
  const sum = (key: "completed" | "total"): number => [...layers.values()].reduce((all, each) => all + each[key], 0);
  for await (const text of createInterface({ input: body })) {
    const line = Line.safeParse(parseJson(text)).data;
    if (line?.error) throw new Error(`${oneLine(line.error, 300)}. The names are at https://ollama.com/library`);
    if (line?.status === "success") return;
    if (line?.digest) layers.set(line.digest, line);
    if (line) yield { status: oneLine(line.status ?? "", 80), completed: sum("completed"), total: sum("total") };
  }
  throw new Error(
    ok ? "the download was cut short. Try again, and it goes on from there" : `Ollama answered ${status}`,
  );
}
