// A document's unsaved edit. A save that another came ahead of is merged with it here, and tried again.
import { useState } from "preact/hooks";
import { explain, hasStatus, json } from "../../../web/client/request.ts";
import { useDaemon } from "../../../web/ui/daemon.ts";
import type { Draft } from "../../../web/ui/draft.tsx";
import type { Text, Version } from "../types.ts";
import { merge } from "./merge.ts";
import { pathOf } from "./shared.tsx";

const MAX_ATTEMPTS = 4;
const CLASH =
  "Someone changed the same lines meanwhile, so nothing is saved yet. Both wordings are in the text, between <<<<<<< and >>>>>>>. Keep what you want, and save again.";

interface Edit {
  base: Version;
  value: Text;
}

export type DocumentDraft = Omit<Draft<Text>, "save"> & { save(): Promise<void> };

export const draftName = (id: string): string => `documents/${id}`;

export function useDocumentDraft(latest: Version, refresh: () => Promise<void>): DocumentDraft {
  const { client, drafts } = useDaemon();
  const [progress, setProgress] = useState<Pick<Draft<Text>, "state" | "problem" | "warnings">>({});
  const [name, path] = [draftName(latest.id), pathOf(latest.id)];
  const held = (): Edit | undefined => drafts.get(name) as Edit | undefined;
  function hold(base: Version, value: Text): void {
    if (value.title === base.title && value.content === base.content) drafts.delete(name);
    else drafts.set(name, { base, value });
  }

  async function submit(attempt: number): Promise<typeof progress> {
    const sent = held();
    if (!sent) return { state: "saved" };
    const { title, content } = sent.value;
    try {
      const saved = await json<Version>(client, path, { body: { title, content, version: sent.base.version } });
      await refresh();
      // What was typed while the request was on its way is an edit of the new version.
      const typed = held()?.value;
      if (typed) hold(saved, typed === sent.value ? saved : typed);
      return { state: "saved" };
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === MAX_ATTEMPTS) throw error;
    }
    const theirs = await json<Version>(client, path);
    const { text, clashes } = merge(held()?.value ?? sent.base, sent.base, theirs);
    hold(theirs, text);
    return clashes > 0 ? { warnings: [CLASH] } : submit(attempt + 1);
  }

  const { base, value } = held() ?? { base: latest, value: latest };
  return {
    ...progress,
    base,
    value,
    isDirty: drafts.has(name),
    set(next) {
      hold(held()?.base ?? base, next);
      setProgress((now) => (now.state === "saved" ? {} : { ...now }));
    },
    discard() {
      drafts.delete(name);
      setProgress({});
    },
    async save() {
      if (!held() || progress.state === "saving") return;
      setProgress({ state: "saving" });
      setProgress(await submit(1).catch((error) => ({ problem: explain(error) })));
    },
  };
}
