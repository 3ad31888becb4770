// From a kind to its questions, and from the answers to a table that is checked but not yet written.
import { randomBytes } from "node:crypto";
import * as z from "zod";
import type { Network } from "../../kit/network.ts";
import { Secret } from "../../kit/secret.ts";
import type { ProviderConfig } from "../config.ts";
import { probe } from "../probe.ts";
import { suggestion } from "../settings.ts";
import type { Checked, Choice, Field, Form, Progress, Section } from "./forms.ts";
import { AnswerError, filledIn, lookUp, referenceIn, type Site, type Table } from "./site.ts";
import { type Subject, subjectOf, typesOn } from "./subject.ts";

const MAX_ANSWER_LENGTH = 8192;

export interface Draft {
  subject: Subject;
  /** All its settings, as the plug-in takes them. */
  values: Table;
  /** Those that the config lacks or has otherwise. A `Secret` is for the vault. */
  changes: Table;
}

/** What holds when a question is left empty. `source` names where a secret was found. */
interface Standing {
  value: unknown;
  source: string;
  inConfig: boolean;
}

export const formsOn = (site: Site, section: Section): Promise<Form[]> =>
  Promise.all(typesOn(site, section).map((type) => formOf(site, section, type)));

export async function formOf(site: Site, section: Section, wanted: string): Promise<Form> {
  const subject = subjectOf(site, section, wanted);
  const { settings, questions, variablesOf, detected, written, ...about } = subject;
  const keys = new Set([...Object.keys(questions), ...Object.keys(settings)]);
  return { ...about, fields: await Promise.all([...keys].map((key) => fieldOf(site, subject, key))) };
}

async function fieldOf(site: Site, subject: Subject, key: string): Promise<Field> {
  const question = subject.questions[key];
  const shape = shapeOf(subject, key);
  const standing = await standingOf(site, subject, key);
  const unanswered = parse(subject, key, undefined);
  const required = !standing && !question?.random && (!unanswered.success || question?.needed === true);
  // A written value may hold a password too, so it is shown with its `${NAME}`s.
  const shown = String(subject.written?.[key] ?? standing?.value ?? unanswered.data ?? "").replace(/\/\/.*@/, "//…@");
  const kept = shape === "secret" ? standing?.source : shown;
  return {
    key,
    shape,
    required,
    label: question?.label ?? key,
    example: question?.example,
    advanced: !question,
    standing: kept || (question?.random && "a new one"),
    variable: shape === "secret" ? subject.variablesOf(key)[0] : undefined,
  };
}

const parse = ({ settings }: Subject, key: string, value: unknown): z.ZodSafeParseResult<unknown> =>
  z.safeParse(settings[key] ?? z.never(), value);

/** Told by what its schema takes and gives, so that a guide need not repeat it. */
function shapeOf(subject: Subject, key: string): Field["shape"] {
  if (parse(subject, key, "https://a.example").data instanceof Secret) return "secret";
  if (parse(subject, key, true).success) return "boolean";
  return parse(subject, key, [null]).error?.issues[0]?.path.length ? "list" : "text";
}

async function standingOf(site: Site, subject: Subject, key: string): Promise<Standing | undefined> {
  const written = subject.written?.[key];
  const filled = await filledIn(site, written);
  if (filled !== undefined) {
    return { value: filled, source: referenceIn(written) ?? "the one in the config", inConfig: true };
  }
  for (const name of shapeOf(subject, key) === "secret" ? subject.variablesOf(key) : []) {
    const value = await lookUp(site, name);
    if (value) return { value, source: name, inConfig: false };
  }
  const value = subject.detected[key];
  return value === undefined ? undefined : { value, source: "the environment", inConfig: false };
}

function typed(subject: Subject, key: string, answer: string): unknown {
  const shape = shapeOf(subject, key);
  if (shape === "list") return answer.split(",").flatMap((item) => item.trim() || []);
  if (shape === "boolean" && /^(true|false)$/i.test(answer)) return answer.toLowerCase() === "true";
  return answer;
}

/** What is wrong with one answer, to go on from its label. */
export function faultIn(subject: Subject, key: string, answer: string): string | undefined {
  if (answer.length > MAX_ANSWER_LENGTH) return `is longer than ${MAX_ANSWER_LENGTH} characters`;
  const shape = shapeOf(subject, key);
  if (shape !== "secret" && /\/\/[^/]*:[^/]*@/.test(answer)) return "holds a password, which must not go in the config";
  const [issue] = parse(subject, key, typed(subject, key, answer.trim())).error?.issues ?? [];
  if (issue && shape === "boolean") return "must be true or false";
  return issue && (/^[a-z]/.test(issue.message) ? issue.message : `is not valid (${issue.message})`);
}

export async function draftOf(site: Site, section: Section, { type, answers }: Choice): Promise<Draft> {
  const subject = subjectOf(site, section, type);
  const keys = Object.keys(subject.settings);
  const unknown = Object.keys(answers).find((key) => !keys.includes(key));
  if (unknown) throw new AnswerError(`${subject.type} has no setting "${unknown}". ${suggestion(unknown, keys)}`);

  const draft: Draft = { subject, values: {}, changes: {} };
  for (const key of keys) {
    const question = subject.questions[key];
    const refuse = (fault: string): AnswerError => new AnswerError(`${question?.label ?? key} ${fault}.`);
    const answer = answers[key]?.trim();
    const fault = answer && faultIn(subject, key, answer);
    if (fault) throw refuse(fault);
    const standing = await standingOf(site, subject, key);
    const made = question?.random ? randomBytes(32).toString("hex") : undefined;
    const value = answer ? typed(subject, key, answer) : (standing?.value ?? made);
    const { success, data, error } = parse(subject, key, value);
    if (value === undefined && (!success || question?.needed)) throw refuse("is missing");
    if (!success) throw refuse(`in ${standing?.source} ${error.issues[0]?.message}`);
    draft.values[key] = data;
    const isSame = standing?.inConfig && String(standing.value) === String(value);
    // A `${NAME}` may have its value from this shell alone, while the vault has an older one or none.
    const isNamed = data instanceof Secret && referenceIn(subject.written?.[key]);
    // A list goes in as it was typed, since its schema may take the items apart.
    if (value !== undefined && (!isSame || isNamed)) draft.changes[key] = Array.isArray(value) ? value : data;
  }
  return draft;
}

/** Tries the credentials against the service. `undefined`: there is nothing to try. */
export function check(site: Site, draft: Draft, network: Network): Promise<Checked | undefined> {
  const { section, type } = draft.subject;
  if (section === "channels")
    return probe(site.adapters.find((each) => each.type === type) ?? {}, draft.values, network);
  return probe(site.providers.find((each) => each.type === type) ?? {}, providerOf(draft), network);
}

export function pull(
  site: Site,
  draft: Draft,
  model: string,
  context: { network: Network; signal: AbortSignal },
): AsyncIterable<Progress> {
  const local = site.providers.find(({ type }) => type === draft.subject.type)?.local;
  if (!local) throw new AnswerError(`${draft.subject.title} has no models to download.`);
  return local.pull(providerOf(draft), model, context);
}

function providerOf({ subject: { type }, values: { base_url, api_key } }: Draft): ProviderConfig {
  const key = api_key instanceof Secret ? api_key : undefined;
  return { type, base_url: String(base_url), api_key: key, context_window: 0, models: {} };
}
