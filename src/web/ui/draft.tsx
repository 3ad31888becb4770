// Editing something that others may change meanwhile.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { explain, json } from "../client/request.ts";
import { Notice } from "./components.tsx";
import { useDaemon } from "./daemon.ts";

export interface Draft<T> {
  value: T;
  /** What the edit began from. */
  base: T;
  isDirty: boolean;
  state?: "saving" | "saved";
  problem?: string;
  /** What the last save had to say. */
  warnings?: string[];
  set(value: T): void;
  discard(): void;
  /** Posts the body. A refusal keeps the draft. */
  save(path: string, body: object): Promise<void>;
}

const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

/** Follows `latest` until it is edited. The edit is kept under `name` while other pages are shown, in memory only. */
export function useDraft<T>(name: string, latest: T, refresh: () => Promise<void>): Draft<T> {
  const { client, drafts } = useDaemon();
  const [progress, setProgress] = useState<Pick<Draft<T>, "state" | "problem" | "warnings">>({});
  const edit = drafts.get(name) as { base: T; value: T } | undefined;
  const { base, value } = edit ?? { base: latest, value: latest };
  return {
    ...progress,
    value,
    base,
    isDirty: edit !== undefined,
    set(next) {
      if (same(next, base)) drafts.delete(name);
      else drafts.set(name, { base, value: next });
      setProgress((now) => (now.state === "saved" ? {} : { ...now }));
    },
    discard() {
      drafts.delete(name);
      setProgress({});
    },
    async save(path, body) {
      if (!edit || progress.state === "saving") return;
      setProgress({ state: "saving" });
      const answer = await json<{ warnings?: string[] }>(client, path, { body }).catch(explain);
      await refresh();
      if (typeof answer === "string") return setProgress({ problem: answer });
      drafts.delete(name);
      setProgress({ state: "saved", warnings: answer.warnings });
    },
  };
}

/** The foot of a form that edits a draft. Its Save submits the form. */
export function SaveBar<T>({ draft, note }: { draft: Omit<Draft<T>, "save">; note: string }): VNode {
  const { isDirty, state, problem, warnings = [], discard } = draft;
  const word = state === "saving" ? "Saving…" : isDirty ? "Not saved yet." : state === "saved" ? "Saved." : note;
  return (
    <div class={isDirty || state ? "save-bar active" : "save-bar"}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {warnings.length > 0 && <Notice tone="warn">{warnings.join("\n")}</Notice>}
      <span class="detail" role="status">
        {word}
      </span>
      {isDirty && (
        <button type="button" class="button" onClick={discard}>
          Discard
        </button>
      )}
      <button type="submit" class="button primary" aria-disabled={!isDirty || state === "saving"}>
        Save
      </button>
    </div>
  );
}
