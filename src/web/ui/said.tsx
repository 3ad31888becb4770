import type { ComponentChildren, VNode } from "preact";
import { Markdown } from "../chat/markdown.tsx";
import { when } from "./time.ts";

interface Props {
  at: number;
  /** Markdown, shown below the children. */
  text?: string;
  untrusted?: boolean;
  children: ComponentChildren;
}

/** One entry of an `<ol class="said-list">`. Its children say who did what. */
export const Said = ({ at, text, untrusted, children }: Props): VNode => (
  <li>
    <p class="detail">
      <time dateTime={new Date(at).toISOString()}>{when(at)}</time> {children}
      {text && untrusted && ", after reading untrusted content"}
    </p>
    {text && <Markdown text={text} />}
  </li>
);
