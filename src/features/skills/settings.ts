import * as z from "zod";
import type { Host } from "../../contracts/host.ts";
import { httpUrl, table, text } from "../../contracts/settings.ts";
import { isId } from "./types.ts";

const id = text.normalize("NFC").refine(isId, "is not a skill's id. `paw skill list` shows them");

export const settings = {
  root: {
    skills: table({
      /** Where `OWNER/REPO` is cloned from. */
      git_url: httpUrl.default("https://github.com"),
      skills_sh_url: httpUrl.default("https://skills.sh"),
      hub_url: httpUrl.default("https://raw.githubusercontent.com/OpenPawz/pawzhub/main/registry.json"),
    }),
  },
  agent: { skills: z.array(id).max(1000).default([]) },
};

/** What both the daemon and a command have. */
export type Place = Pick<Host<typeof settings>, "config" | "environment" | "home" | "store">;
