import type { VNode } from "preact";
import { textOf } from "../../../web/ui/values.tsx";
import { DOCUMENTS_PATH, type Summary } from "../types.ts";

export const HOME = "#/documents";

export const addressOf = (id: string): string => `${HOME}/${encodeURIComponent(id)}`;
export const pathOf = (id: string): string => `${DOCUMENTS_PATH}/${encodeURIComponent(id)}`;

export const Byline = ({ of: { agent, at, untrusted } }: { of: Summary }): VNode => (
  <span class="detail">
    {agent ? `Agent ${agent}` : "You"}, {textOf(at, "datetime")}
    {untrusted && " · drew on untrusted content"}
  </span>
);
