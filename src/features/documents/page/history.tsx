import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Badge, Loaded, Notice, Row } from "../../../web/ui/components.tsx";
import { useResource } from "../../../web/ui/daemon.ts";
import { Dialog, useChange } from "../../../web/ui/form.tsx";
import { Article } from "../article.tsx";
import { type Detail, FEATURE } from "../types.ts";
import { Byline, pathOf } from "./shared.tsx";

export function History({ latest, refresh, onClose }: { latest: Detail; refresh(): void; onClose(): void }): VNode {
  const { id, history } = latest;
  const { problem, send } = useChange(refresh);
  const [shown, setShown] = useState<number>();
  async function restore(version: number): Promise<void> {
    if (await send(`${pathOf(id)}/restore`, { body: { version } })) onClose();
  }
  return (
    <Dialog title="History" onClose={onClose}>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <p class="hint lead">Restoring adds a version, so it can be taken back too.</p>
      <ul class="rows">
        {history.map(({ version, ...rest }) => [
          <Row key={version} title={`Version ${version}`} detail={<Byline of={{ version, ...rest }} />}>
            {version === latest.version ? (
              <Badge tone="info">Current</Badge>
            ) : (
              <>
                <button
                  type="button"
                  class="button"
                  aria-label={`View version ${version}`}
                  aria-expanded={shown === version}
                  onClick={() => setShown(shown === version ? undefined : version)}
                >
                  View
                </button>
                <button
                  type="button"
                  class="button"
                  aria-label={`Restore version ${version}`}
                  onClick={() => restore(version)}
                >
                  Restore
                </button>
              </>
            )}
          </Row>,
          shown === version && <Earlier key="shown" path={`${pathOf(id)}?version=${version}`} />,
        ])}
      </ul>
    </Dialog>
  );
}

const Earlier = ({ path }: { path: string }): VNode => (
  <li class="document-earlier">
    <Loaded resource={useResource<Detail>(path, FEATURE)}>{(found) => <Article {...found} />}</Loaded>
  </li>
);
