import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ConversationPage, ConversationSummary } from "../../../contracts/history.ts";
import { parseAddress } from "../../../contracts/message.ts";
import { withQuery } from "../../../web/client/request.ts";
import { Badge, Empty, Loaded } from "../../../web/ui/components.tsx";
import { useResource } from "../../../web/ui/daemon.ts";
import { Pager } from "../../../web/ui/pager.tsx";
import { when } from "../../../web/ui/time.ts";
import { FEATURE, PATHS } from "../types.ts";
import { linkTo } from "./address.ts";
import { useRefresh } from "./live.ts";

const TYPING_PAUSE_MS = 250;

export function List({ opened }: { opened: string }): VNode {
  const [typed, setTyped] = useState("");
  const [{ search, errands, trail }, setView] = useState({ search: "", errands: "", trail: [] as string[] });
  useEffect(() => {
    if (typed.trim() === search) return undefined;
    const timer = setTimeout(() => setView((view) => ({ ...view, search: typed.trim(), trail: [] })), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const page = useResource<ConversationPage>(withQuery(PATHS.list, { search, errands, before: trail.at(-1) }), FEATURE);
  // A search reads every transcript, which is too much for each event.
  useRefresh(page, search ? undefined : "");
  return (
    <section class="card talk-list" aria-label="All conversations">
      <div class="talk-filters">
        <input
          class="control"
          type="search"
          aria-label="Search"
          placeholder="Search"
          maxLength={200}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <select
          class="control"
          aria-label="Kind"
          value={errands}
          onChange={({ currentTarget }) => setView({ search, errands: currentTarget.value, trail: [] })}
        >
          <option value="">Chats</option>
          <option value="true">Errands</option>
        </select>
      </div>
      <Loaded resource={page}>
        {({ conversations, next }) => (
          <>
            {conversations.length === 0 && <Nothing search={search} errands={errands !== ""} />}
            <ul class="rows">
              {conversations.map((each) => (
                <Entry key={each.id} summary={each} current={each.id === opened} />
              ))}
            </ul>
            <Pager trail={trail} next={next} onTurn={(to) => setView({ search, errands, trail: to })} />
          </>
        )}
      </Loaded>
    </section>
  );
}

function Nothing({ search, errands }: { search: string; errands: boolean }): VNode {
  if (!search) {
    const what = errands ? "The work of schedules, tasks and sub-agents" : "Every chat that writes to paw";
    return <Empty title="Nothing yet">{what} shows here.</Empty>;
  }
  return (
    <Empty title="Nothing matches">
      {parseAddress(search) ? <a href={linkTo(search)}>Open {search} all the same</a> : "Try fewer words."}
    </Empty>
  );
}

function Entry({ summary, current }: { summary: ConversationSummary; current: boolean }): VNode {
  const { id, title, sender, preview, active_at, unfinished } = summary;
  return (
    <li>
      <a href={linkTo(id)} aria-current={current}>
        <bdi class="row-title">{title ?? id}</bdi>
        {unfinished > 0 ? <Badge tone="info">working</Badge> : <span class="detail">{when(active_at)}</span>}
        <span class="detail talk-preview">
          <bdi>{sender}</bdi>
          {sender && preview && ": "}
          <bdi>{preview}</bdi>
        </span>
      </a>
    </li>
  );
}
