// What drawings of boxes and arrows share. Their styles are in graph.css.
import type { RefObject, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Point } from "../../kit/geometry.ts";

const SCALE = { least: 0.2, most: 1.5, step: 1.25 };

export const STEPS: Record<string, [x: number, y: number]> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

type View = RefObject<HTMLElement | null>;

export const at = ({ x, y }: Point): Record<string, string> => ({ left: `${x}px`, top: `${y}px` });
export const sized = (width: number, height: number): Record<string, string> => ({
  width: `${width}px`,
  height: `${height}px`,
});

/** Infinite until it has been measured. */
export function useWidth(view: View): number {
  const [width, setWidth] = useState(Number.POSITIVE_INFINITY);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(view.current?.offsetWidth ?? 0));
    if (view.current) observer.observe(view.current);
    return () => observer.disconnect();
  }, []);
  return width;
}

export const Arrowhead = ({ id }: { id: string }): VNode => (
  <marker
    id={id}
    refX={8}
    refY={4}
    markerWidth={8}
    markerHeight={8}
    markerUnits="userSpaceOnUse"
    orient="auto-start-reverse"
  >
    <path d="M0 0l8 4-8 4z" />
  </marker>
);

interface ZoomProps {
  scale: number;
  view: View;
  /** The drawing's size, unscaled. */
  extent: { width: number; height: number };
  onZoom(scale: number): void;
}

export function ZoomButtons({ scale, view, extent, onZoom }: ZoomProps): VNode {
  const zoomTo = (wanted: number): void => onZoom(Math.min(SCALE.most, Math.max(SCALE.least, wanted)));
  function fit(): void {
    const { offsetWidth = 0, clientHeight = 0 } = view.current ?? {};
    zoomTo(Math.min(1, offsetWidth / extent.width, clientHeight / extent.height));
  }
  return (
    <>
      <button type="button" class="button" aria-label="Zoom out" onClick={() => zoomTo(scale / SCALE.step)}>
        −
      </button>
      <button type="button" class="button" aria-label="Zoom in" onClick={() => zoomTo(scale * SCALE.step)}>
        +
      </button>
      <button type="button" class="button" onClick={fit}>
        Fit
      </button>
    </>
  );
}
