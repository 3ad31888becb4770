import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../kit/text.ts";
import { Badge, Card, Empty, Loaded, Notice, Row, Stat } from "../../web/ui/components.tsx";
import { type Resource, useResource } from "../../web/ui/daemon.ts";
import { DailyChart } from "./chart.tsx";
import { costOf, count, figure, withUnit } from "./format.ts";
import type { CapUse, Share, Total, Unit, UsageReport } from "./types.ts";

const UNITS: [Unit, string][] = [
  ["tokens", "Tokens"],
  ["usd", "Cost"],
];
const NEARLY_FULL = 0.8;

const useUsage = (): Resource<UsageReport> => useResource("/api/v1/usage", "usage");

export function Page(): VNode {
  const [unit, setUnit] = useState<Unit>("tokens");
  const choice = (
    <div class="row-end">
      {UNITS.map(([value, label]) => (
        <button
          key={value}
          type="button"
          class="button unit"
          aria-pressed={value === unit}
          onClick={() => setUnit(value)}
        >
          {label}
        </button>
      ))}
    </div>
  );
  return (
    <Loaded resource={useUsage()}>
      {(report) => {
        const { today, period, days } = report;
        const span = plural(days.length, "day");
        return (
          <>
            <Warnings report={report} />
            <dl class="stats usage-stats">
              <Stat label="Tokens today" value={count(today.tokens)} />
              <Stat label="Cost today" value={costOf(today) ?? "Unknown"} />
              <Stat label={`Tokens in ${span}`} value={count(period.tokens)} />
              <Stat label={`Cost in ${span}`} value={costOf(period) ?? "Unknown"} />
            </dl>
            <Card title="By day" action={period.calls > 0 && choice}>
              {period.calls > 0 ? (
                <DailyChart days={days} unit={unit} />
              ) : (
                <Empty title="No model calls yet">Each call's tokens and cost will show here.</Empty>
              )}
              {period.unpriced > 0 && (
                <p class="hint">
                  Costs leave out the models that have no <code>price</code> in the config and report none.
                </p>
              )}
            </Card>
            <div class="usage-cards">
              <Limits report={report} />
              <Shares title="Models" shares={report.models} span={span} />
              <Shares title="Agents" shares={report.agents} span={span} />
              <Shares title="Users" shares={report.users} span={span} />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

export function Summary(): VNode | null {
  const { data } = useUsage();
  return data ? <Warnings report={data} /> : null;
}

export function Figure(): VNode {
  const today = useUsage().data?.today;
  const cost = today && costOf(today);
  if (today && !cost) return <Stat label="Tokens today" value={count(today.tokens)} />;
  return <Stat label="Spent today" value={cost ?? "–"} />;
}

function Warnings({ report: { caps, unpriced } }: { report: UsageReport }): VNode {
  const reached = new Set(caps.filter(({ reached, limit }) => reached && limit > 0).map(({ scope }) => scope));
  return (
    <>
      {reached.size > 0 && (
        <Notice tone="bad" title="A daily limit is reached.">
          For {[...reached].join(" and ")}, calls that do not fit are refused until midnight.
        </Notice>
      )}
      {unpriced.length > 0 && (
        <Notice tone="warn" title="Some calls escape the dollar limit.">
          There is no known price for {unpriced.join(", ")}. Set a price in the config, or limit tokens instead.
        </Notice>
      )}
    </>
  );
}

const Limits = ({ report: { caps, timezone } }: { report: UsageReport }): VNode => (
  <Card title="Daily limits">
    <ul class="rows">
      {caps.map((cap) => (
        <Limit key={cap.setting + cap.scope} cap={cap} />
      ))}
    </ul>
    <p class="hint">
      Days start at midnight, {timezone}.{" "}
      {!caps.some(({ setting }) => setting.startsWith("limits.daily_")) && (
        <>
          For an overall limit, set <code>daily_usd</code> or <code>daily_tokens</code> under <code>[limits]</code>.
        </>
      )}
    </p>
  </Card>
);

function Limit({ cap: { scope, setting, unit, used, limit, reached } }: { cap: CapUse }): VNode {
  const share = limit > 0 ? Math.min(1, used / limit) : 1;
  return (
    <Row title={scope.includes(":") ? scope : scope.replace(/^./, (first) => first.toUpperCase())} detail={setting}>
      {reached && <Badge tone="bad">reached</Badge>}
      <div class={`gauge ${reached ? "bad" : share >= NEARLY_FULL ? "warn" : "info"}`}>
        {figure(used, unit)} <span class="detail">of {withUnit(limit, unit)}</span>
        <div class="gauge-track">
          <div style={{ width: `${100 * share}%` }} />
        </div>
      </div>
    </Row>
  );
}

function Shares({ title, shares, span }: { title: string; shares: Share[]; span: string }): VNode | null {
  if (shares.length === 0) return null;
  return (
    <Card title={title}>
      <table class="shares">
        <thead class="detail">
          <tr>
            <th scope="col">Name</th>
            <th scope="col">Today</th>
            <th scope="col">{span}</th>
          </tr>
        </thead>
        <tbody>
          {shares.map(({ name, today, period }) => (
            <tr key={name}>
              <th scope="row">
                <bdi>{name}</bdi>
              </th>
              <Figures total={today} />
              <Figures total={period} />
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

const Figures = ({ total }: { total: Total }): VNode => (
  <td>
    {count(total.tokens)}
    <p class="detail">{costOf(total) ?? "no price"}</p>
  </td>
);
