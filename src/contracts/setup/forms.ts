// What guided set-up shows and is told, in the terminal and on the dashboard alike. No secret's value is ever shown.
import type { Identity, Offer, Probed } from "../probe.ts";

export type Section = "providers" | "channels";

/** One kind of provider or channel, with what the config and the environment already say of it. */
export interface Form {
  section: Section;
  type: string;
  /** The name of its table. */
  name: string;
  title: string;
  help?: string;
  fields: Field[];
  exampleModel?: string;
  /** The default agent's model, if it is this provider's. */
  model?: string;
  /** It runs on the user's own machine, and can download models. */
  local?: boolean;
  ownerless?: boolean;
}

export interface Field {
  key: string;
  label: string;
  example?: string;
  shape: "text" | "secret" | "list" | "boolean";
  /** Most people leave it as it is, so it is asked only on request. */
  advanced: boolean;
  /** An empty answer will not do. */
  required: boolean;
  /** What an empty answer stands for. Of a secret it says only where that is from. */
  standing?: string;
  /** Where a secret is looked for, and stored. */
  variable?: string;
}

/** Text by key, as typed. */
export type Answers = Record<string, string>;

export interface Choice {
  /** A kind's type, or the name of a table in the config. */
  type: string;
  answers: Answers;
}

export type Checked = Probed<Partial<Identity> & Offer>;

export interface Progress {
  status: string;
  /** Bytes, once a download has begun. */
  completed: number;
  total: number;
}

/** A name without a tag means the tag `latest`. */
export const offers = (models: string[], name: string): boolean =>
  models.includes(name) || models.includes(`${name}:latest`);

/** The one in use, or the kind's example, unless the server is one's own and has only others. */
export function suggestedModel(
  { model, exampleModel, local }: Omit<Form, "fields">,
  models: string[] = [],
): string | undefined {
  if (model) return model;
  if (exampleModel && (!local || offers(models, exampleModel))) return exampleModel;
  return models.find((name) => !/embed/i.test(name)) ?? exampleModel;
}

export const describeProgress = ({ status, completed, total }: Progress): string =>
  total > 0 ? `${Math.round(completed / 1e6)} of ${Math.round(total / 1e6)} MB` : status;
