import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card, Notice } from "../../web/ui/components.tsx";
import { SaveBar, useDraft } from "../../web/ui/draft.tsx";
import { Field, Form } from "../../web/ui/form.tsx";
import type { IdentityFile } from "./types.ts";

const PURPOSES: Record<string, string> = {
  "SOUL.md": "Character, tone and boundaries. Anyone who talks to it can learn them.",
  "IDENTITY.md": "Its name and how it presents itself. Anyone who talks to it can learn them.",
  "AGENTS.md": "Working rules. Anyone who talks to it can learn them.",
  "USER.md": "Who you are and what you prefer. Used only in an owner's private chat.",
  "TOOLS.md": "Notes on your machines and accounts. Used only in an owner's private chat.",
};

interface Props {
  path: string;
  refresh(): Promise<void>;
}

export function Identity({ files, path, refresh }: Props & { files: IdentityFile[] }): VNode {
  const [chosen, setChosen] = useState<string>();
  const file = files.find(({ name }) => name === chosen) ?? files[0];
  return (
    <Card title="Identity">
      <div class="tabs">
        {files.map(({ name }) => (
          <button key={name} type="button" aria-pressed={name === file?.name} onClick={() => setChosen(name)}>
            {name}
          </button>
        ))}
      </div>
      {file && <Editor key={file.name} file={file} path={`${path}/files/${file.name}`} refresh={refresh} />}
    </Card>
  );
}

function Editor({ file: { name, text, locked }, path, refresh }: Props & { file: IdentityFile }): VNode {
  const draft = useDraft(path, text, refresh);
  return (
    <Form plain onSubmit={() => draft.save(path, { from: draft.base, to: draft.value })}>
      <div class="form">
        <Field label={PURPOSES[name] ?? name} wide>
          <textarea
            rows={8}
            dir="auto"
            placeholder="Nothing yet. Write in plain words or Markdown."
            readOnly={locked !== undefined || draft.state === "saving"}
            value={draft.value}
            onInput={(event) => draft.set(event.currentTarget.value)}
          />
        </Field>
      </div>
      {locked && <Notice tone="warn">{locked}</Notice>}
      {(!locked || draft.isDirty) && <SaveBar draft={draft} note="A change applies from the next message." />}
    </Form>
  );
}
