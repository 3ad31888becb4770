// docs/reference/tools.md, from the tools that each feature's `setup` gives.
import { tmpdir } from "node:os";
import { stringify } from "smol-toml";
import { loadConfig } from "../../config/load.ts";
import { featureKeys } from "../../config/plugins.ts";
import type { Catalog } from "../../src/contracts/catalog.ts";
import type { Feature } from "../../src/contracts/feature.ts";
import type { Host } from "../../src/contracts/host.ts";
import type { Store } from "../../src/contracts/store.ts";
import type { Tool } from "../../src/contracts/tool.ts";
import { fieldsIn, jsonOf } from "./fields.ts";
import { code, linkTo, NOTICE, pageOf, table } from "./markdown.ts";

/** For the features that an empty table does not switch on. No service is started, so nothing is contacted. */
const NEEDED = {
  mail: {
    home: {
      address: "me@example.org",
      password: "unused",
      imap: "127.0.0.1",
      smtp: "127.0.0.1",
      permissions: ["read", "draft", "send", "move", "delete"],
    },
  },
  trading: { exchange: "coinbase", pairs: ["BTC/USD"] },
};

/** As much of a host as a `setup` needs to give its tools. */
function hostWith(catalog: Catalog, store: Store, tables: object): Host {
  const text = stringify(tables);
  const { config, home } = loadConfig(catalog, { env: { PAW_HOME: tmpdir() }, text, offline: true });
  const host: Partial<Host> = { config, home, store, lasting: (create) => create(), onEvent: () => () => {} };
  return host as Host;
}

const toolsOf = async (feature: Feature, host: Host): Promise<Tool[]> => (await feature.setup(host)).tools ?? [];

function describeTool({
  name,
  description,
  input,
  parameters,
  role = "owner",
  profile = "full",
  risk,
}: Tool): string[] {
  const rows = fieldsIn(parameters ?? jsonOf(input)).map(({ key, takes, required, fallback, description = "" }) => [
    code(key),
    takes,
    fallback === undefined ? (required ? "**required**" : "") : code(JSON.stringify(fallback)),
    plain(description),
  ]);
  return [
    `### ${code(name)}`,
    `> ${plain(description)}`,
    `Role ${code(role)}, profile ${code(profile)}, risk ${code(risk)}.`,
    rows.length > 0 ? table(["Input", "Takes", "Default", "Note"], rows) : "It takes no input.",
  ];
}

/** A description is written for a model, and is not Markdown. */
const plain = (text: string): string => text.replace(/[\\<[*]/g, "\\$&").replaceAll("\n", " ");

export async function toolReference(catalog: Catalog, store: Store): Promise<string> {
  const bare = hostWith(catalog, store, {});
  const absent = Object.keys(featureKeys(catalog, "root")).filter((name) => !Reflect.get(bare.config, name));
  const full = hostWith(catalog, store, { ...Object.fromEntries(absent.map((name) => [name, {}])), ...NEEDED });
  const index: string[][] = [];
  const sections: string[] = [];
  for (const feature of catalog.features) {
    if (!feature.toolNames) continue;
    const tools = await toolsOf(feature, full);
    const families = feature.toolNames.filter((name) => name.includes("*"));
    const missing = feature.toolNames.filter(
      (name) => !families.includes(name) && !tools.some((tool) => tool.name === name),
    );
    if (missing.length > 0) throw new Error(`Switch on ${missing.join(", ")} in NEEDED, in scripts/docs/tools.ts.`);
    const isOff = (await toolsOf(feature, bare)).length < Math.max(tools.length, 1);
    const names = [...tools.map(({ name }) => `[${code(name)}](#${name})`), ...families.map(code)];
    index.push([names.join(", "), isOff ? "once configured" : "by default", linkTo(pageOf(feature.name))]);
    sections.push(...tools.flatMap(describeTool));
  }
  return `${[
    "# Tool reference",
    NOTICE,
    `Every built-in tool, with the description that the model reads. A tool is offered from the [role](../access.md) and the
[profile](../tools.md#profiles) named here upwards. Its risk decides whether it needs an
[approval](../tools.md#approvals): \`read\`, \`own\` (the asker's own things inside paw), \`write\`, \`external\` or \`exec\`.
One call can count for more, as a \`fetch\` that posts does. Some tools are offered only where they apply, such as
\`submit_plan\` in plan mode. The model loads those that are not in its prompt with \`find_tools {query?}\`.`,
    table(["Tools", "On", "Explained in"], index),
    "## Inputs",
    ...sections,
  ].join("\n\n")}\n`;
}
