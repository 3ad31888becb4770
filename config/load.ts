import { type Catalog, toolNamesOf } from "../src/contracts/catalog.ts";
import type { Config, Environment } from "../src/contracts/config.ts";
import { CommandError, EXIT } from "../src/contracts/errors.ts";
import { nearest, suggestion, table } from "../src/contracts/settings.ts";
import { isRecord } from "../src/kit/parse.ts";
import { Redactor } from "../src/kit/redactor.ts";
import { Secret } from "../src/kit/secret.ts";
import type { Path } from "../src/kit/toml.ts";
import { secretsInAddress } from "./addresses.ts";
import { Checker } from "./checker.ts";
import { configFileOf, fromConfig, homeOf } from "./locate.ts";
import { featureKeys, type Reading, readAgents, readChannels, readProviders } from "./plugins.ts";
import { kindsWithoutKey } from "./provider-keys.ts";
import { limitKeys, networkKeys, rootKeys } from "./schema.ts";
import { type Problem, Source } from "./source.ts";
import { withUserIds } from "./user-ids.ts";
import { Variables } from "./variables.ts";

export interface LoadedConfig {
  config: Config;
  file: string;
  home: string;
  environment: Environment;
  warnings: string[];
  /** Knows every secret that the config holds. */
  redactor: Redactor;
  /** Variables that it can do without, but would use: the key of a provider at an address of one's own. */
  unset: string[];
}

export interface LoadOptions {
  /** From `--config`. */
  file?: string;
  env: NodeJS.ProcessEnv;
  /** For commands that only touch the store, and so should work in a shell that lacks the service's credentials. */
  offline?: boolean;
  /** Reads `[store]` alone, and leaves the rest at its defaults. */
  storeOnly?: boolean;
  /** Secret values for the `${NAME}`s that nothing else sets. */
  stored?: ReadonlyMap<string, string>;
  /** Read in place of the file, to check an edit before it is written. */
  text?: string;
  /** One that is in use, and learns this config's secrets too. */
  redactor?: Redactor;
}

export class ConfigError extends CommandError {
  constructor(
    message: string,
    /** The `${NAME}`s, and the providers' key variables, that have no value. */
    readonly unset: string[],
  ) {
    super(message, EXIT.config);
  }
}

/** Reads and checks the config, contacting nothing. Throws one `CommandError` that lists every problem. */
export function loadConfig(catalog: Catalog, options: LoadOptions): LoadedConfig {
  const { file: flag, env, offline = false, stored = new Map<string, string>() } = options;
  const home = homeOf(env);
  const source = new Source(configFileOf(flag, env), options.text);
  const variables = new Variables(env, home, stored);
  const checker = new Checker();
  const keys = {
    ...featureKeys(catalog, "root"),
    ...rootKeys,
    limits: table({ ...featureKeys(catalog, "limits"), ...limitKeys }),
    network: table({ ...featureKeys(catalog, "network"), ...networkKeys }),
  };
  const { known, ignored } = withoutUnknownTables(source.table, Object.keys(keys));
  const unset: string[] = [];
  // So that `referred` is whole, although the rest is not read.
  if (options.storeOnly) variables.fill(known, () => {});
  const filled = variables.fill(options.storeOnly ? { store: known.store } : known, (path, name) => {
    if (offline && isCredential(path)) return;
    unset.push(name);
    checker.report(
      path,
      `refers to \${${name}}, which is not set. Set it in the environment or in ${variables.envFile}${path[0] === "store" ? "" : `, or run: paw secret set ${name}`}`,
    );
  });
  for (const { keyVariables } of offline ? [] : kindsWithoutKey(filled, catalog.providers)) {
    if (!variables.first(keyVariables)) unset.push(...keyVariables);
  }

  const root = checker.parse(table(keys), withUserIds(filled, catalog), []);
  const config = root && complete(root, { catalog, checker, variables, file: source.file, home, offline });
  const toolNames = toolNamesOf(catalog);
  for (const { check } of catalog.features) {
    if (config) check?.(config, { home, toolNames, report: (path, message) => checker.report(path, message) });
  }
  const warnings = ignored.map((problem) => source.describe(problem));
  const { redactor = new Redactor() } = options;
  const secrets = [...variables.secrets, ...stored.values(), ...secretsIn(config), ...proxyPasswords(env)];
  for (const secret of secrets) redactor.add(secret);
  if (config && checker.problems.length === 0) {
    return { config, file: source.file, home, environment: variables, warnings, redactor, unset };
  }
  const lines = [...checker.problems.map((problem) => source.describe(problem)), ...warnings];
  throw new ConfigError(redactor.redact(lines.join("\n")), unset);
}

type Root = Omit<Config, "timezone" | "providers" | "agents" | "channels"> &
  Record<"providers" | "agents" | "channels", Record<string, Record<string, unknown>>> & { timezone?: string };

function complete(root: Root, reading: Reading): Config {
  const agents = readAgents(root.agents, reading);
  const providers = readProviders(root.providers, agents, reading);
  const channels = readChannels(root.channels, reading);
  for (const [at, route] of root.routes.entries()) {
    const check = (key: "agent" | "channel", names: string[]): void => {
      const name = route[key];
      if (name === undefined || names.includes(name)) return;
      reading.checker.report(["routes", at, key], `names no ${key}: "${name}". ${suggestion(name, names)}`);
    };
    check("agent", Object.keys({ ...agents, ...root.agents }));
    if (!reading.offline) check("channel", Object.keys({ ...channels, ...root.channels }));
  }
  return {
    ...root,
    sandbox: { ...root.sandbox, read_only: root.sandbox.read_only.map((path) => fromConfig(reading.file, path)) },
    providers,
    agents,
    channels,
    // Asking for the machine's zone loads ICU's tables, so it waits until something needs it.
    get timezone() {
      return root.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
    },
  };
}

/** A table from a newer paw only warns. An unknown plain key stays, and is refused as a typo. */
function withoutUnknownTables(
  root: Record<string, unknown>,
  names: string[],
): { known: Record<string, unknown>; ignored: Problem[] } {
  const isTable = (value: unknown): boolean => isRecord(Array.isArray(value) ? value[0] : value);
  const unknown = Object.keys(root).filter((name) => !names.includes(name) && isTable(root[name]));
  const ignored = unknown.map((name) => {
    const meant = nearest(name, names);
    return {
      path: [name],
      message: `is not a table that paw knows, and is ignored.${meant ? ` Did you mean "${meant}"?` : ""}`,
    };
  });
  return { known: Object.fromEntries(Object.entries(root).filter(([name]) => !unknown.includes(name))), ignored };
}

const isCredential = (path: Path): boolean =>
  (path[0] === "channels" && path.length === 3) ||
  ["env", "headers"].includes(String(path.at(-2))) ||
  ["api_key", "token"].includes(String(path.at(-1)));

function secretsIn(value: unknown): string[] {
  if (value instanceof Secret) return [value.reveal(), ...secretsIn(value.reveal())];
  if (typeof value === "string") return secretsInAddress(value);
  // Descriptors, so that no getter runs.
  if (typeof value !== "object" || value === null) return [];
  return Object.values(Object.getOwnPropertyDescriptors(value)).flatMap((property) => secretsIn(property.value));
}

const proxyPasswords = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env).flatMap(([name, value]) => (/_proxy$/i.test(name) ? secretsInAddress(value ?? "") : []));
