import type { Catalog } from "../src/contracts/catalog.ts";
import type { LoadedConfig } from "./load.ts";
import { fileToEdit } from "./locate.ts";

/** How to connect a model, in Markdown. A key in the environment is never used unasked, since that costs money. */
export function modelHint(loaded: LoadedConfig, { providers }: Catalog): string {
  const keyed = providers.filter(({ keyVariables, exampleModel }) => exampleModel && keyVariables.length > 0);
  const found = keyed.find(({ type }) => loaded.config.providers[type]?.api_key);
  const kind = found ?? keyed[0];
  const first = found
    ? `Your ${found.type} key was found. To use it, run \`paw init\`. Or`
    : `To connect a model, open the dashboard's Setup page or run \`paw init\`. Or set a key such as \`${kind?.keyVariables[0]}\`,`;
  const example = `[agents.default]\nmodel = "${kind?.type}/${kind?.exampleModel ?? "MODEL"}"`;
  return `${first} put this in \`${fileToEdit(loaded.file, loaded.home)}\` and run \`paw reload\`:\n\n\`\`\`toml\n${example}\n\`\`\``;
}

/** How to connect a first chat platform, if there is none. */
export function channelHint({ config }: LoadedConfig, { adapters }: Catalog): string | undefined {
  const builtIn = adapters.filter((adapter) => adapter.builtIn).length;
  const quickest = adapters.find(({ detect }) => detect);
  if (Object.keys(config.channels).length > builtIn || !quickest?.detect) return undefined;
  return `To chat on ${quickest.type}, set \`${quickest.detect.variable}\` and restart. \`paw init\` sets up any channel.`;
}
