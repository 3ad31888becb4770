import type { VNode } from "preact";

export const CHAT_ICON = "M20.5 11.5a8.5 8 0 0 1-12.3 7.2L3.5 20l1.3-4.2a8.5 8 0 1 1 15.7-4.3z";
export const CLOSE_ICON = "M6 6l12 12M18 6L6 18";
export const SEND_ICON = "M12 19V5M6 11l6-6 6 6";

/** A stroked path on a 24 by 24 grid. */
export const Icon = ({ path }: { path: string }): VNode => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={path} />
  </svg>
);
