import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Empty, Loading, Notice } from "../../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../../web/ui/daemon.ts";
import { Download } from "../../../web/ui/download.tsx";
import { SaveBar } from "../../../web/ui/draft.tsx";
import { Form, useChange } from "../../../web/ui/form.tsx";
import { Article } from "../article.tsx";
import { type Detail, FEATURE, MAX_TITLE_LENGTH } from "../types.ts";
import { draftName, useDocumentDraft } from "./draft.tsx";
import { History } from "./history.tsx";
import { Byline, HOME, pathOf } from "./shared.tsx";

export function Editor({ id }: { id: string }): VNode {
  const { data, problem, refetch } = useResource<Detail>(pathOf(id), FEATURE);
  if (data) return <Open latest={data} trouble={problem} refresh={refetch} />;
  if (!problem) return <Loading />;
  return (
    <Empty title="This document cannot be opened">
      {problem} <a href={HOME}>All documents</a>
    </Empty>
  );
}

function Open({ latest, trouble, refresh }: { latest: Detail; trouble?: string; refresh(): Promise<void> }): VNode {
  const { id, version, title } = latest;
  const { drafts } = useDaemon();
  const draft = useDocumentDraft(latest, refresh);
  const { value } = draft;
  const { problem = trouble, send } = useChange();
  const [writing, setWriting] = useState(draft.isDirty || latest.content === "");
  const [looksBack, setLooksBack] = useState(false);

  async function remove(): Promise<void> {
    if (!confirm(`Delete "${title}" and all its versions?`) || !(await send(pathOf(id), { method: "DELETE" }))) return;
    drafts.delete(draftName(id));
    location.hash = HOME;
  }
  function saveByKey(event: KeyboardEvent): void {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void draft.save();
  }

  return (
    <>
      <div class="document-tools">
        <a class="back" href={HOME}>
          ← All documents
        </a>
        <button type="button" class="button" onClick={() => setLooksBack(true)}>
          History
        </button>
        <button type="button" class="button" onClick={remove}>
          Delete
        </button>
        <Download path={`${pathOf(id)}/export?format=md`} name={`${id}.md`} label="Export Markdown" />
        <Download path={`${pathOf(id)}/export?format=html`} name={`${id}.html`} label="Export HTML" />
      </div>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <section class="card document-editor" aria-label={title}>
        <header>
          <div class="tabs">
            <button type="button" aria-pressed={!writing} onClick={() => setWriting(false)}>
              Read
            </button>
            <button type="button" aria-pressed={writing} onClick={() => setWriting(true)}>
              Write
            </button>
          </div>
          <Byline of={latest} />
        </header>
        <Form plain onSubmit={draft.save}>
          <div class={writing ? "document-panes writing" : "document-panes"}>
            {writing && (
              <div class="document-source">
                <input
                  aria-label="Title"
                  required
                  maxLength={MAX_TITLE_LENGTH}
                  value={value.title}
                  onInput={({ currentTarget }) => draft.set({ ...value, title: currentTarget.value })}
                  onKeyDown={saveByKey}
                />
                <textarea
                  aria-label="Markdown"
                  placeholder="Write in Markdown…"
                  dir="auto"
                  value={value.content}
                  onInput={({ currentTarget }) => draft.set({ ...value, content: currentTarget.value })}
                  onKeyDown={saveByKey}
                />
              </div>
            )}
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which must work by keyboard */}
            <section class="document-preview" aria-label="Preview" tabIndex={0}>
              <Article title={value.title} content={value.content} />
            </section>
          </div>
          {(writing || draft.isDirty) && <SaveBar draft={draft} note={`Version ${version}.`} />}
        </Form>
      </section>
      {looksBack && <History latest={latest} refresh={refresh} onClose={() => setLooksBack(false)} />}
    </>
  );
}
