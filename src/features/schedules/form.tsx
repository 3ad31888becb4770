import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { explain } from "../../web/client/request.ts";
import { Card, Notice } from "../../web/ui/components.tsx";
import { Field, Form, useFields } from "../../web/ui/form.tsx";
import { BODY, type ScheduleList } from "./types.ts";

const TIMINGS = { cron: "By the clock", every: "At an interval", at: "Once", webhook: "From a webhook" };

interface Props {
  defaults: ScheduleList["defaults"];
  onAdd(body: object): Promise<void>;
  onClose(): void;
}

const focus = (node: HTMLElement | null): void => node?.focus();

export function NewSchedule({ defaults, onAdd, onClose }: Props): VNode {
  const { values, bind } = useFields({
    ...{ action: "prompt", prompt: "", tool: "", input: "" },
    ...{ timing: "cron", cron: "", every: "", at: "" },
    ...{ timezone: "", to: "", agent: "default" },
  });
  const [skips, setSkips] = useState(false);
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  const { action, prompt, tool, input, timing, cron, every, at, ...rest } = values;

  async function submit(): Promise<void> {
    if (busy) return;
    setBusy(true);
    try {
      const what = action === "prompt" ? { prompt } : { tool, input: input ? JSON.parse(input) : undefined };
      const when = { [timing]: { cron, every, at, webhook: true }[timing] };
      await onAdd({ ...what, ...when, ...rest, skip_missed: skips });
      onClose();
    } catch (error) {
      setProblem(error instanceof SyntaxError ? "The input is not valid JSON." : explain(error));
      setBusy(false);
    }
  }

  return (
    <Card title="New schedule">
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Form onSubmit={submit}>
        <Field label="Action">
          <select ref={focus} {...bind("action")}>
            <option value="prompt">Run a prompt</option>
            <option value="tool">Call one tool</option>
          </select>
        </Field>
        {action === "prompt" ? (
          <Field label="Prompt" wide>
            <textarea required rows={3} {...bind("prompt")} />
          </Field>
        ) : (
          <>
            <Field label="Tool">
              <input required {...bind("tool")} />
            </Field>
            <Field label={`Input, as JSON. The value "${BODY}" is the webhook's body`} wide>
              <textarea rows={3} {...bind("input")} />
            </Field>
          </>
        )}
        <Field label="When">
          <select {...bind("timing")}>
            {Object.entries(TIMINGS).map(([name, choice]) => (
              <option key={name} value={name}>
                {choice}
              </option>
            ))}
          </select>
        </Field>
        {timing === "cron" && (
          <Field label="Cron expression">
            <input required placeholder="30 9 * * MON-FRI" {...bind("cron")} />
          </Field>
        )}
        {timing === "every" && (
          <Field label="Interval">
            <input required placeholder="1h30m" {...bind("every")} />
          </Field>
        )}
        {timing === "at" && (
          <Field label="Date and time" wide>
            <input required type="datetime-local" {...bind("at")} />
          </Field>
        )}
        <Field label="Time zone">
          <input placeholder={defaults.timezone} {...bind("timezone")} />
        </Field>
        <Field label="Results go to">
          <input placeholder={defaults.to} {...bind("to")} />
        </Field>
        <Field label="Agent">
          <select {...bind("agent")}>
            {defaults.agents.map((agent) => (
              <option key={agent}>{agent}</option>
            ))}
          </select>
        </Field>
        <fieldset class="wide">
          <label>
            <input type="checkbox" checked={skips} onChange={() => setSkips(!skips)} /> Skip a run that paw was down for
          </label>
        </fieldset>
        <div class="wide row-end">
          <button type="submit" class="button primary">
            Add
          </button>
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
        </div>
      </Form>
    </Card>
  );
}
