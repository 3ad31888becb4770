// The tables under [providers], [agents] and [channels], each checked against the plug-in that it names.
import { join } from "node:path";
import * as z from "zod";
import type { Catalog } from "../src/contracts/catalog.ts";
import {
  type AgentConfig,
  type ChannelConfig,
  type ProviderConfig,
  type Settings,
  splitModel,
} from "../src/contracts/config.ts";
import { type Shape, suggestion, table } from "../src/contracts/settings.ts";
import type { Checker } from "./checker.ts";
import { fromConfig } from "./locate.ts";
import { agentKeys, channelKeys, providerKeys } from "./schema.ts";
import type { Variables } from "./variables.ts";

type Tables = Record<string, Record<string, unknown>>;

export interface Reading {
  catalog: Catalog;
  checker: Checker;
  variables: Variables;
  file: string;
  home: string;
  /** The command contacts no platform or provider, so their credentials may be missing. */
  offline: boolean;
}

export const featureKeys = ({ features }: Catalog, place: keyof Settings): Shape =>
  Object.assign({}, ...features.map(({ settings }) => settings?.[place]));

function each<T>(
  tables: Tables,
  read: (name: string, values: Record<string, unknown>) => T | undefined,
): Record<string, T> {
  const results: Record<string, T> = {};
  for (const [name, values] of Object.entries(tables)) {
    const result = read(name, values);
    if (result !== undefined) results[name] = result;
  }
  return results;
}

export function readChannels(
  tables: Tables,
  { catalog, checker, variables, offline }: Reading,
): Record<string, ChannelConfig> {
  const implied: Tables = {};
  for (const { type, builtIn, detect } of catalog.adapters) {
    const found = Object.keys(tables).length === 0 && detect && variables.get(detect.variable);
    if (builtIn || found) implied[type] = found ? { [detect.key]: found } : {};
  }
  return each({ ...implied, ...tables }, (name, values) => {
    const builtIn = catalog.adapters.find((adapter) => adapter.builtIn && adapter.type === name);
    if (builtIn && (values.type ?? name) !== name)
      return checker.report(["channels", name], "is a built-in channel. Pick another name");
    const choices = builtIn ? [builtIn] : catalog.adapters.filter((adapter) => !adapter.builtIn);
    const adapter = checker.choose(
      choices,
      ({ type }) => type,
      values.type ?? name,
      ["channels", name, "type"],
      "channel type",
    );
    if (!adapter) return undefined;
    const own = offline ? z.object(adapter.settings).partial().shape : adapter.settings;
    const schema = table({ ...featureKeys(catalog, "channel"), ...own, ...channelKeys });
    return checker.parse(schema, { ...adapter.defaults, ...values, type: adapter.type }, ["channels", name]);
  });
}

export function readAgents(tables: Tables, { catalog, checker, file, home }: Reading): Record<string, AgentConfig> {
  return each({ default: {}, ...tables }, (name, values) => {
    const path = ["agents", name];
    const backend = checker.choose(
      catalog.backends,
      (option) => option.name,
      values.backend ?? "native",
      [...path, "backend"],
      "backend",
    );
    if (!backend) return undefined;
    const schema = table({ ...featureKeys(catalog, "agent"), ...backend.settings, ...agentKeys });
    const agent = checker.parse(
      schema,
      { workspace: join(home, "agents", name, "workspace"), ...values, backend: backend.name },
      path,
    );
    if (!agent) return undefined;
    const folders = {
      workspace: fromConfig(file, agent.workspace),
      roots: agent.roots.map((root) => fromConfig(file, root)),
    };
    if (agent.fallback.length > 0 && !(backend.usesProviders && agent.model)) {
      return checker.report(
        [...path, "fallback"],
        'needs a model to fall back from. Set model, with backend = "native"',
      );
    }
    if (!backend.usesProviders) return { ...agent, ...folders, model: undefined, own_model: agent.model };
    return { ...agent, ...folders, backend: agent.model ? backend.name : "echo" };
  });
}

/** A known provider needs no table: its key variable, or an agent that names it, is enough. */
export function readProviders(
  tables: Tables,
  agents: Record<string, AgentConfig>,
  reading: Reading,
): Record<string, ProviderConfig> {
  const { catalog, checker, variables, offline } = reading;
  const keyOf = (names: string[]): string | undefined => variables.first(names);
  const usable = catalog.providers.filter(
    ({ baseUrl, keyVariables }) => baseUrl && (offline || keyVariables.length === 0 || keyOf(keyVariables)),
  );
  const implied = Object.fromEntries(usable.map(({ type }) => [type, {}]));
  const noKey = (names: string[]): string =>
    `Set ${names[0]} in the environment or in ${variables.envFile}, or run: paw secret set ${names[0]}`;

  for (const [name, { model, fallback }] of Object.entries(agents)) {
    for (const [key, reference] of [["model", model], ...fallback.map((entry) => ["fallback", entry])]) {
      const { provider } = splitModel(reference ?? "");
      if (!key || !provider || Object.hasOwn(tables, provider) || Object.hasOwn(implied, provider)) continue;
      const known = catalog.providers.find(({ type, baseUrl }) => baseUrl && type === provider);
      const names = [
        ...Object.keys(tables),
        ...catalog.providers.flatMap(({ type, baseUrl }) => (baseUrl ? [type] : [])),
      ];
      const message = known
        ? `needs a key for ${provider}. ${noKey(known.keyVariables)}`
        : `names no provider: "${provider}". ${suggestion(provider, names)} Or add a [providers.${provider}] table`;
      checker.report(["agents", name, key], message);
    }
  }

  return each<ProviderConfig>({ ...implied, ...tables }, (name, values) => {
    const path = ["providers", name];
    const kind = checker.choose(
      catalog.providers,
      ({ type }) => type,
      values.type ?? name,
      [...path, "type"],
      "kind of provider",
    );
    if (!kind) return undefined;
    const defaults = { base_url: kind.baseUrl, api_key: keyOf(kind.keyVariables), context_window: kind.contextWindow };
    const provider = checker.parse(table(providerKeys), { ...defaults, ...values, type: kind.type }, path);
    const keyless = provider && !provider.api_key && provider.base_url === kind.baseUrl && kind.keyVariables.length > 0;
    return keyless && !offline
      ? checker.report([...path, "api_key"], `is missing. ${noKey(kind.keyVariables)}`)
      : provider;
  });
}
