import type { LoadedConfig } from "../../../config/load.ts";
import { stringsIn } from "../../../config/provider-keys.ts";
import { Source } from "../../../config/source.ts";
import { resolveModel } from "../../contracts/backend.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import { type Config, type ProviderKind, splitModel } from "../../contracts/config.ts";
import { explain, type Finding, fail, ok, skip, warn } from "../../contracts/doctor.ts";
import { type Probed, probe } from "../../contracts/probe.ts";
import { nearest } from "../../contracts/settings.ts";
import { offers } from "../../contracts/setup/forms.ts";
import type { Network } from "../../kit/network.ts";
import { plural } from "../../kit/text.ts";

function findingsOf<Found extends { warnings?: string[] }>(
  subject: string,
  probed: Probed<Found> | undefined,
  well: (found: Found) => Finding[],
): Finding[] {
  if (!probed) return [skip(subject, "it has no login to try")];
  if (!probed.ok) {
    const fix = probed.refused
      ? "Correct its settings."
      : "Check its address, the network, and HTTPS_PROXY if you need one.";
    return [fail(subject, ...explain(probed.problem, fix))];
  }
  const warnings = (probed.warnings ?? []).map((text) => warn(subject, ...explain(text, "Check its settings.")));
  return [...well(probed), ...warnings];
}

export async function examineChannels({ adapters }: Catalog, config: Config, network: Network): Promise<Finding[]> {
  const each = Object.entries(config.channels).map(async ([name, channel]) => {
    const adapter = adapters.find(({ type }) => type === channel.type);
    if (!adapter || adapter.builtIn) return [];
    const subject = `channels.${name}`;
    const probed = await probe(adapter, { ...channel }, network);
    return findingsOf(subject, probed, ({ identity }) => [ok(subject, `signs in as ${identity}`)]);
  });
  const findings = (await Promise.all(each)).flat();
  return findings.length > 0 ? findings : [skip("channels", "none but the dashboard's chat. `paw init` adds one")];
}

/** Those with a table, and those that any `PROVIDER/MODEL` names. A key that merely lies about is not sent anywhere. */
export async function examineProviders(catalog: Catalog, loaded: LoadedConfig, network: Network): Promise<Finding[]> {
  const { config, file } = loaded;
  const references = [...new Set(stringsIn(config))].filter((text) => !/\s/.test(text) && resolveModel(config, text));
  const tables = Object.keys(new Source(file).table.providers ?? {});
  const each = Object.entries(config.providers).map(async ([name, provider]) => {
    const wanted = references.map(splitModel).filter((reference) => reference.provider === name);
    const kind = catalog.providers.find(({ type }) => type === provider.type);
    if (!kind || (wanted.length === 0 && !tables.includes(name))) return [];
    const subject = `providers.${name}`;
    return findingsOf(subject, await probe(kind, provider, network), ({ models }) =>
      models
        ? [
            ok(subject, `lists ${plural(models.length, "model")}`),
            ...wanted.flatMap(({ model }) => (offers(models, model) ? [] : unlisted(subject, kind, model, models))),
          ]
        : [],
    );
  });
  return (await Promise.all(each)).flat();
}

/** A hosted provider may know a model by an alias that it does not list. */
function unlisted(subject: string, { local }: ProviderKind, model: string, models: string[]): Finding {
  const meant = nearest(model, models);
  const guess = meant ? `Did you mean "${meant}"? ` : "";
  if (local) return fail(subject, `it does not have the model ${model}`, `${guess}\`paw init\` offers to download it.`);
  const fix = guess || "If replies fail, pick one of its models with `paw init`.";
  return warn(subject, `it does not list the model ${model}`, fix);
}

export async function examineAgents({ backends }: Catalog, { config, home }: LoadedConfig): Promise<Finding[]> {
  const each = Object.entries(config.agents).map(async ([name, agent]) => {
    const subject = `agents.${name}`;
    if (agent.backend === "echo")
      return [warn(subject, "it has no model, and only echoes", "Connect one with `paw init`.")];
    return (
      (await backends.find((backend) => backend.name === agent.backend)?.doctor?.({ ...agent }, { subject, home })) ??
      []
    );
  });
  return (await Promise.all(each)).flat();
}
