import { notInGroups } from "../../contracts/author.ts";
import type { FeatureParts } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { routes } from "./routes.ts";
import { toolNames } from "./settings.ts";
import { tools } from "./tools.ts";
import { Writer } from "./writer.ts";

export function parts(host: Host, maxDocuments: number): FeatureParts {
  const writer = new Writer(host, maxDocuments);
  return { tools: tools(host, writer), routes: routes(host, writer), forbids: notInGroups(toolNames) };
}
