// What the two steps share: a choice of kind, its fields, and a button that is busy until its work is done.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Answers, Checked, Choice, Form as Kind, Field as Setting } from "../../contracts/setup/forms.ts";
import { sentence } from "../../kit/text.ts";
import { MINUTE } from "../../kit/time.ts";
import { type Client, explain, Refusal } from "../../web/client/request.ts";
import { Notice } from "../../web/ui/components.tsx";
import { Field, Form } from "../../web/ui/form.tsx";
import { SETUP_PATH } from "./types.ts";

export interface StepProps {
  forms: Kind[];
  onSaved(): void;
}

/** A platform may take longer to answer than `json` waits. */
export const post = async <T,>(client: Client, path: string, body: object): Promise<T> =>
  (await client(SETUP_PATH + path, { body, signal: AbortSignal.timeout(MINUTE) })).json();

/** Throws unless the credentials work. */
export async function tryOut(client: Client, { section }: Kind, choice: Choice): Promise<Checked & { ok: true }> {
  const result = await post<Checked>(client, "/check", { section, ...choice });
  if (!result.ok) throw new Refusal(400, sentence(result.problem));
  return result;
}

interface Props {
  label: string;
  forms: Kind[];
  action: string;
  /** What was tried no longer holds. */
  onEdit?(): void;
  onSubmit(kind: Kind, choice: Choice): Promise<void>;
  children?: ComponentChildren;
}

export function KindForm({ label, forms, action, onEdit, onSubmit, children }: Props): VNode {
  const [choice, setChoice] = useState<Choice>({ type: "", answers: {} });
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const kind = forms.find(({ name }) => name === choice.type);

  function edit(type: string, answers: Answers): void {
    setChoice({ type, answers });
    setProblem(undefined);
    onEdit?.();
  }
  async function submit(): Promise<void> {
    if (!kind || busy) return;
    setBusy(true);
    setProblem(undefined);
    setProblem(await onSubmit(kind, choice).then(() => undefined, explain));
    setBusy(false);
  }
  const inputs = (advanced: boolean): VNode[] =>
    (kind?.fields ?? [])
      .filter((field) => field.advanced === advanced)
      .map((field) => (
        <Input
          key={`${choice.type} ${field.key}`}
          field={field}
          value={choice.answers[field.key] ?? ""}
          busy={busy}
          onInput={(value) => edit(choice.type, { ...choice.answers, [field.key]: value })}
        />
      ));

  return (
    <Form onSubmit={submit}>
      <Field label={label} wide>
        <select value={choice.type} disabled={busy} onChange={({ currentTarget }) => edit(currentTarget.value, {})}>
          <option value="">Choose…</option>
          {forms.map(({ name, title }) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
      </Field>
      {kind?.help && <Help text={kind.help} />}
      {inputs(false)}
      {inputs(true).length > 0 && (
        <details class="wide">
          <summary>More settings</summary>
          <div class="form">{inputs(true)}</div>
        </details>
      )}
      {children}
      {problem && (
        <div class="wide">
          <Notice tone="bad">{problem}</Notice>
        </div>
      )}
      {kind && (
        <div class="wide">
          <button type="submit" class="button primary" aria-disabled={busy}>
            {busy ? "Working…" : action}
          </button>
        </div>
      )}
    </Form>
  );
}

/** The text is the catalog's own, so its addresses are safe to link. */
const Help = ({ text }: { text: string }): VNode => (
  <p class="wide detail">
    {text.split(/(https:\/\/\S*\w)/).map((piece, at) =>
      at % 2 ? (
        <a key={piece} href={piece} target="_blank" rel="noreferrer">
          {piece}
        </a>
      ) : (
        piece
      ),
    )}
  </p>
);

interface InputProps {
  field: Setting;
  value: string;
  busy: boolean;
  onInput(value: string): void;
}

function Input({ field: { label, shape, required, example, standing }, value, busy, onInput }: InputProps): VNode {
  const shared = {
    required,
    value,
    readOnly: busy,
    placeholder: standing
      ? `Default: ${standing}`
      : required
        ? example
        : `Optional${example ? `, such as ${example}` : ""}`,
    autocapitalize: "off",
    spellcheck: false,
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) => onInput(currentTarget.value),
  } as const;
  return (
    <Field label={shape === "list" ? `${label}, with commas between` : label} wide>
      {shape === "secret" ? (
        <input type="password" autocomplete="new-password" {...shared} />
      ) : (
        <input autocomplete="off" {...shared} />
      )}
    </Field>
  );
}
