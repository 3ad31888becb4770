// `paw init` from its flags alone. It asks nothing, and stops at the first thing that is wrong.
import { CommandError } from "../../contracts/errors.ts";
import { check, type Draft, draftOf, pull } from "../../contracts/setup/draft.ts";
import { type Checked, describeProgress, offers, suggestedModel } from "../../contracts/setup/forms.ts";
import { modelFault, type Plan } from "../../contracts/setup/save.ts";
import { AnswerError } from "../../contracts/setup/site.ts";
import { errorMessage } from "../../kit/errors.ts";
import type { Network } from "../../kit/network.ts";
import { sentence } from "../../kit/text.ts";
import type { HomeSite } from "./home-site.ts";
import { type Flags, secretAdvice, type Wish, type Wishes } from "./wishes.ts";

export interface Session {
  site: HomeSite;
  network: Network;
  flags: Flags;
}

const report = (line: string): void => void process.stderr.write(`${line}\n`);

export async function planFromFlags(session: Session, wishes: Wishes): Promise<Plan> {
  // Both are drafted first, so that a slip in the channel's flags is not found after a long download.
  const provider = wishes.provider && (await drafted(session, wishes.provider));
  const channel = wishes.channel && (await drafted(session, wishes.channel));
  if (channel) await checked(session, channel);
  if (!provider) return { channel };
  const models = (await checked(session, provider))?.models;
  const { title, local } = provider.subject;
  const model = wishes.model ?? suggestedModel(provider.subject, models);
  if (!model) throw new AnswerError(`Say which of the server's models to use, with --model.`);
  const fault = modelFault(model);
  if (fault) throw new AnswerError(fault);
  const lacks = models !== undefined && !offers(models, model);
  if (local && session.flags.pull && (lacks || !models)) await download(session, provider, model);
  else if (local && lacks) throw new CommandError(`${title} does not have ${model}. Add --pull to download it.`);
  else if (lacks) report(`warning: ${title} does not list ${model}.`);
  return { provider, model, channel };
}

function drafted({ site }: Session, { form, answers }: Wish): Promise<Draft> {
  const missing = form.fields.filter(({ key, required }) => required && !answers[key]);
  const advice = missing.map(({ key, label, variable }) => {
    const flag = form.section === "providers" ? "--base-url URL" : `--set ${key}=…`;
    return `${form.title}: ${label} is missing. ${variable ? secretAdvice(variable) : `Give it with ${flag}`}`;
  });
  if (advice.length > 0) throw new AnswerError(advice.join("\n"));
  return draftOf(site, form.section, { type: form.name, answers });
}

async function checked({ site, network, flags }: Session, draft: Draft): Promise<(Checked & { ok: true }) | undefined> {
  const result = flags.check ? await check(site, draft, network) : undefined;
  if (!result) return undefined;
  const { title } = draft.subject;
  if (!result.ok) {
    const { questions, variablesOf } = draft.subject;
    const lacksKey = result.refused && questions.api_key && !draft.values.api_key;
    const advice = lacksKey ? secretAdvice(String(variablesOf("api_key")[0])) : "--no-check saves it untried.";
    throw new CommandError(`${title}: ${sentence(result.problem)}\nNothing was saved. ${advice}`);
  }
  report(`${title}: ${result.identity ? `connects as ${result.identity}` : "it answers"}.`);
  for (const warning of result.warnings ?? []) report(`warning: ${title}: ${sentence(warning)}`);
  return result;
}

async function download({ site, network }: Session, provider: Draft, model: string): Promise<void> {
  let reported = -1;
  try {
    for await (const progress of pull(site, provider, model, { network, signal: new AbortController().signal })) {
      const tenths = Math.floor((10 * progress.completed) / (progress.total || 1));
      if (tenths !== reported) report(`Downloading ${model}: ${describeProgress(progress)}`);
      reported = tenths;
    }
  } catch (error) {
    throw new CommandError(`Could not download ${model}: ${sentence(errorMessage(error))}\nNothing was saved.`);
  }
}
