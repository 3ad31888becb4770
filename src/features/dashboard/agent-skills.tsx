import type { VNode } from "preact";
import { Card, Loaded, Notice } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { useChange } from "../../web/ui/form.tsx";
import type { SkillList } from "../skills/api.ts";

const PATH = "/api/v1/skills";

export function Skills({ agent }: { agent: string }): VNode {
  const list = useResource<SkillList>(PATH, "skills");
  const { problem, send } = useChange(list.refresh);
  const set = (id: string, enabled: boolean): Promise<boolean> =>
    send(`${PATH}/${encodeURIComponent(id)}/enable`, { body: { agent, enabled } });
  return (
    <Card title="Skills" action={<a href="#/skills">Add or set up</a>}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Loaded resource={list}>
        {({ skills }) => (
          <div class="chips">
            {skills.map(({ id, description, agents }) => {
              const enabled = agents.includes(agent);
              return (
                <button
                  key={id}
                  type="button"
                  title={description}
                  aria-pressed={enabled}
                  onClick={() => set(id, !enabled)}
                >
                  <bdi>{id}</bdi>
                </button>
              );
            })}
          </div>
        )}
      </Loaded>
    </Card>
  );
}
