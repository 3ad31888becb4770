import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ago } from "../../kit/time.ts";
import { explain, json } from "../../web/client/request.ts";
import { Badge, Card, Copyable, Empty, Loaded, Notice, Row, type Tone } from "../../web/ui/components.tsx";
import { type Resource, useDaemon, useResource } from "../../web/ui/daemon.ts";
import type { AccessList, Person } from "./api.ts";

type Action = keyof typeof LABELS;

const LABELS = { approve: "Approve", deny: "Deny", remove: "Remove" };

const STATUSES: Record<Person["status"], { tone: Tone; actions: Action[]; note?: string }> = {
  pending: { tone: "warn", actions: ["deny", "approve"] },
  owner: { tone: "info", actions: ["remove"] },
  member: { tone: "info", actions: ["remove"] },
  denied: { tone: "quiet", actions: ["approve", "remove"] },
  inactive: { tone: "quiet", actions: ["remove"], note: "approved, but the channel now admits only its allow list" },
};

const useAccess = (): Resource<AccessList> => useResource("/api/v1/access", "access");
const isPending = ({ status }: Person): boolean => status === "pending";

/** Oldest first, so that a new request never slides under a pointer that is about to approve another. */
const requests = (people: Person[]): Person[] => people.filter(isPending).sort((a, b) => (a.at ?? 0) - (b.at ?? 0));

export function Page(): VNode {
  const access = useAccess();
  return (
    <Loaded resource={access}>
      {({ owner_code, people }) => (
        <>
          {owner_code && <OwnerCode code={owner_code} />}
          <People title="Pairing requests" people={requests(people)} onChange={access.refresh}>
            <Empty title="Nobody is waiting">When a stranger writes to your bot, their request shows here.</Empty>
          </People>
          <People title="People" people={people.filter((person) => !isPending(person))} onChange={access.refresh}>
            <Empty title="Nobody yet">Owners, and the people you approve or deny, are listed here.</Empty>
          </People>
        </>
      )}
    </Loaded>
  );
}

export function Summary(): VNode {
  const { data, refresh } = useAccess();
  const pending = requests(data?.people ?? []);
  const title = pending.length > 3 ? `Pairing requests: 3 of ${pending.length}` : "Pairing requests";
  return (
    <>
      {data?.owner_code && <OwnerCode code={data.owner_code} />}
      {pending.length > 0 && <People title={title} people={pending.slice(0, 3)} onChange={refresh} />}
    </>
  );
}

const OwnerCode = ({ code }: { code: string }): VNode => (
  <section class="card callout" aria-label="Become the owner">
    <div>
      <h2>Become the owner</h2>
      <p class="detail">Send this to your bot in a private chat. It works once, and whoever sends it owns this paw.</p>
    </div>
    <Copyable text={`/pair ${code}`} />
  </section>
);

interface PeopleProps {
  title: string;
  people: Person[];
  onChange(): void;
  /** Shown when there is nobody. */
  children?: VNode;
}

function People({ title, people, onChange, children }: PeopleProps): VNode {
  const { client } = useDaemon();
  const [problem, setProblem] = useState<string>();

  async function act({ user, status }: Person, action: Action): Promise<void> {
    if (status === "owner" && !confirm(`Remove ${user} as an owner?`)) return;
    setProblem(undefined);
    await json(client, "/api/v1/access", { body: { user, action } }).catch((error: unknown) =>
      setProblem(`Could not ${action} ${user}. ${explain(error)}`),
    );
    onChange();
  }

  return (
    <Card title={title}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      {people.length === 0 ? (
        children
      ) : (
        <ul class="rows">
          {people.map((person) => (
            <PersonRow key={person.user} person={person} onAction={(action) => act(person, action)} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function PersonRow({ person, onAction }: { person: Person; onAction(action: Action): void }): VNode {
  const { user, name, status, source, at } = person;
  const { tone, actions, note } = STATUSES[status];
  const title = name || user;
  // Anyone can take any name, so the id is always in view.
  const facts = [title !== user && user, source === "config" ? "set in the config file" : at && ago(at), note];
  return (
    <Row title={title} detail={facts.filter(Boolean).join(" · ")}>
      {status !== "pending" && <Badge tone={tone}>{status}</Badge>}
      {source !== "config" &&
        actions.map((action) => (
          <button
            key={action}
            type="button"
            class={status === "pending" && action === "approve" ? "button primary" : "button"}
            aria-label={`${LABELS[action]} ${user}`}
            onClick={() => onAction(action)}
          >
            {LABELS[action]}
          </button>
        ))}
    </Row>
  );
}
