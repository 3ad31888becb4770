import { isRecord } from "../../kit/parse.ts";
import type { AdapterDefinition } from "../adapter.ts";
import type { ConfigEdit, Environment, ProviderKind } from "../config.ts";
import { CommandError, EXIT } from "../errors.ts";

export type Table = Record<string, unknown>;

/** The paw that is being set up: a home on disk for `paw init`, the running daemon for the dashboard. */
export interface Site {
  adapters: AdapterDefinition[];
  providers: ProviderKind[];
  /** The config as it is written: unchecked, and with its `${NAME}`s. */
  written: Table;
  environment: Pick<Environment, "get">;
  /** From the vault. */
  stored(name: string): Promise<string | undefined>;
  /** `undefined` removes it. */
  store(name: string, value: string | undefined): Promise<void>;
  /** Makes all the edits, or throws and makes none. */
  edit(edits: ConfigEdit[]): Promise<unknown>;
}

/** An answer cannot be used. The message says which and why, and quotes no secret. */
export class AnswerError extends CommandError {
  constructor(message: string) {
    super(message, EXIT.usage);
  }
}

export function tableAt(root: Table, ...path: string[]): Table | undefined {
  const found = path.reduce<unknown>((at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined), root);
  return isRecord(found) ? found : undefined;
}

export const lookUp = async (site: Site, name: string): Promise<string | undefined> =>
  site.environment.get(name) ?? (await site.stored(name));

/** The name in a value that is one `${NAME}` and nothing else. */
export const referenceIn = (value: unknown): string | undefined =>
  typeof value === "string" ? value.match(/^\$\{\s*([A-Za-z_]\w*)\s*\}$/)?.[1] : undefined;

/** A written value with its `${NAME}`s filled in, or `undefined` when one is not set. */
export async function filledIn(site: Site, value: unknown): Promise<unknown> {
  if (Array.isArray(value)) return Promise.all(value.map((item) => filledIn(site, item)));
  if (typeof value !== "string") return value;
  const pieces = value.split(/(?<!\$)\$\{\s*([A-Za-z_]\w*)\s*\}/);
  const filled = await Promise.all(pieces.map((piece, at) => (at % 2 ? lookUp(site, piece) : piece)));
  return filled.includes(undefined) ? undefined : filled.join("");
}
