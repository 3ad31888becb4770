import { statSync } from "node:fs";
import { join } from "node:path";
import { defineFeature } from "../../contracts/feature.ts";
import { listingOf } from "../../kit/listing.ts";
import { folderOf, IDENTITY_FILES, SHARED_FILES } from "./api.ts";
import { Sections } from "./sections.ts";

const PREFACE = "Your owner wrote the following. Where it differs from the above, it holds.";

/** Puts the Markdown files in an agent's folder into its system prompt. */
export const identity = defineFeature({
  name: "identity",
  setup(host) {
    const sections = new Sections((message) => host.emit({ type: "error", message }));
    return {
      shared: async () => ({ "the identity files": await listingOf(join(host.home, "agents"), 2) }),
      async context({ agent, caller, message }) {
        const folder = folderOf(host.home, agent);
        if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
        const names = caller.role === "owner" && message.direct ? IDENTITY_FILES : SHARED_FILES;
        const found = (await Promise.all(names.map((name) => sections.of(join(folder, name))))).filter(Boolean);
        return found.length === 0 ? undefined : [PREFACE, ...found].join("\n\n");
      },
    };
  },
});
