import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { explain, json } from "../../web/client/request.ts";
import { useAddress } from "../../web/ui/address.ts";
import { Card, Empty, Loaded, Notice } from "../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../web/ui/daemon.ts";
import { Dialog, Field, Form, useFields } from "../../web/ui/form.tsx";
import { WhenOn } from "../../web/ui/off.tsx";
import { Editor } from "./page/editor.tsx";
import { addressOf, Byline, HOME } from "./page/shared.tsx";
import { DOCUMENTS_PATH, FEATURE, MAX_QUERY_LENGTH, MAX_TITLE_LENGTH, type Summary } from "./types.ts";

export function Page(): VNode {
  const address = useAddress();
  const id = address.startsWith(HOME) && new URLSearchParams(`id=${address.slice(HOME.length + 1)}`).get("id");
  return (
    <WhenOn name="Documents" about="Write Markdown documents together with your agents, and export them.">
      {id ? <Editor key={id} id={id} /> : <List />}
    </WhenOn>
  );
}

function List(): VNode {
  const [search, setSearch] = useState("");
  const [adding, setAdding] = useState(false);
  const list = useResource<{ documents: Summary[] }>(`${DOCUMENTS_PATH}?${new URLSearchParams({ search })}`, FEATURE);
  return (
    <>
      <div class="document-tools">
        <button type="button" class="button primary" onClick={() => setAdding(true)}>
          New document
        </button>
        <input
          type="search"
          aria-label="Search documents"
          placeholder="Search"
          maxLength={MAX_QUERY_LENGTH}
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
      </div>
      <Loaded resource={list}>
        {({ documents }) => {
          if (documents.length > 0) return <Rows title={search ? "Found" : "All documents"} documents={documents} />;
          if (search) return <Empty title="Nothing found">No document holds all of those words.</Empty>;
          return <Empty title="No documents yet">Start one here, or ask your agent to write one.</Empty>;
        }}
      </Loaded>
      {adding && <NewDocument onClose={() => setAdding(false)} />}
    </>
  );
}

const Rows = ({ title, documents }: { title: string; documents: Summary[] }): VNode => (
  <Card title={title}>
    <ul class="rows">
      {documents.map((each) => (
        <li key={each.id} class="row document-row">
          <a class="row-title" href={addressOf(each.id)} dir="auto">
            {each.title}
          </a>
          <Byline of={each} />
        </li>
      ))}
    </ul>
  </Card>
);

function NewDocument({ onClose }: { onClose(): void }): VNode {
  const { client } = useDaemon();
  const { values, bind } = useFields({ title: "" });
  const [{ busy, problem }, setProgress] = useState<{ busy?: true; problem?: string }>({});
  async function create(): Promise<void> {
    if (busy) return;
    setProgress({ busy: true });
    const made = await json<Summary>(client, DOCUMENTS_PATH, { body: values }).catch(explain);
    if (typeof made === "string") setProgress({ problem: made });
    else location.hash = addressOf(made.id);
  }
  return (
    <Dialog title="New document" onClose={onClose}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Form onSubmit={create}>
        <Field label="Title" wide>
          <input required autofocus maxLength={MAX_TITLE_LENGTH} {...bind("title")} />
        </Field>
        <div class="wide">
          <button type="submit" class="button primary">
            Create
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
