import { existsSync } from "node:fs";
import { join } from "node:path";
import { defineFeature } from "../../contracts/feature.ts";
import { hasRows } from "../../contracts/store.ts";
import { listingOf } from "../../kit/listing.ts";
import { Skills } from "./api.ts";
import { cli } from "./cli.ts";
import { migrations } from "./records.ts";
import { routes } from "./routes.ts";
import { settings } from "./settings.ts";
import { skillDraft, skillInstall, skillList, skillRead, skillSearch } from "./tools.ts";

/** Instructions and files that an agent loads when it needs them, and the ways to get more. */
export const skills = defineFeature({
  name: "skills",
  settings,
  migrations,
  cli,
  toolNames: ["skill_read", "skill_list", "skill_search", "skill_install", "skill_draft"],
  setup(host) {
    const library = new Skills(host, ({ id, message }) =>
      host.emit({ type: "error", message: `The skill ${id} is not loaded: ${message}` }),
    );
    return {
      tools: [skillRead(host, library), skillList(host, library), skillSearch(host), skillInstall(host), skillDraft],
      inUse: async () =>
        Object.values(host.config.agents).some(({ skills }) => skills.length > 0) ||
        existsSync(join(host.home, "skills")) ||
        hasRows(host.store, "skill_switches"),
      shared: async () => ({ "the skills": await listingOf(join(host.home, "skills"), 4) }),
      routes: routes(host, library),
      // So that a broken skill is in the log before anyone needs it.
      async service() {
        for (const agent of Object.keys(host.config.agents)) await library.enabled(agent);
      },
    };
  },
});
