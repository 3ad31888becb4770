// A provider's kind and a channel's adapter, described in one way so that the rest of set-up treats them alike.
import type { AdapterDefinition } from "../adapter.ts";
import { type ProviderKind, splitModel } from "../config.ts";
import type { Question } from "../guide.ts";
import { httpUrl, type Shape, secret, suggestion } from "../settings.ts";
import type { Form, Section } from "./forms.ts";
import { AnswerError, type Site, type Table, tableAt } from "./site.ts";

export interface Subject extends Omit<Form, "fields"> {
  settings: Shape;
  questions: Record<string, Question | undefined>;
  /** Where each secret is looked for. It is stored under the first. */
  variablesOf(key: string): string[];
  /** Values that the environment suggests. */
  detected: Table;
  /** Its table as the config has it now. */
  written: Table | undefined;
}

/** The types that set-up offers. Of the channels, those that need only a token come first, and those for others last. */
export function typesOn({ providers, adapters }: Site, section: Section): string[] {
  if (section === "providers") return providers.flatMap(({ type, title }) => (title ? type : []));
  const rank = ({ detect, guide }: AdapterDefinition): number => (detect ? 0 : guide?.ownerless ? 2 : 1);
  return adapters.toSorted((a, b) => rank(a) - rank(b)).flatMap(({ type, guide }) => (guide ? type : []));
}

export function subjectOf(site: Site, section: Section, wanted: string): Subject {
  const typeOf = (name: string): unknown => tableAt(site.written, section, name)?.type ?? name;
  const type = typeOf(wanted);
  const tables = Object.keys(tableAt(site.written, section) ?? {});
  // A second table with the same token would be a second bot on one account.
  const twin = section === "channels" && !tables.includes(wanted) && tables.find((name) => typeOf(name) === type);
  const name = twin || wanted;
  const place = { section, name, written: tableAt(site.written, section, name) };
  const usual = (key: string): string => `${name}_${key}`.toUpperCase().replace(/^(?=\d)|\W/g, "_");

  const kind = section === "providers" && site.providers.find((each) => each.type === type);
  const used = splitModel(String(tableAt(site.written, "agents", "default")?.model));
  const model = used.provider === name ? used.model : undefined;
  if (kind) return { ...place, model, ...providerSubject(site, kind, usual) };
  const adapter = site.adapters.find((each) => section === "channels" && each.type === type);
  if (!adapter?.guide) {
    const noun = section === "providers" ? "provider" : "channel";
    throw new AnswerError(`There is no ${noun} "${wanted}". ${suggestion(wanted, typesOn(site, section))}`);
  }
  const { guide, settings } = adapter;
  const variablesOf = (key: string): string[] => [(name === type && guide.questions[key]?.variable) || usual(key)];
  return { ...place, ...guide, type: adapter.type, settings, variablesOf, detected: {} };
}

function providerSubject(
  { environment }: Site,
  { type, title = type, help, baseUrl, keyVariables, exampleModel, local }: ProviderKind,
  usual: (key: string) => string,
): Omit<Subject, "section" | "name" | "written"> {
  const hosted = keyVariables.length > 0;
  return {
    type,
    title,
    help,
    exampleModel,
    local: local !== undefined,
    settings: { base_url: baseUrl ? httpUrl.default(baseUrl) : httpUrl, api_key: secret.optional() },
    questions: {
      ...(!hosted && { base_url: { label: "Address", example: baseUrl ?? "http://127.0.0.1:8080/v1" } }),
      ...(!local && { api_key: { label: "API key", needed: hosted } }),
    },
    variablesOf: (key) => (hosted ? keyVariables : [usual(key)]),
    detected: { base_url: local?.address(environment) },
  };
}
