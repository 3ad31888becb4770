export const FEATURE = "dashboard";
export const AGENTS_PATH = "/api/v1/agents";
export const CONFIG_PATH = "/api/v1/config";
export const CHANNELS_PATH = "/api/v1/channels";

export const TEXT_KEYS = ["name", "model", "instructions", "tools", "approval"] as const;
export const LIST_KEYS = ["fallback", "allow_tools", "deny_tools"] as const;

/** As the config file has them, with any `${NAME}` unfilled. What it leaves out is empty. */
export type AgentSettings = Record<(typeof TEXT_KEYS)[number], string> & Record<(typeof LIST_KEYS)[number], string[]>;

/** The body of `GET /api/v1/agents/NAME`. */
export interface AgentDetail {
  backend: string;
  workspace: string;
  settings: AgentSettings;
  /** The providers that are ready, each as `PROVIDER/`, and the models that the config names. */
  models: string[];
  files: IdentityFile[];
}

export interface IdentityFile {
  name: string;
  text: string;
  /** Why it can be edited only on disk, if that is so. */
  locked?: string;
}

/** The body of `GET /api/v1/config`. A save names the `version` that it started from. */
export interface ConfigText {
  file: string;
  text: string;
  version: string;
  /** How many secrets are left out of `text`. */
  hidden: number;
}

/** What a change to the config answers. */
export interface Saved {
  warnings: string[];
}
