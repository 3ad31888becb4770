import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Badge, Card, Empty, Loaded, Notice, Row } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { useChange } from "../../web/ui/form.tsx";
import { Pager } from "../../web/ui/pager.tsx";
import { day } from "../../web/ui/time.ts";
import { Editor } from "./editor.tsx";
import type { HolderList, Memory, MemoryPage, Scope } from "./types.ts";

const API = "/api/v1/memory";

const keyOf = ({ kind, holder, agent }: Scope): string => `${new URLSearchParams({ kind, holder, agent })}`;
const nameOf = ({ kind, holder, agent }: Scope): string =>
  `${kind === "group" ? "group " : ""}${holder}${agent === "default" ? "" : ` with ${agent}`}`;

export function Page(): VNode {
  const [{ whose, query, trail }, setView] = useState({ whose: "", query: "", trail: [] as number[] });
  const [editing, setEditing] = useState<number | "new">();
  const list = useResource<HolderList>(`${API}/holders`, "memory");
  const { holders = [], agents = [] } = list.data ?? {};
  const chosen = holders.find((holder) => keyOf(holder) === whose);
  const filter = new URLSearchParams(chosen && whose);
  if (query) filter.set("search", query);
  if (trail.length > 0) filter.set("before", `${trail.at(-1)}`);
  const page = useResource<MemoryPage>(`${API}?${filter}`, "memory");

  const { problem, send } = useChange(() => {
    page.refresh();
    list.refresh();
  });
  async function post(path: string, body: object): Promise<void> {
    if (await send(API + path, { body })) setEditing(undefined);
  }

  function erase({ holder, linked }: HolderList["holders"][number]): void {
    const question = `Erase the memories, conversations, files and access of ${[holder, ...linked].join(", ")} for good?`;
    if (confirm(question)) void post("/erase", { user: holder });
  }

  const button = (label: string, onClick: () => void): VNode => (
    <button type="button" class="button" onClick={onClick}>
      {label}
    </button>
  );
  const cancel = (): void => setEditing(undefined);
  const turnTo = (to: number[]): void => setView({ whose, query, trail: to });
  const line = (memory: Memory): VNode =>
    editing === memory.id ? (
      <li key={memory.id}>
        <Editor memory={memory} onSave={(fields) => post(`/${memory.id}`, fields)} onCancel={cancel} />
      </li>
    ) : (
      <Line
        key={memory.id}
        memory={memory}
        onEdit={() => setEditing(memory.id)}
        onForget={() => confirm(`Forget #${memory.id} for good?`) && send(`${API}/${memory.id}`, { method: "DELETE" })}
      />
    );

  return (
    <Card title="Memories" action={button("Add a memory", () => setEditing("new"))}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {editing === "new" && (
        <Editor agents={agents} scope={chosen} onSave={(fields) => post("", fields)} onCancel={cancel} />
      )}
      <div class="memory-form">
        <label class="memory-wide">
          Search
          <input
            type="search"
            value={query}
            onInput={(event) => setView({ whose, query: event.currentTarget.value, trail: [] })}
          />
        </label>
        <label>
          Whose
          <select
            value={chosen ? whose : ""}
            onChange={(event) => setView({ whose: event.currentTarget.value, query, trail: [] })}
          >
            <option value="">Everyone's</option>
            {holders.map((holder) => (
              <option key={keyOf(holder)} value={keyOf(holder)}>
                {nameOf(holder)} ({holder.memories.toLocaleString()})
              </option>
            ))}
          </select>
        </label>
        {chosen?.kind === "person" && (
          <div class="memory-buttons">
            <p class="detail">{chosen.linked.length > 0 && `Linked with ${chosen.linked.join(", ")}`}</p>
            {button("Erase this person", () => erase(chosen))}
          </div>
        )}
      </div>
      <Loaded resource={page}>
        {({ memories, next }) => (
          <>
            {memories.length > 0 ? (
              <ul class="rows memory-list">{memories.map(line)}</ul>
            ) : query ? (
              <Empty title="Nothing matches">This search goes by whole words. Try another.</Empty>
            ) : (
              <Empty title="No memories yet">Send /remember in a chat, or ask your agent to remember something.</Empty>
            )}
            <Pager trail={trail} next={next ?? undefined} onTurn={turnTo} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Line({ memory, onEdit, onForget }: { memory: Memory; onEdit(): void; onForget(): void }): VNode {
  const { id, content, category, importance, source, untrusted, updated_at } = memory;
  const facts = [`#${id}`, nameOf(memory), category, `importance ${importance}`, `by ${source}`, day(updated_at)];
  return (
    <Row title={content} detail={facts.join(" · ")}>
      {untrusted && <Badge tone="warn">untrusted</Badge>}
      <button type="button" class="button" aria-label={`Edit #${id}`} onClick={onEdit}>
        Edit
      </button>
      <button type="button" class="button" aria-label={`Forget #${id}`} onClick={onForget}>
        Forget
      </button>
    </Row>
  );
}
