import { defineFeature } from "../../contracts/feature.ts";
import { erasePerson, migrations } from "./schema.ts";
import { settings, toolNames } from "./settings.ts";
import { FEATURE } from "./types.ts";

/** Markdown documents that agents and the owner write together. Off until the config has `[documents]`. */
export const documents = defineFeature({
  name: FEATURE,
  settings,
  migrations,
  toolNames,
  erasePerson,
  cli: [
    {
      usage: "document list [words...]",
      description: "List the documents, or those that hold all these words",
      run: async (context) => (await import("./terminal.ts")).list(context),
    },
    {
      usage: "document export <id> [file]",
      description: "Write a document to a new file or the terminal",
      flags: { "--format <format>": "md | html (default: by the file's ending, else md)" },
      run: async (context) => (await import("./terminal.ts")).save(context),
    },
  ],
  async setup(host) {
    const { documents } = host.config;
    return documents ? (await import("./parts.ts")).parts(host, documents.max_documents) : { inUse: async () => false };
  },
});
