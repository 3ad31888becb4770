import { join } from "node:path";
import { type ProviderKind, splitModel } from "../../../contracts/config.ts";
import { parseJson } from "../../../kit/parse.ts";
import type { Credential } from "../plan.ts";
import type { Agent } from "./agents.ts";
import { credential } from "./credentials.ts";
import { readTables } from "./files.ts";
import type { Installation } from "./installation.ts";
import { listOf, numberOf, slug, type Table, tableOf, tablesIn, textOf, textsOf, variableName } from "./values.ts";

/** paw's kind of provider for each `api` that it speaks. */
const APIS: Record<string, string> = {
  "openai-completions": "openai-compatible",
  "openai-responses": "openai",
  "anthropic-messages": "anthropic",
  "google-generative-ai": "google",
  ollama: "ollama",
};

export function readModels(claw: Installation, agents: Agent[], kinds: ProviderKind[]): void {
  const usable = new Map<string, boolean>();
  const moves = (reference: string, agent: Agent): boolean => {
    const { provider } = splitModel(reference);
    if (!usable.has(provider)) usable.set(provider, readProvider(claw, provider, agent, kinds));
    return usable.get(provider) === true;
  };
  for (const agent of agents) {
    const chosen = agent.settings.model ?? agent.defaults.model;
    const primary = textOf(chosen) ?? textOf(tableOf(chosen).primary) ?? textOf(tableOf(agent.defaults.model).primary);
    if (!primary) continue;
    const [model = "", ...others] = [primary, ...textsOf(tableOf(chosen).fallbacks)].map((name) =>
      fullName(name, agent),
    );
    const name = `${agent.name}: ${model}`;
    if (!model.includes("/") || !moves(model, agent)) {
      claw.plan.leave("model", name, "paw has no such provider. Choose a model with `paw init`.");
      continue;
    }
    const table = ["agents", agent.name];
    const needs = (references: string[]): string[][] =>
      references.map((each) => ["providers", splitModel(each).provider]);
    claw.plan.settings.push({ kind: "model", name, table, values: { model }, needs: needs([model]), note: "" });
    const fallback = others.filter(
      (each) =>
        moves(each, agent) || claw.plan.leave("model", `${agent.name}: fallback ${each}`, "paw has no such provider."),
    );
    if (fallback.length === 0) continue;
    claw.plan.settings.push({
      kind: "model",
      name: `${agent.name}: fallback`,
      table,
      values: { model, fallback },
      needs: needs([model, ...fallback]),
      note: fallback.join(", "),
    });
  }
}

/** An alias becomes what it stands for, and the `@provider:profile` that pins a credential is dropped. */
function fullName(written: string, { defaults }: Agent): string {
  const [reference = written] = tablesIn(defaults.models).find(([, { alias }]) => alias === written) ?? [];
  return reference.replace(/^[^/]+/, slug).replace(/@[\w-]+:[\w@.-]+$/, "");
}

function readProvider(claw: Installation, name: string, agent: Agent, kinds: ProviderKind[]): boolean {
  const [, custom = {}] = tablesIn(tableOf(claw.config.models).providers).find(([key]) => slug(key) === name) ?? [];
  const known = kinds.find(({ type, baseUrl }) => type === name && baseUrl);
  const written = textOf(custom.baseUrl);
  const type = written ? (APIS[textOf(custom.api) ?? (known ? "" : "openai-completions")] ?? known?.type) : known?.type;
  if (!type) return false;
  const key = keyOf(claw, name, custom, agent, known);
  const wanted = type !== "ollama" && (key.value !== undefined || custom.apiKey !== undefined || !written);
  const windows = listOf(custom.models).flatMap((model) => {
    const { id, contextWindow } = tableOf(model);
    return textOf(id) && numberOf(contextWindow) ? [[textOf(id), { context_window: numberOf(contextWindow) }]] : [];
  });
  claw.plan.settings.push({
    kind: "model",
    name: `provider ${name}`,
    table: ["providers", name],
    whole: true,
    values: { type, base_url: written, models: windows.length > 0 ? Object.fromEntries(windows) : undefined },
    secrets: wanted ? { api_key: key } : {},
    note: custom.headers ? "Its extra headers stay." : "",
  });
  return true;
}

function keyOf(
  claw: Installation,
  provider: string,
  { apiKey }: Table,
  agent: Agent,
  known?: ProviderKind,
): Credential {
  const variables = known?.keyVariables ?? [];
  const name = variables[0] ?? variableName(provider, "API_KEY");
  // Here a variable may be named with no dollar sign.
  if (apiKey)
    return credential(claw, name, {
      value: typeof apiKey === "string" ? apiKey.replace(/^[A-Z]+(_[A-Z0-9]+)+$/, "$$$&") : apiKey,
    });
  const profiles = profilesOf(claw, agent).filter((profile) => profile.provider === provider);
  const stored = profiles.find(({ type }) => type === "api_key");
  const found = credential(claw, name, { value: stored?.keyRef ?? stored?.key, variables });
  return found.value || stored || profiles.length === 0
    ? found
    : { name, missing: "OpenClaw signed in with a subscription, and paw needs an API key" };
}

/** The agent's own come before the shared ones. */
function profilesOf(claw: Installation, { folder }: Agent): Table[] {
  const file = join(folder, "openclaw-agent.sqlite");
  const own = claw.attempt("model", file, () => readTables(file, { auth_profile_store: "TRUE" }).auth_profile_store);
  const rows = [own, claw.state.auth_profile_stores, claw.state.config_machine_state].flatMap((table) => table ?? []);
  const stores = rows.map((row) => parseJson(String(row.store_json ?? row.value_json)));
  const files = [folder, join(claw.folder, "agents", "main", "agent")].map((each) => join(each, "auth-profiles.json"));
  stores.push(...[...new Set(files)].map((each) => claw.json("model", each)));
  return stores.flatMap((store) => tablesIn(tableOf(store).profiles).map(([, profile]) => profile));
}
