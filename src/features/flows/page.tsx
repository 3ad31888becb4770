import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { plural } from "../../kit/text.ts";
import { explain, hasStatus, json } from "../../web/client/request.ts";
import { useAddress } from "../../web/ui/address.ts";
import { Badge, Card, Empty, Loaded, Loading } from "../../web/ui/components.tsx";
import { type Resource, useDaemon, useResource } from "../../web/ui/daemon.ts";
import { FIRST_TEXT } from "./page/document.ts";
import { API, keep, keptDrafts, type Source } from "./page/draft.tsx";
import { NAME_RULE } from "./page/forms.tsx";
import { HOME, Workspace } from "./page/workspace.tsx";
import { FEATURE, type FlowFile, type FlowSummary, NAME } from "./types.ts";

const NO_FILE: Source = { toml: "", version: "" };

type Flows = Resource<{ flows: FlowSummary[] }>;

const addressOf = (name: string): string => `${HOME}/${encodeURIComponent(name)}`;
const nameIn = (hash: string): string => new URLSearchParams(`name=${hash.slice(HOME.length + 1)}`).get("name") ?? "";

export function Page(): VNode {
  const address = useAddress();
  const name = address.startsWith(HOME) ? nameIn(address) : "";
  return name ? <Flow key={name} name={name} /> : <List />;
}

/** Reads the file whenever the list is read, since a change by hand sends no event. */
function Flow({ name }: { name: string }): VNode {
  const { client } = useDaemon();
  const list: Flows = useResource(API, FEATURE);
  const [file, setFile] = useState<Source>();
  const [problem, setProblem] = useState<string>();
  const [saves, setSaves] = useState(0);
  useLayoutEffect(() => {
    // An answer from before a save must not arrive after it.
    const stop = new AbortController();
    json<FlowFile>(client, `${API}/files/${encodeURIComponent(name)}`, { signal: stop.signal }).then(
      (found) => setFile(found.name === name ? found : NO_FILE),
      (error) => {
        if (hasStatus(error, 404)) setFile(NO_FILE);
        else if (!stop.signal.aborted) setProblem(explain(error));
      },
    );
    return () => stop.abort();
  }, [list.data, saves]);
  const [opened, setOpened] = useState(false);
  const exists = opened || Boolean(file?.version) || keptDrafts().has(name);
  useEffect(() => setOpened(exists), [exists]);

  function changed(stored?: FlowFile): void {
    if (stored) setFile(stored);
    setSaves((count) => count + 1);
  }
  if (file && exists) return <Workspace name={name} file={file} changed={changed} />;
  if (!file && !problem) return <Loading />;
  return (
    <Empty title={file ? "There is no such flow, or its file cannot be read" : "This flow could not be loaded"}>
      {!file && problem} <a href={HOME}>All flows</a>
    </Empty>
  );
}

function List(): VNode {
  const list: Flows = useResource(API, FEATURE);
  const drafts = keptDrafts();
  const row = ({ name, description, nodes, problems }: FlowSummary): VNode => (
    <li key={name} class="row flow-row">
      <div class="row-text">
        <a class="row-title" href={addressOf(name)}>
          <bdi>{name}</bdi>
        </a>
        <p class="detail">{description}</p>
      </div>
      <div class="row-end">
        {drafts.has(name) && <Badge tone="warn">unsaved</Badge>}
        {problems.length > 0 && <Badge tone="bad">{plural(problems.length, "fault")}</Badge>}
        {nodes > 0 && <span class="detail">{plural(nodes, "node")}</span>}
      </div>
    </li>
  );
  return (
    <Loaded resource={list}>
      {({ flows }) => {
        const names = flows.map(({ name }) => name);
        const fresh = [...drafts.keys()]
          .filter((name) => !names.includes(name))
          .map((name) => ({ name, description: "Only in this browser", example: false, nodes: 0, problems: [] }));
        const own = [...fresh, ...flows.filter(({ example }) => !example)];
        const examples = flows.filter(({ example }) => example);
        return (
          <>
            <Card title="Your flows">
              {own.length === 0 && (
                <Empty title="No flows yet">Name a new one, or open an example and change it.</Empty>
              )}
              <ul class="rows">{own.map(row)}</ul>
              <New taken={[...names, ...drafts.keys()]} />
            </Card>
            {examples.length > 0 && (
              <Card title="Examples">
                <ul class="rows">{examples.map(row)}</ul>
              </Card>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function New({ taken }: { taken: string[] }): VNode {
  const [name, setName] = useState("");
  const [problem, setProblem] = useState<string>();
  function create(event: Event): void {
    event.preventDefault();
    if (!NAME.test(name)) setProblem(NAME_RULE);
    else if (taken.includes(name)) setProblem("That name is taken.");
    else {
      keep(name, { toml: `name = "${name}"\n\n${FIRST_TEXT}`, base: NO_FILE });
      if (keptDrafts().has(name)) location.hash = addressOf(name);
      else setProblem("This browser's storage is full or blocked, so it cannot keep a new flow.");
    }
  }
  return (
    <form class="flow-new" onSubmit={create}>
      <input
        class="flow-input"
        aria-label="Name of a new flow"
        placeholder="Name of a new flow"
        autocapitalize="off"
        aria-invalid={problem !== undefined}
        onInput={({ currentTarget }) => setName(currentTarget.value.trim())}
      />
      <button type="submit" class="button primary">
        Create
      </button>
      {problem && <p role="alert">{problem}</p>}
    </form>
  );
}
