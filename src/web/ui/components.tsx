// The parts that pages are made of. Their styles are in layout.css, controls.css and states.css.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Resource } from "./daemon.ts";

export type Tone = "good" | "warn" | "bad" | "info" | "quiet";

interface Parent {
  children?: ComponentChildren;
}

interface CardProps extends Parent {
  title: string;
  action?: ComponentChildren;
  /** Only for what needs the owner. */
  tone?: Tone;
}

export const Card = ({ title, action, tone, children }: CardProps): VNode => (
  <section class={tone ? `card toned ${tone}` : "card"} aria-label={title}>
    <header>
      <h2>{title}</h2>
      {action}
    </header>
    {children}
  </section>
);

/** One entry of a `<ul class="rows">`. Its children go on the right. */
export const Row = ({ title, detail, children }: { title: string; detail?: ComponentChildren } & Parent): VNode => (
  <li class="row">
    <div class="row-text">
      <bdi class="row-title">{title}</bdi>
      {detail && <p class="detail">{detail}</p>}
    </div>
    <div class="row-end">{children}</div>
  </li>
);

/** One figure of a `<dl class="stats">`. */
export const Stat = ({ label, value, tone }: { label: string; value: string | number; tone?: Tone }): VNode => (
  <div class={`card stat ${tone ?? ""}`}>
    <dt>{label}</dt>
    <dd>{value.toLocaleString()}</dd>
  </div>
);

export const Badge = ({ tone, children }: { tone: Tone } & Parent): VNode => (
  <span class={`badge ${tone}`}>{children}</span>
);

export const Notice = ({ tone, title, children }: { tone: Tone; title?: string } & Parent): VNode => (
  <p class={`notice ${tone}`} role="alert">
    {title && <strong>{title}</strong>} {children}
  </p>
);

/** Says what would be here, and how to get it. */
export const Empty = ({ title, children }: { title: string } & Parent): VNode => (
  <div class="empty">
    <strong>{title}</strong>
    <p>{children}</p>
  </div>
);

/** Shows a resource once it has arrived, and says so when it cannot be had. */
export function Loaded<T>({ resource, children }: { resource: Resource<T>; children(data: T): VNode }): VNode {
  const { data, problem } = resource;
  if (data !== undefined) return children(data);
  return problem ? <Empty title="This could not be loaded">{problem} Trying again…</Empty> : <Loading />;
}

export const Loading = (): VNode => (
  <p class="empty loading" role="status">
    Loading…
  </p>
);

/** Text to type somewhere else. Browsers offer the clipboard only over HTTPS and on localhost. */
export function Copyable({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState<string>();
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setCopied(text),
      () => setCopied(undefined),
    );
  return (
    <div class="copyable">
      <code>{text}</code>
      {isSecureContext && (
        <button type="button" class="button" aria-live="polite" onClick={copy}>
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}
