// One series, as bars or a line. Its styles are in chart.css.
import type { VNode } from "preact";
import { useState } from "preact/hooks";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

interface Props {
  /** `detail` says the value in words. */
  points: { label: string; value: number; detail: string }[];
  /** Every so many points have their label shown, counted from the last. */
  labelEvery: number;
  line?: boolean;
  /** The axis goes at least this high. */
  reach?: number;
  /** Writes a number on the axis. */
  format?(value: number): string;
}

/** The next round number up whose half is round too. */
function roundUp(largest: number): number {
  if (largest <= 0) return 0;
  const power = 10 ** Math.floor(Math.log10(largest));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= largest) ?? 10);
}

/** An axis with both signs has zero in its middle, where the grid has a line. */
function axisOf(values: number[]): { top: number; bottom: number } {
  const [up, down] = [roundUp(Math.max(0, ...values)), roundUp(-Math.min(0, ...values))];
  const far = Math.max(up, down) || 1;
  return { top: up || !down ? far : 0, bottom: down ? -far : 0 };
}

/** Pointing at a point, or touching it, shows its figures. */
export function Chart({ points, labelEvery, line, reach = 0, format = COMPACT.format }: Props): VNode {
  const [pointed, setPointed] = useState<number>();
  const shown = points[pointed ?? -1] ?? points.at(-1);
  const { top, bottom } = axisOf([reach, ...points.map(({ value }) => value)]);
  const level = (value: number): number => (100 * (value - bottom)) / (top - bottom);
  const mark = (value: number): VNode | false => {
    if (line) return <div class="chart-dot" style={{ bottom: `${level(value)}%` }} />;
    const style = { bottom: `${level(Math.min(0, value))}%`, height: `${Math.abs(level(value) - level(0))}%` };
    return value !== 0 && <div class={value < 0 ? "chart-bar below" : "chart-bar"} style={style} />;
  };
  return (
    <div class="chart">
      <p class="chart-readout" aria-hidden="true">
        <strong>{shown?.label}</strong> <span class="detail">{shown?.detail}</span>
      </p>
      <div class="chart-axis" aria-hidden="true">
        {[top, (top + bottom) / 2, bottom].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <ol class="chart-bars" onMouseLeave={() => setPointed(undefined)}>
        {points.map((point, at) => (
          <li key={at} class={point === shown ? "shown" : undefined} onPointerEnter={() => setPointed(at)}>
            {mark(point.value)}
            <span
              class={(points.length - 1 - at) % labelEvery === 0 ? "chart-label" : "unseen"}
              style={{ maxWidth: `${100 * labelEvery}%` }}
            >
              {point.label}
            </span>
            <span class="unseen">: {point.detail}</span>
          </li>
        ))}
      </ol>
      {line && (
        <svg class="chart-line" viewBox={`0 0 ${points.length} 100`} preserveAspectRatio="none" aria-hidden="true">
          <polyline
            points={points.map(({ value }, at) => `${at + 0.5},${100 - level(value)}`).join(" ")}
            vector-effect="non-scaling-stroke"
          />
        </svg>
      )}
    </div>
  );
}
