// Forms and dialogs. Their styles are in form.css.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Call, explain, json } from "../client/request.ts";
import { useDaemon } from "./daemon.ts";

interface Parent {
  children?: ComponentChildren;
}

export interface Binding {
  value: string;
  onInput(event: { currentTarget: { value: string } }): void;
}

/** A form's values. `bind` gives the props that tie a control to one of them. */
export function useFields<Values extends Record<keyof Values, string>>(
  initial: Values,
): { values: Values; bind(name: keyof Values): Binding; reset(): void } {
  const [values, setValues] = useState(initial);
  return {
    values,
    bind: (name) => ({
      value: values[name],
      onInput: ({ currentTarget: { value } }) => setValues((earlier) => ({ ...earlier, [name]: value })),
    }),
    reset: () => setValues(initial),
  };
}

/** `send` resolves to whether the change was made, and ignores a second click while one is on its way. */
export function useChange(after?: () => void): { problem?: string; send(path: string, call: Call): Promise<boolean> } {
  const { client } = useDaemon();
  const [problem, setProblem] = useState<string>();
  const pending = useRef(new Set<string>());
  async function send(path: string, call: Call): Promise<boolean> {
    const key = JSON.stringify([path, call]);
    if (pending.current.has(key)) return false;
    pending.current.add(key);
    const failure = await json(client, path, call).then(() => undefined, explain);
    pending.current.delete(key);
    setProblem(failure);
    after?.();
    return failure === undefined;
  }
  return { problem, send };
}

/** A grid of `Field`s, unless it is `plain`. */
export function Form({ onSubmit, plain, children }: { onSubmit(): void; plain?: boolean } & Parent): VNode {
  function submit(event: Event): void {
    event.preventDefault();
    onSubmit();
  }
  return (
    <form class={plain ? undefined : "form"} onSubmit={submit}>
      {children}
    </form>
  );
}

export const Field = ({ label, wide, children }: { label: string; wide?: boolean } & Parent): VNode => (
  // biome-ignore lint/a11y/noLabelWithoutControl: its child is the control.
  <label class={wide ? "wide" : undefined}>
    {label}
    {children}
  </label>
);

/** Modal while it is shown. The browser keeps the focus inside, and Escape closes it. */
export function Dialog({ title, onClose, children }: { title: string; onClose(): void } & Parent): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card dialog" aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <button type="button" class="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      {children}
    </dialog>
  );
}
