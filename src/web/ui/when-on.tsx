import type { VNode } from "preact";
import { Empty, Loaded } from "./components.tsx";
import { useResource } from "./daemon.ts";

/** For the page of a feature that has no routes until the config has a table of its name. */
export function WhenOn({ feature, about, children }: { feature: string; about: string; children: VNode }): VNode {
  const features = useResource<{ unused: string[] }>("/api/v1/features", "config");
  const off = (
    <Empty title="This is switched off">
      {about} To switch it on, add the line <code>[{feature}]</code> at the end of the config in{" "}
      <a href="#/settings">Settings</a>.
    </Empty>
  );
  return <Loaded resource={features}>{({ unused }) => (unused.includes(feature) ? off : children)}</Loaded>;
}
