import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { CATEGORIES, DEFAULT_IMPORTANCE, IMPORTANCES, MAX_CONTENT_LENGTH, type Memory, type Scope } from "./types.ts";

interface Props {
  /** The one to edit. Without it, the form also asks whose the new one is. */
  memory?: Memory;
  scope?: Scope;
  agents?: string[];
  onSave(fields: object): void;
  onCancel(): void;
}

/** Its fields keep their own values, so a list that refreshes behind it loses nothing that was typed. */
export function Editor({ memory, scope, agents = [], onSave, onCancel }: Props): VNode {
  const text = useRef<HTMLTextAreaElement>(null);
  useEffect(() => text.current?.focus(), []);
  return (
    <form
      class="memory-form memory-editor"
      aria-label={memory ? `Memory #${memory.id}` : "New memory"}
      onSubmit={(event) => {
        event.preventDefault();
        const fields = Object.fromEntries(new FormData(event.currentTarget));
        onSave({ ...fields, importance: Number(fields.importance) });
      }}
    >
      <label class="memory-whole">
        Text
        <textarea
          ref={text}
          name="content"
          dir="auto"
          rows={3}
          required
          maxLength={MAX_CONTENT_LENGTH}
          defaultValue={memory?.content}
        />
      </label>
      {!memory && (
        <>
          <label>
            Belongs to
            <input name="holder" required placeholder="telegram:1001" defaultValue={scope?.holder} />
          </label>
          <Choice label="Kind" options={["person", "group"]} chosen={scope?.kind} />
          <Choice label="Agent" options={agents} chosen={scope?.agent ?? "default"} />
        </>
      )}
      <Choice label="Category" options={CATEGORIES} chosen={memory?.category} />
      <Choice
        label="Importance"
        options={IMPORTANCES.map(String)}
        chosen={`${memory?.importance ?? DEFAULT_IMPORTANCE}`}
      />
      <div class="memory-buttons">
        <button type="button" class="button" onClick={onCancel}>
          Cancel
        </button>
        <button type="submit" class="button primary">
          Save
        </button>
      </div>
    </form>
  );
}

function Choice({ label, options, chosen }: { label: string; options: readonly string[]; chosen?: string }): VNode {
  const select = useRef<HTMLSelectElement>(null);
  useEffect(() => {
    if (select.current && chosen) select.current.value = chosen;
  }, []);
  return (
    <label>
      {label}
      <select ref={select} name={label.toLowerCase()}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}
