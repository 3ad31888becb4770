import * as clack from "@clack/prompts";
import { type Draft, pull } from "../../contracts/setup/draft.ts";
import { describeProgress, type Form, offers, suggestedModel } from "../../contracts/setup/forms.ts";
import { modelFault } from "../../contracts/setup/save.ts";
import { errorMessage } from "../../kit/errors.ts";
import { sentence } from "../../kit/text.ts";
import { answered, choose, confirm, say, showing } from "./prompts.ts";
import type { Session } from "./unattended.ts";

/** No model's name holds a space. */
const ANOTHER = "another model";

export interface Connected {
  form: Form;
  draft: Draft;
  /** Those that a provider lists. */
  models?: string[];
}

/** Asks until there is a model that the provider has, or that the user insists on. */
export async function askModel(session: Session, provider: Connected, wished: string | undefined): Promise<string> {
  const { form, draft, models } = provider;
  for (let model = wished ?? (await askName(provider)); ; model = await askName(provider)) {
    if (!models || offers(models, model)) return model;
    if (!form.local) {
      if (await confirm(`${form.title} does not list ${model}. Use it all the same?`)) return model;
    } else if (session.flags.pull || (await confirm(`Download ${model} now? It may be several gigabytes.`))) {
      if (await download(session, draft, model)) return model;
    } else if (await confirm("Use it all the same, and download it yourself?")) return model;
  }
}

async function askName({ form, models = [] }: Connected): Promise<string> {
  const suggested = suggestedModel(form, models);
  if (models.length > 0) {
    const isSuggested = (name: string): number => Number(offers([name], suggested ?? ""));
    const listed = models
      .toSorted((a, b) => isSuggested(b) - isSuggested(a))
      .map((name) => ({ value: name, label: name }));
    const options = [...listed, { value: ANOTHER, label: form.local ? "Download another" : "Another" }];
    const chosen =
      models.length > 12
        ? await answered(clack.autocomplete({ message: "Which model? Type to search.", options, maxItems: 8 }))
        : await choose("Which model?", options);
    if (chosen && chosen !== ANOTHER) return chosen;
  }
  const usual = models.length > 0 ? form.exampleModel : suggested;
  const validate = (value = ""): string | undefined => modelFault(value.trim() || (usual ?? ""));
  const message = usual ? `The model's name (Enter to use ${usual})` : "The model's name";
  return (await answered(clack.text({ message, validate, defaultValue: usual }))).trim() || (usual ?? "");
}

async function download({ site, network }: Session, provider: Draft, model: string): Promise<boolean> {
  const bar = clack.progress({ max: 100, size: 24, withGuide: false });
  try {
    await showing(bar, `Downloading ${model}`, async () => {
      let shown = 0;
      for await (const progress of pull(site, provider, model, { network, signal: new AbortController().signal })) {
        const percent = Math.floor((100 * progress.completed) / (progress.total || 1));
        bar.advance(percent - shown, `${model}: ${describeProgress(progress)}`);
        shown = percent;
      }
    });
    say("success", `Downloaded ${model}.`);
    return true;
  } catch (error) {
    say("error", `Could not download ${model}: ${sentence(errorMessage(error))}`);
    return false;
  }
}
