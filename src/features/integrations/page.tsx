import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Badge, Card, Loaded, Row } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import type { SkillList } from "../skills/api.ts";
import { type Action, SKILLS_PATH, useAction } from "./action.tsx";
import { Add } from "./add.tsx";
import { SkillWidget } from "./extension-page.tsx";
import { Panel } from "./panel.tsx";
import { FEATURE, INTEGRATIONS_PATH, type Lack, type Listed, type Overview } from "./types.ts";

export function Page(): VNode {
  const list = useResource<SkillList>(SKILLS_PATH, "skills");
  const overview = useResource<Overview>(INTEGRATIONS_PATH, FEATURE);
  const [open, setOpen] = useState<string>();
  function refresh(): void {
    list.refresh();
    overview.refresh();
  }
  const action = useAction(refresh);
  const remove = (id: string): void => {
    if (!confirm(`Remove ${id}? Its credentials and its stored data go with it.`)) return;
    void action.call(`${SKILLS_PATH}/${encodeURIComponent(id)}`, { method: "DELETE" });
  };
  const data = list.data &&
    overview.data && { ...list.data, states: overview.data.skills, agents: overview.data.agents };

  return (
    <Loaded resource={{ data, problem: list.problem ?? overview.problem, refresh }}>
      {({ skills, problems, states, agents }) => {
        const groups = [
          ["Yours", skills.filter(({ origin }) => origin !== "built-in")],
          ["Built in", skills.filter(({ origin }) => origin === "built-in")],
        ] as const;
        return (
          <>
            {action.notice}
            {problems.length > 0 && <Broken problems={problems} action={action} onRemove={remove} />}
            <Filled skills={skills} states={states} />
            <Add onChange={refresh} onInstalled={setOpen} />
            {groups.map(
              ([title, group]) =>
                group.length > 0 && (
                  <Card key={title} title={title}>
                    {group.map((skill) => {
                      const missing = states.find(({ id }) => id === skill.id)?.missing;
                      const shown = open === skill.id;
                      return (
                        <div key={skill.id} class="skill">
                          <Line
                            skill={skill}
                            missing={missing}
                            shown={shown}
                            onToggle={() => setOpen(shown ? undefined : skill.id)}
                          />
                          {shown && (
                            <Panel
                              skill={skill}
                              missing={missing ?? []}
                              agents={agents}
                              onChange={refresh}
                              onRemove={remove}
                            />
                          )}
                        </div>
                      );
                    })}
                  </Card>
                ),
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export function Widgets(): VNode | null {
  const list = useResource<SkillList>(SKILLS_PATH, "skills").data;
  const overview = useResource<Overview>(INTEGRATIONS_PATH, FEATURE).data;
  return list && overview ? <Filled skills={list.skills} states={overview.skills} /> : null;
}

/** The widgets of the skills that some agent has. */
function Filled({ skills, states }: { skills: Listed[]; states: Overview["skills"] }): VNode | null {
  const filled = states.filter(
    ({ id, widget }) => widget && skills.some((each) => each.id === id && each.agents.length > 0),
  );
  if (filled.length === 0) return null;
  return (
    <div class="widgets">
      {filled.map(({ id, widget }) => widget && <SkillWidget key={id} id={id} widget={widget} />)}
    </div>
  );
}

function Line({
  skill,
  missing,
  shown,
  onToggle,
}: {
  skill: Listed;
  missing?: Lack[];
  shown: boolean;
  onToggle(): void;
}): VNode {
  const enabled = skill.agents.length > 0;
  const lacking = enabled && missing?.map(({ name }) => name).join(", ");
  return (
    <button type="button" class="row" aria-expanded={shown} onClick={onToggle}>
      <span class="row-text">
        <bdi class="row-title">{skill.id}</bdi> <span class="detail">{skill.tier}</span>
        <span class="detail about">{skill.description}</span>
      </span>
      {!enabled && <Badge tone="quiet">Off</Badge>}
      {enabled && missing && <Badge tone={lacking ? "warn" : "good"}>{lacking ? `Needs ${lacking}` : "Ready"}</Badge>}
    </button>
  );
}

const Broken = ({
  problems,
  action,
  onRemove,
}: Pick<SkillList, "problems"> & { action: Action; onRemove(id: string): void }): VNode => (
  <Card title="Not loaded">
    <ul class="rows skill-problems">
      {problems.map(({ id, message }) => (
        <Row key={id} title={id} detail={message}>
          <Badge tone="bad">Broken</Badge>
          <button
            type="button"
            class="button"
            aria-label={`Revoke the credentials of ${id}`}
            onClick={() =>
              confirm(`Revoke all credentials of ${id}?`) &&
              action.call(`${INTEGRATIONS_PATH}/${encodeURIComponent(id)}/credentials`, { method: "DELETE" })
            }
          >
            Revoke
          </button>
          <button type="button" class="button" aria-label={`Remove ${id}`} onClick={() => onRemove(id)}>
            Remove
          </button>
        </Row>
      ))}
    </ul>
  </Card>
);
