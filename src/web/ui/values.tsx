// Typed values and tables of them. A value that does not read as its type is shown as it was written.

import type { VNode } from "preact";
import type { Cell, FieldType, WidgetData } from "../../contracts/widget.ts";
import { Badge, type Tone } from "./components.tsx";
import { day, when } from "./time.ts";

const TONES: [Tone, RegExp][] = [
  ["good", /^(ok|up|on|yes|true|active|online|healthy|success(ful)?|passed|done|completed?|merged|won|ready)$/i],
  ["warn", /^(warn(ing)?|pending|waiting|paused|degraded|due|stale)$/i],
  ["bad", /^(error|fail(ed|ure|ing)|down|offline|critical|fatal|overdue|blocked|lost)$/i],
  ["info", /^(info|new|open|running|in progress)$/i],
];
const FIGURES: FieldType[] = ["number", "percentage", "currency"];
/** Seconds since 1970 stay below this, and milliseconds have been above it since 1973. */
const SECONDS_BELOW = 1e11;

const toneOf = (text: string): Tone => TONES.find(([, words]) => words.test(text))?.[0] ?? "quiet";

function dateText(value: Cell): string | undefined {
  const isDay = typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value);
  const isMoment = typeof value === "string" && /^\d{4}-\d\d-\d\d[T ]\d/.test(value);
  // A bare day would be read as UTC, and shown as the day before in the west.
  const written = isDay ? `${value}T00:00` : isMoment ? value : Number.NaN;
  const date = new Date(typeof value === "number" ? value * (value < SECONDS_BELOW ? 1000 : 1) : written);
  if (Number.isNaN(date.getTime())) return undefined;
  return isDay ? day(date) : when(date);
}

export function textOf(value: Cell, type: FieldType): string {
  const written = String(value ?? "");
  if (type === "datetime") return dateText(value) ?? written;
  if (!FIGURES.includes(type)) return written;
  const [, digits, currency] = written.match(/^(-?\d{1,15}(?:\.\d+)?)(?: ([A-Z]{3}))?$/) ?? [];
  if (!digits || (currency && type !== "currency")) return written;
  const number = Number(digits);
  // No field says which currency, so none is assumed.
  if (currency) return number.toLocaleString(undefined, { style: "currency", currency });
  const text = number.toLocaleString(undefined, {
    minimumFractionDigits: type === "currency" ? 2 : 0,
    maximumFractionDigits: 8,
  });
  return type === "percentage" ? `${text}%` : text;
}

export function Value({ value, type }: { value: Cell; type: FieldType }): VNode {
  const text = textOf(value, type);
  return type === "badge" && text ? <Badge tone={toneOf(text)}>{text}</Badge> : <bdi>{text}</bdi>;
}

export function Table({ title, columns, rows }: { title: string } & WidgetData["table"]): VNode {
  const align = (type: FieldType): string | undefined => (FIGURES.includes(type) ? "figure" : undefined);
  return (
    <table class="data-table" aria-label={title}>
      <thead>
        <tr>
          {columns.map(({ label, type }, at) => (
            <th key={at} scope="col" class={align(type)}>
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, line) => (
          <tr key={line}>
            {columns.map(({ type }, at) => (
              <td key={at} class={align(type)}>
                <Value value={row[at] ?? null} type={type} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
