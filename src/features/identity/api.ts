import { join } from "node:path";

export const SHARED_FILES = ["SOUL.md", "IDENTITY.md", "AGENTS.md"];
/** The last two describe the owner and their machines. They come last, so that everyone's prompt starts alike. */
export const IDENTITY_FILES = [...SHARED_FILES, "USER.md", "TOOLS.md"];

export const MAX_CHARACTERS = 20_000;

export const folderOf = (home: string, agent: string): string => join(home, "agents", agent);
