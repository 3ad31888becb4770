import type { VNode } from "preact";
import type { Profile } from "../../contracts/tool.ts";
import { Card, Notice } from "../../web/ui/components.tsx";
import { SaveBar, useDraft } from "../../web/ui/draft.tsx";
import { type Binding, Field, Form } from "../../web/ui/form.tsx";
import type { Level } from "../approvals/api.ts";
import { type AgentDetail, type AgentSettings, LIST_KEYS, TEXT_KEYS } from "./types.ts";

type Key = keyof AgentSettings;

const KEYS = [...TEXT_KEYS, ...LIST_KEYS];

const PROFILES: Record<Profile, string> = {
  none: "no tools",
  minimal: "reading, the web, memory, schedules",
  coding: "also writing files and commands",
  full: "every tool",
};

const LEVELS: Record<Level, string> = {
  ask: "only reading runs unasked",
  "workspace-write": "edits its workspace unasked",
  "auto-edit": "edits all its folders unasked",
  auto: "commands run unasked too",
};

interface Props {
  path: string;
  detail: AgentDetail;
  refresh(): Promise<void>;
}

export function Settings({ path, detail: { settings, backend, workspace, models }, refresh }: Props): VNode {
  const draft = useDraft(path, settings, refresh);
  const { value, base } = draft;
  // A list is kept as it is typed, commas and all, until it is saved.
  const bind = (key: Key): Binding => ({
    value: [value[key]].flat().join(", "),
    onInput: ({ currentTarget }) => draft.set({ ...value, [key]: currentTarget.value }),
  });
  function save(): void {
    const changes = KEYS.filter((key) => value[key] !== base[key]).map((key) => {
      const typed = bind(key).value;
      return [key, { from: base[key], to: Array.isArray(base[key]) ? typed.split(/[\s,]+/).filter(Boolean) : typed }];
    });
    void draft.save(path, Object.fromEntries(changes));
  }
  const choice = (key: "tools" | "approval", options: Record<string, string>, usual: string): VNode => (
    <select {...bind(key)} value={value[key] || usual}>
      {Object.entries(options).map(([option, meaning]) => (
        <option key={option} value={option}>
          {option}: {meaning}
        </option>
      ))}
      {value[key] && !Object.hasOwn(options, value[key]) && <option>{value[key]}</option>}
    </select>
  );
  const code = { autocapitalize: "off", spellcheck: false } as const;

  return (
    <Card title="Model and tools" action={<span class="detail">{backend}</span>}>
      {backend === "echo" && <Notice tone="info">This agent only echoes until it has a model.</Notice>}
      <Form plain onSubmit={save}>
        <fieldset class="form pairs" disabled={draft.state === "saving"}>
          <Field label="Model">
            <input list="models" placeholder="PROVIDER/MODEL" {...code} {...bind("model")} />
          </Field>
          <Field label="Fallback models">
            <input placeholder="None" {...code} {...bind("fallback")} />
          </Field>
          <Field label="Display name" wide>
            <input {...bind("name")} />
          </Field>
          <Field label="Instructions" wide>
            <textarea rows={4} dir="auto" placeholder="Such as: Answer briefly." {...bind("instructions")} />
          </Field>
          <Field label="Tools" wide>
            {choice("tools", PROFILES, "full")}
          </Field>
          <Field label="Also allow">
            <input placeholder="Such as exec, mcp_*" {...code} {...bind("allow_tools")} />
          </Field>
          <Field label="Never allow">
            <input placeholder="Such as fetch, send_*" {...code} {...bind("deny_tools")} />
          </Field>
          <Field label="Approval level" wide>
            {choice("approval", LEVELS, "workspace-write")}
          </Field>
          <p class="detail wide path">Its workspace is {workspace}</p>
        </fieldset>
        <datalist id="models">
          {models.map((model) => (
            <option key={model} value={model} />
          ))}
        </datalist>
        <SaveBar draft={draft} note="A change goes into the config file." />
      </Form>
    </Card>
  );
}
