import type { FieldType, WIDGET_TYPES } from "../../contracts/widget.ts";

export const MANIFEST_FILE = "pawz-skill.toml";
export const MARKDOWN_FILE = "SKILL.md";

export const CATEGORIES = [
  "vault",
  "cli",
  "api",
  "productivity",
  "media",
  "smart_home",
  "communication",
  "development",
  "system",
] as const;

export type Category = (typeof CATEGORIES)[number];
type WidgetType = (typeof WIDGET_TYPES)[number];
export type Tier = "skill" | "integration" | "extension";

export interface Credential {
  /** The instructions write it as `{KEY}`. */
  key: string;
  label: string;
  required: boolean;
  description?: string;
  placeholder?: string;
}

export interface Widget {
  type: WidgetType;
  title: string;
  /** How often the manifest would like it filled anew. */
  refresh_ms?: number;
  fields: { key: string; label: string; type: FieldType }[];
}

export interface View {
  id: string;
  label: string;
  icon?: string;
  layout: "widget" | "storage";
}

export interface Storage {
  /** The author chose it, so two skills may claim the same. */
  namespace: string;
  tables: string[];
}

export type McpServer = { env: Record<string, string>; transport?: string } & (
  | /** The program and its arguments. */ { command: string[] }
  | { url: string }
);

/** What a skill's files say, whichever format they are in. All of it is a stranger's text. */
export interface Manifest {
  id: string;
  name: string;
  /** One line. */
  description: string;
  version?: string;
  author?: string;
  category: Category;
  icon?: string;
  install_hint?: string;
  tier: Tier;
  instructions: string;
  credentials: Credential[];
  required_binaries: string[];
  required_env_vars: string[];
  /** `HOST` or `HOST:PORT`, from the addresses in its instructions. Only a proposal, for the owner to confirm. */
  hosts: string[];
  widget?: Widget;
  view?: View;
  storage?: Storage;
  mcp?: McpServer;
  /** What was forgiven in reading it. */
  warnings: string[];
}

/** A skill that has loaded. Its `id` is its folder's name. */
export interface Skill extends Manifest {
  /** Absolute, with links resolved. */
  folder: string;
  /** "local": the owner put the folder there themselves, so it has no pin. */
  origin: "built-in" | "installed" | "local";
  /** Where it was installed from, and the hash that its files were checked against. */
  pin?: Pin;
}

export interface Pin {
  source: string;
  hash: string;
}

/** A skill that did not load. The message names the file, and the line where there is one. */
export interface Problem {
  id: string;
  message: string;
}

/** The body of `GET /api/v1/skills`. */
export interface SkillList {
  /** `agents` are those for which it is enabled. */
  skills: (Omit<Skill, "instructions"> & { agents: string[] })[];
  problems: Problem[];
}

/** What went wrong, in words for whoever asked. */
export class SkillError extends Error {}

/** Safe as a folder's name, and with nothing in it that a shell or a prompt would read as more. */
export const isId = (text: string): boolean => /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,63}$/u.test(text);

/** What an owner reads before a skill is installed. The body of `POST /api/v1/skills/review`. */
export interface Review extends Pin {
  /** Its `id` is the one that it would be installed under. */
  skill: Manifest;
  files: { path: string; bytes: number; executable: boolean }[];
  /** Those that any of its files names. */
  hosts: string[];
  warnings: string[];
  /** An earlier copy from the same source is installed. */
  replaces: boolean;
}

/** The body of `GET /api/v1/skills/search`. */
export interface Found {
  results: { source: string; name: string; description: string; from: "hub" | "skills.sh"; installs?: number }[];
  /** Why a directory gave no answer. */
  failures: string[];
}
