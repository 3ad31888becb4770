import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { encode } from "uqr";

/** Black on white in both themes, with the margin that scanners need. */
export function QrCode({ text }: { text: string }): VNode {
  const { size, data } = useMemo(() => encode(text, { border: 4, ecc: "M" }), [text]);
  const modules = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr-code" role="img" aria-label="QR code" viewBox={`0 0 ${size} ${size}`} shape-rendering="crispEdges">
      <path d={modules.join("")} />
    </svg>
  );
}
