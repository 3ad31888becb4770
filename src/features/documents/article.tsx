import type { VNode } from "preact";
import { Markdown } from "../../web/chat/markdown.tsx";
import type { Text } from "./types.ts";

/** A document as it is read, in the preview and in an export alike. Its title heads it unless it has such a heading. */
export const Article = ({ title, content, plain }: Text & { plain?: boolean }): VNode => (
  <article class="document">
    {title && !/^\s*# /.test(content) && <h1 dir="auto">{title}</h1>}
    {plain ? <p class="plain">{content}</p> : <Markdown text={content} outline />}
  </article>
);
