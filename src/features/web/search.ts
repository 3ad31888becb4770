import type { Host } from "../../contracts/host.ts";
import type { ToolOutput } from "../../contracts/tool.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import { decodeBody, readStart } from "./body.ts";
import { ENGINES, type Hit } from "./engines.ts";
import { Guard } from "./guard.ts";
import { listHits } from "./results.ts";
import type { settings } from "./settings.ts";

const DEADLINE_MS = 20 * SECOND;
const MAX_ANSWER_BYTES = 1024 * 1024;
const MAX_HITS = 8;
const MAX_LINK_LENGTH = 2000;

/** The engine's address is the owner's choice, so it is not guarded. The domain lists apply to what it finds. */
export async function search(
  host: Pick<Host<typeof settings>, "config" | "network">,
  query: string,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const { search: options, network } = host.config;
  const engine = ENGINES[options.engine];
  const { url, ...request } = engine.request(query, options);
  const hits = await withDeadline(DEADLINE_MS, signal, async (signal) => {
    const response = await host.network.request(url, { ...request, signal });
    const { bytes } = await readStart(response, MAX_ANSWER_BYTES);
    return engine.read(response.status, decodeBody(bytes, response.headers["content-type"] ?? ""));
  });

  const guard = new Guard(network);
  const usable = ({ url }: Hit): boolean =>
    /^https?:\/\/\S+$/.test(url) &&
    url.length <= MAX_LINK_LENGTH &&
    URL.canParse(url) &&
    guard.allowsDomain(new URL(url));
  return { text: listHits(hits.filter(usable).slice(0, MAX_HITS)), distrust: "outside" };
}
