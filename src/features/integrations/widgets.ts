// What `skill_output` takes, and keeps for the dashboard.
import type { Host } from "../../contracts/host.ts";
import type { Reader } from "../../contracts/store.ts";
import type { ToolContext, ToolResult } from "../../contracts/tool.ts";
import { outputOf, withoutSecrets } from "../../contracts/widget-data.ts";
import type { Skill } from "../skills/api.ts";
import type { OutputInput } from "./inputs.ts";
import type { FilledWidget } from "./types.ts";

const MAX_BYTES = 64 * 1024;

export function show(host: Host, { id, widget }: Skill, input: OutputInput, { turn }: ToolContext): ToolResult {
  if (!widget) throw new Error(`The skill ${id} has no widget.`);
  const { widget_type: type, title = widget.title, data } = withoutSecrets(input, (text) => host.redact(text));
  const output = JSON.stringify(outputOf(type, title, data, widget.fields));
  if (Buffer.byteLength(output) > MAX_BYTES) throw new Error(`A widget can hold ${MAX_BYTES} bytes. Show less.`);
  return {
    text: "The widget is updated.",
    async commit(tx) {
      await tx.run(
        `INSERT INTO skill_widgets (skill, output, updated_at) VALUES (?, ?, ?)
         ON CONFLICT (skill) DO UPDATE SET output = excluded.output, updated_at = excluded.updated_at`,
        ...[id, output, Date.now()],
      );
      await tx.run("UPDATE skill_refreshes SET filled = 1 WHERE skill = ? AND errand = ?", id, turn.id);
      host.changed(tx);
    },
  };
}

export async function allWidgets(reader: Reader): Promise<Map<string, FilledWidget>> {
  const rows = await reader.all<{ skill: string; output: string; updated_at: number }>("SELECT * FROM skill_widgets");
  return new Map(rows.map(({ skill, output, updated_at }) => [skill, { ...JSON.parse(output), updated_at }]));
}
