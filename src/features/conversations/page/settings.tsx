import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { HistoryPage } from "../../../contracts/history.ts";
import { THINK_LEVELS } from "../../../contracts/turn.ts";
import { Row } from "../../../web/ui/components.tsx";
import { Field, Form, useFields } from "../../../web/ui/form.tsx";
import type { ConversationView } from "../types.ts";

interface Props extends Pick<ConversationView, "agents" | "models"> {
  history: HistoryPage;
  change(body: { action: string; [field: string]: unknown }): Promise<boolean>;
}

const options = (values: readonly string[]): VNode[] => values.map((value) => <option key={value}>{value}</option>);

export function Settings({ history: { transcript, preferences }, agents, models, change }: Props): VNode {
  const { number, current, title: storedTitle = "" } = transcript;
  const { values, bind } = useFields({ agent: "", model: "", think: "", mode: "", ...preferences, title: storedTitle });
  const [saved, setSaved] = useState<typeof values>();
  async function save(): Promise<void> {
    const { title, ...chosen } = values;
    const wanted = Object.fromEntries(
      Object.entries(chosen).flatMap(([key, value]) => (value.trim() ? [[key, value.trim()]] : [])),
    );
    if (!(await change({ action: "set", preferences: wanted }))) return;
    if (title === storedTitle || (await change({ action: "rename", transcript: number, title }))) setSaved(values);
  }
  const act = (label: string, action: string, question?: string): VNode => (
    <button
      type="button"
      class="button"
      onClick={() => (!question || confirm(question)) && change({ action, transcript: number })}
    >
      {label}
    </button>
  );
  return (
    <>
      <Form onSubmit={save}>
        <Field label="Title" wide>
          <input maxLength={80} {...bind("title")} />
        </Field>
        <Field label="Agent">
          <select {...bind("agent")}>
            <option value="">The usual one</option>
            {options(agents)}
          </select>
        </Field>
        <Field label="Model">
          <input list="talk-models" placeholder="The agent's own" maxLength={200} {...bind("model")} />
        </Field>
        <Field label="Thinking">
          <select {...bind("think")}>
            <option value="">Left to the model</option>
            {options(THINK_LEVELS)}
          </select>
        </Field>
        <Field label="Mode">
          <select {...bind("mode")}>
            <option value="">May act</option>
            <option value="ask">Only reads</option>
            <option value="plan">Plans first</option>
          </select>
        </Field>
        <datalist id="talk-models">{options(models)}</datalist>
        <div class="wide row-end">
          <button type="submit" class="button primary">
            Save
          </button>
          <span class="detail" role="status">
            {saved === values && "Saved."}
          </span>
        </div>
      </Form>
      <ul class="rows talk-actions">
        {current ? (
          <Row title="Start afresh" detail="The agent starts with no history. This transcript is kept.">
            {act("Start afresh", "new")}
          </Row>
        ) : (
          <Row title="Resume this transcript" detail="The next message goes on from here.">
            {act("Resume", "resume")}
          </Row>
        )}
        <Row
          title="Erase this transcript"
          detail="Its text and images go for good. The chat on the platform and the audit record stay."
        >
          {act("Erase", "erase", `Erase transcript ${number} for good?`)}
        </Row>
      </ul>
    </>
  );
}
