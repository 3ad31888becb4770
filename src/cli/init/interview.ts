// The questions of `paw init`. They end in a plan, and write nothing.
import * as clack from "@clack/prompts";
import { check, draftOf, faultIn, formsOn } from "../../contracts/setup/draft.ts";
import type { Checked, Field, Form, Section } from "../../contracts/setup/forms.ts";
import type { Plan } from "../../contracts/setup/save.ts";
import { AnswerError, tableAt } from "../../contracts/setup/site.ts";
import { subjectOf } from "../../contracts/setup/subject.ts";
import { packagePath } from "../../kit/package.ts";
import { sentence } from "../../kit/text.ts";
import { askModel, type Connected } from "./ask-model.ts";
import { answered, choose, type Option, say, showing } from "./prompts.ts";
import type { Session } from "./unattended.ts";
import { NONE, type Wish, type Wishes } from "./wishes.ts";

export async function interview(session: Session, wishes: Wishes): Promise<Plan> {
  const { site, flags } = session;
  clack.intro("Set up paw");
  const problems = await site.problems();
  if (problems) say("warn", `${problems}\nNothing can be saved until that is mended, here or by hand.`);
  const current = tableAt(site.written, "agents", "default");
  const model = current?.model ?? current?.backend;
  const noModel = model
    ? { label: `Keep ${model}`, first: true }
    : { label: "None for now", hint: "paw only echoes", first: false };
  const provider =
    flags.provider === NONE
      ? undefined
      : await pick(session, "providers", "Who runs the model?", noModel, wishes.provider);
  const plan: Plan = provider
    ? { provider: provider.draft, model: await askModel(session, provider, wishes.model) }
    : {};

  const channels = Object.keys(tableAt(site.written, "channels") ?? {});
  const noChannel =
    channels.length > 0
      ? { label: `Keep ${channels.join(", ")}, and add none`, first: true }
      : { label: "Nowhere else for now", hint: "the dashboard has a chat", first: false };
  if (flags.channel === NONE) return plan;
  const channel = await pick(session, "channels", "Where will you chat with it?", noChannel, wishes.channel);
  return { ...plan, channel: channel?.draft };
}

/** Asks until one kind works, or none is wanted. */
async function pick(
  session: Session,
  section: Section,
  message: string,
  { first, ...none }: Omit<Option, "value"> & { first: boolean },
  wish: Wish | undefined,
): Promise<Connected | undefined> {
  const forms = await formsOn(session.site, section);
  const kinds = forms.map(({ name, title }) => ({ value: name, label: title }));
  const options = first ? [{ value: NONE, ...none }, ...kinds] : [...kinds, { value: NONE, ...none }];
  let connected = wish && (await connect(session, wish));
  while (!connected) {
    const chosen = await choose(message, options);
    const form = forms.find(({ name }) => name === chosen);
    if (!form) return undefined;
    connected = await connect(session, { form, answers: {} });
  }
  return connected;
}

/** Asks for one kind's settings and tries them, again and again. `undefined`: the user would rather have another. */
async function connect(session: Session, { form, answers }: Wish): Promise<Connected | undefined> {
  const { site, network, flags } = session;
  const usual = form.fields.filter(({ advanced }) => !advanced);
  const explain = (): void => void (form.help && say("info", form.help.replace("docs/", `${packagePath("docs")}/`)));
  // A local server is looked for before anything is asked.
  let fields = form.local ? [] : usual.filter(({ key }) => !answers[key]);
  if (fields.length > 0) explain();
  for (;;) {
    for (const field of fields) answers[field.key] = await ask(session, form, field, answers[field.key]);
    const draft = await draftOf(site, form.section, { type: form.name, answers }).catch((error) => {
      if (error instanceof AnswerError) return error;
      throw error;
    });
    const result: Checked | undefined =
      draft instanceof AnswerError
        ? { ok: false, refused: true, problem: draft.message }
        : flags.check
          ? await showing(clack.spinner({ withGuide: false }), `Trying ${form.title}`, () =>
              check(site, draft, network),
            )
          : undefined;
    if (result?.ok !== false && !(draft instanceof AnswerError)) {
      const found = form.local ? `Found ${form.title} at ${draft.values.base_url}.` : `${form.title} answers.`;
      if (result) say("success", result.identity ? `Connects as ${result.identity}.` : found);
      for (const warning of result?.warnings ?? []) say("warn", sentence(warning));
      return { form, draft, models: result?.models };
    }
    if (result?.ok === false) say("error", sentence(result.problem));
    if (form.local) explain();
    const next = await choose("What now?", waysOn(form, result?.ok === false && result.refused));
    if (next === "other") return undefined;
    if (next === "keep" && !(draft instanceof AnswerError)) return { form, draft };
    fields = next === "all" ? form.fields : next === "usual" ? usual : [];
  }
}

function waysOn({ fields, section }: Form, refused: boolean): Option[] {
  const others = fields.flatMap(({ key, advanced }) => (advanced ? key : []));
  return [
    ...(refused ? [] : [{ value: "retry", label: "Try again" }]),
    { value: "usual", label: "Enter it again" },
    ...(others.length > 0 ? [{ value: "all", label: "Change other settings too", hint: others.join(", ") }] : []),
    ...(refused ? [] : [{ value: "keep", label: "Save it untried" }]),
    { value: "other", label: `Choose another ${section === "providers" ? "provider" : "channel"}` },
  ];
}

/** `earlier` is the last try's answer, which an empty one repeats. */
async function ask({ site }: Session, form: Form, field: Field, earlier: string | undefined): Promise<string> {
  const { key, label, shape, example, required, standing } = field;
  const subject = subjectOf(site, form.section, form.name);
  const isSecret = shape === "secret";
  const kept = earlier && isSecret ? "the last one" : earlier || standing;
  const ifEmpty = kept ? `use ${kept}` : !required && "skip";
  const notes = [shape === "list" && "with commas between", ifEmpty && `Enter to ${ifEmpty}`].filter(Boolean);
  const message = notes.length > 0 ? `${label} (${notes.join("; ")})` : label;
  const validate = (value = ""): string | undefined => {
    const fault = value.trim() ? faultIn(subject, key, value) : required && !earlier && "is needed";
    return fault ? `It ${fault}.` : undefined;
  };
  const prompt = isSecret
    ? clack.password({ message, validate, clearOnError: true })
    : clack.text({ message, validate, placeholder: kept ? undefined : example });
  return (await answered(prompt))?.trim() || (earlier ?? "");
}
