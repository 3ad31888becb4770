// The five widgets. Put them in a `<div class="widgets">`. Their styles are in widgets.css.
import type { VNode } from "preact";
import type { Output, WidgetData } from "../../contracts/widget.ts";
import { Table, textOf, Value } from "./values.tsx";

const TRENDS = new Map([
  ["up", "▲"],
  ["down", "▼"],
]);

/** `note` says whose it is and how old, in words that its author cannot choose. */
export const Widget = ({ output, note }: { output: Output; note: string }): VNode => (
  <section class={`card widget-card widget-${output.type}`} aria-label={`${output.title}, ${note}`}>
    <header>
      <h2>{output.title}</h2>
      <span class="detail">{note}</span>
    </header>
    {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which must work by keyboard */}
    <div class="widget-body" tabIndex={0}>
      <WidgetBody output={output} />
    </div>
  </section>
);

export function WidgetBody({ output: { type, title, data } }: { output: Output }): VNode {
  if (type === "status") return <Status {...data} />;
  if (type === "metric") return <Metric {...data} />;
  if (type === "table") return data.rows.length > 0 ? <Table title={title} {...data} /> : <Nothing />;
  if (type === "log") return data.entries.length > 0 ? <Log {...data} /> : <Nothing />;
  return data.pairs.length > 0 ? <Pairs {...data} /> : <Nothing />;
}

export const Nothing = (): VNode => <p class="widget-line detail">Nothing to show.</p>;

/** An icon may be an emoji, or a name from an icon font that paw does not ship. */
const Status = ({ icon = "", text, badge = "" }: WidgetData["status"]): VNode => (
  <p class="widget-line">
    {/^[^\w\s]{1,8}$/u.test(icon) && <span class="widget-figure">{icon}</span>}
    <Value value={text} type="text" />
    <Value value={badge} type="badge" />
  </p>
);

const Metric = ({ value, unit, change = null, trend = "" }: WidgetData["metric"]): VNode => (
  <p class="widget-line">
    <bdi class="widget-figure">{textOf(value, "number")}</bdi>
    <bdi>{unit}</bdi>
    <bdi class="detail">
      {TRENDS.get(trend) ?? trend} {textOf(change, "number")}
    </bdi>
  </p>
);

const Log = ({ entries }: WidgetData["log"]): VNode => (
  <ul class="rows">
    {entries.map(({ time = null, text, level = "" }, at) => (
      <li key={at} class="row">
        <div class="row-text">
          <Value value={text} type="text" />
          <p class="detail">{textOf(time, "datetime")}</p>
        </div>
        <Value value={level} type="badge" />
      </li>
    ))}
  </ul>
);

const Pairs = ({ pairs }: WidgetData["kv"]): VNode => (
  <dl>
    {pairs.map(({ key, value, type }, at) => (
      <div key={at} class="row">
        <dt class="detail">{key}</dt>
        <dd>
          <Value value={value} type={type} />
        </dd>
      </div>
    ))}
  </dl>
);
