// An extension's own page: its widget and its records.
import type { VNode } from "preact";
import { plural } from "../../kit/text.ts";
import { ago } from "../../kit/time.ts";
import { Empty, Loaded } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { Widget } from "../../web/ui/widgets.tsx";
import { EXTENSIONS_PATH, type Extension, FEATURE, type FilledWidget } from "./types.ts";

export const SkillWidget = ({ id, widget }: { id: string; widget: FilledWidget }): VNode => (
  <Widget output={widget} note={`${id}, ${ago(widget.updated_at)}`} />
);

export function Page({ id = "" }: { id?: string }): VNode {
  const resource = useResource<Extension>(`${EXTENSIONS_PATH}/${encodeURIComponent(id)}`, FEATURE);
  return (
    <Loaded resource={resource}>
      {({ description, layout, widget, tables, bytes, quota }) => {
        const own = widget ? [<SkillWidget key="" id={id} widget={widget} />] : [];
        const stored = tables.map(({ name, count, columns, rows }) => (
          <Widget
            key={name}
            output={{
              type: "table",
              title: name,
              data: { columns: columns.map((label) => ({ label, type: "text" })), rows },
            }}
            note={count > rows.length ? `the newest ${rows.length} of ${count} records` : plural(count, "record")}
          />
        ));
        return (
          <>
            <p class="detail">
              From the skill {id}: {description}
            </p>
            <div class="widgets">{layout === "storage" ? [...stored, ...own] : [...own, ...stored]}</div>
            {!widget && stored.length === 0 && (
              <Empty title="Nothing yet">Ask an agent that has this skill to fill its widget.</Empty>
            )}
            {stored.length > 0 && (
              <p class="detail">
                It uses {Math.ceil(bytes / 1024)} of {(quota / 1024).toLocaleString()} KiB.
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
