import type { ComponentChildren, VNode } from "preact";
import { Copyable, Loaded } from "./components.tsx";
import { FEATURES_PATH, type Features, useResource } from "./daemon.ts";

interface Props {
  name: string;
  /** What it would do, in a sentence. */
  about: string;
  /** The least config that switches it on. */
  lines: string[];
  /** What else must be done first. */
  note?: ComponentChildren;
}

/** What the page of a feature shows until the config switches it on. */
export const Off = ({ name, about, lines, note }: Props): VNode => (
  <section class="card off" aria-label={`${name} is off`}>
    <div>
      <h2>{name} is off</h2>
      <p>{about}</p>
    </div>
    <p>To switch it on, add {lines.length > 1 ? "lines like these" : "this line"} at the end of the config:</p>
    <Copyable text={lines.join("\n")} />
    {note && <p>{note}</p>}
    <a class="button primary" href="#/settings">
      Open Settings
    </a>
  </section>
);

/** For the page of a feature that has no routes until the config has a table of its name. */
export function WhenOn({ name, about, children }: Pick<Props, "name" | "about"> & { children: VNode }): VNode {
  const feature = name.toLowerCase();
  const features = useResource<Features>(FEATURES_PATH, "config");
  const off = <Off name={name} about={about} lines={[`[${feature}]`]} />;
  return <Loaded resource={features}>{({ unused }) => (unused.includes(feature) ? off : children)}</Loaded>;
}
