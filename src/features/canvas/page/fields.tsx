import type { VNode } from "preact";
import { Field } from "../../../web/ui/form.tsx";
import type { CardType } from "../types.ts";
import { CHOICES, type Entry, entriesOf, rowsOf, SHAPES } from "./forms.ts";

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
const without = <T,>(all: T[], index: number): T[] => all.filter((_each, at) => at !== index);

/** The controls for a card's data. */
export function DataFields({
  type,
  data,
  onChange,
}: {
  type: CardType;
  data: Entry;
  onChange(data: Entry): void;
}): VNode {
  const { fields = [], list } = SHAPES[type];
  const [entries, rows] = [list ? entriesOf(data, list.key) : [], rowsOf(data)];
  if (type === "markdown") {
    return (
      <Field label="Markdown" wide>
        <textarea
          rows={10}
          dir="auto"
          value={String(data.text)}
          onInput={({ currentTarget }) => onChange({ text: currentTarget.value })}
        />
      </Field>
    );
  }
  return (
    <>
      {fields.map((key) => (
        <Field key={key} label={capital(key)}>
          <Control value={data[key]} choices={CHOICES[key]} onChange={(value) => onChange({ ...data, [key]: value })} />
        </Field>
      ))}
      {list && (
        <Grid
          noun={list.noun}
          columns={list.fields.map((key) => ({ label: key, choices: CHOICES[key] }))}
          rows={entries.map((entry) => list.fields.map((key) => entry[key]))}
          onSet={(row, column, value) =>
            onChange({
              ...data,
              [list.key]: entries.with(row, { ...entries[row], [list.fields[column] ?? ""]: value }),
            })
          }
          onAdd={() => onChange({ ...data, [list.key]: [...entries, {}] })}
          // A table's column takes its cells with it.
          onRemove={(at) =>
            onChange({ ...data, [list.key]: without(entries, at), rows: rows.map((row) => without(row, at)) })
          }
        />
      )}
      {type === "table" && (
        <Grid
          noun="row"
          columns={entries.map(({ label = "" }) => ({ label: String(label) }))}
          rows={rows}
          onSet={(row, column, value) =>
            onChange({
              ...data,
              rows: rows.with(
                row,
                entries.map((_, at) => (at === column ? value : rows[row]?.[at])),
              ),
            })
          }
          onAdd={() => onChange({ ...data, rows: [...rows, []] })}
          onRemove={(at) => onChange({ ...data, rows: without(rows, at) })}
        />
      )}
    </>
  );
}

interface ControlProps {
  value: unknown;
  choices?: readonly string[];
  name?: string;
  hint?: string;
  onChange(value: string): void;
}

function Control({ value, choices, name, hint, onChange }: ControlProps): VNode {
  const shared = {
    "aria-label": name,
    value: String(value ?? choices?.[0] ?? ""),
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (!choices) return <input {...shared} placeholder={hint} dir="auto" />;
  return (
    <select {...shared}>
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

interface GridProps {
  noun: string;
  columns: { label: string; choices?: readonly string[] }[];
  rows: unknown[][];
  onSet(row: number, column: number, value: string): void;
  onAdd(): void;
  onRemove(row: number): void;
}

const Grid = ({ noun, columns, rows, onSet, onAdd, onRemove }: GridProps): VNode => (
  <div class="wide canvas-grid">
    {rows.map((cells, row) => (
      <div key={row}>
        {columns.map(({ label, choices }, column) => (
          <Control
            key={column}
            name={`${capital(noun)} ${row + 1} ${label}`}
            hint={capital(columns.length > 1 ? label : noun)}
            value={cells[column]}
            choices={choices}
            onChange={(value) => onSet(row, column, value)}
          />
        ))}
        <button type="button" class="button" aria-label={`Remove ${noun} ${row + 1}`} onClick={() => onRemove(row)}>
          ✕
        </button>
      </div>
    ))}
    <button type="button" class="button" onClick={onAdd}>
      Add {noun}
    </button>
  </div>
);
