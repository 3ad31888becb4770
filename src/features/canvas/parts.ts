import { notInGroups } from "../../contracts/author.ts";
import type { FeatureParts } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { Cards } from "./cards.ts";
import { routes } from "./routes.ts";
import { toolNames } from "./settings.ts";
import { tools } from "./tools.ts";

export function parts(host: Host, maxCards: number): FeatureParts {
  const cards = new Cards(host, maxCards);
  return { tools: tools(host, cards), routes: routes(host, cards), forbids: notInGroups(toolNames) };
}
