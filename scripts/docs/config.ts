// docs/reference/config.md. The schemas give each key's type, range and default; a page of the manual gives its meaning.
import { agentKeys, channelKeys, limitKeys, networkKeys, providerKeys, rootKeys } from "../../config/schema.ts";
import type { AdapterDefinition } from "../../src/contracts/adapter.ts";
import type { Catalog } from "../../src/contracts/catalog.ts";
import type { Settings } from "../../src/contracts/config.ts";
import type { Shape } from "../../src/contracts/settings.ts";
import { isRecord } from "../../src/kit/parse.ts";
import { type Field, fieldsOf, figure } from "./fields.ts";
import { code, linkTo, NOTICE, pageOf, table } from "./markdown.ts";

export interface Key extends Field {
  /** The page that explains it. */
  page: string;
  /** A default that the loader works out, and so no schema holds. */
  implied?: string;
}

interface Section {
  title: string;
  keys: Key[];
  note?: string;
}

const CORE = "configuration.md";

const keysOf = (shape: Shape, page: string, implied: Record<string, string> = {}): Key[] =>
  fieldsOf(shape).map((field) => ({ ...field, page, implied: implied[field.key] }));

export function sectionsOf(catalog: Catalog): Section[] {
  // A feature may repeat the keys of an earlier one, which explains them.
  const added = (place: keyof Settings): Key[] =>
    catalog.features
      .flatMap(({ name, settings }) => keysOf(settings?.[place] ?? {}, pageOf(name)))
      .filter(({ key }, at, all) => all.findIndex((other) => other.key === key) === at);
  const { providers: _providers, agents: _agents, channels: _channels, sandbox, ...core } = rootKeys;
  const root = [
    ...keysOf(core, CORE, {
      timezone: "the machine's",
      "server.token": "made at first start",
      "store.url": "SQLite in `PAW_HOME`",
    }),
    ...keysOf({ sandbox }, "sandbox.md"),
    ...added("root"),
  ];
  const ofType = "the type's";
  return [
    { title: "Top level", keys: root.filter(({ key }) => !key.includes(".") && key !== "routes") },
    {
      title: "`[agents.NAME]`",
      keys: [
        ...keysOf(agentKeys, CORE, { backend: '`"native"`', workspace: "`agents/NAME/workspace` in `PAW_HOME`" }),
        ...added("agent"),
      ],
      note: `The backends are ${catalog.backends.map(({ name }) => code(name)).join(", ")}. Some add keys:`,
    },
    ...catalog.backends
      .map(({ name, settings }) => ({ title: `\`backend = "${name}"\``, keys: keysOf(settings, "agent-backends.md") }))
      .filter(({ keys }) => keys.length > 0),
    {
      title: "`[providers.NAME]`",
      keys: keysOf(providerKeys, "providers.md", {
        type: "the table's name",
        base_url: ofType,
        api_key: ofType,
        context_window: ofType,
      }),
      note: providerTypes(catalog),
    },
    {
      title: "`[channels.NAME]`",
      keys: [...keysOf(channelKeys, CORE, { type: "the table's name" }), ...added("channel")],
      note: "Each type adds keys:",
    },
    ...catalog.adapters.filter(({ builtIn }) => !builtIn).map(channelSection),
    { title: "`[limits]`", keys: [...keysOf(limitKeys, CORE), ...added("limits")] },
    { title: "`[network]`", keys: [...keysOf(networkKeys, CORE), ...added("network")] },
    ...tablesAmong(root),
  ];
}

function channelSection({ type, settings, defaults = {} }: AdapterDefinition): Section {
  const others = Object.entries(defaults).map(([key, value]) => code(`${key} = ${toml(value)}`));
  return {
    title: `\`type = "${type}"\``,
    keys: keysOf(settings, `channels/${type}.md`),
    note: others.length > 0 ? `Here the default is ${others.join(" and ")}.` : undefined,
  };
}

function tablesAmong(keys: Key[]): Section[] {
  const tables = new Map<string, Key[]>();
  for (const each of keys) {
    const [, name, list, key] = each.key.match(/^(\w+(?:\.NAME)?)(\[\])?\.(.+)/) ?? [];
    const title = code(list ? `[[${name}]]` : `[${name}]`);
    if (key) tables.set(title, [...(tables.get(title) ?? []), { ...each, key }]);
  }
  return [...tables].map(([title, keys]) => ({ title, keys }));
}

const providerTypes = ({ providers }: Catalog): string =>
  table(
    ["`type`", "`base_url`", "`api_key` is read from", "`context_window`"],
    providers.map(({ type, baseUrl, keyVariables, contextWindow }) => [
      code(type),
      baseUrl ? code(baseUrl) : "**required**",
      keyVariables.map(code).join(", "),
      figure(contextWindow),
    ]),
  );

function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(", ")}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, each]) => `${key} = ${toml(each)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

function defaultOf({ implied, fallback, required, key }: Key): string {
  if (implied) return implied;
  if (fallback !== undefined) return code(toml(fallback));
  if (!required) return "";
  return key.includes(".") ? `required in ${code(key.split(".").at(-2))}` : "**required**";
}

function render({ title, keys, note }: Section): string[] {
  const pages = [...new Set(keys.map(({ page }) => page))];
  const mixed = pages.length > 1;
  const rows = keys.map((key) => [code(key.key), key.takes, defaultOf(key), ...(mixed ? [linkTo(key.page)] : [])]);
  return [
    `${title.includes(" = ") ? "###" : "##"} ${title}`,
    ...(mixed ? [] : pages.map((page) => `Explained in ${linkTo(page)}.`)),
    table(["Key", "Takes", "Default", ...(mixed ? ["Explained in"] : [])], rows),
    ...(note ? [note] : []),
  ];
}

export const configReference = (catalog: Catalog): string =>
  `${[
    "# Config reference",
    NOTICE,
    `Every key of \`paw.config.toml\`. ${linkTo(CORE)} says where the file is and how a change is applied.
A key may be left out unless it is marked as required. A secret is text that paw masks and redacts: write it as
\`"\${NAME}"\`.`,
    ...sectionsOf(catalog).flatMap(render),
  ].join("\n\n")}\n`;
