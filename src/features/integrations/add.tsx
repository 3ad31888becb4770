// Search, review, install.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../kit/text.ts";
import { Card, Empty, Notice, Row } from "../../web/ui/components.tsx";
import type { Found, Review } from "../skills/api.ts";
import { SKILLS_PATH, useAction } from "./action.tsx";

type Wanted = { source: string; as?: string };

/** Words to search for hold none of these. */
const isSource = (text: string): boolean => /[/:]/.test(text);

export function Add({ onChange, onInstalled }: { onChange(): void; onInstalled(id: string): void }): VNode {
  const { call, notice } = useAction(onChange);
  const [text, setText] = useState("");
  const [otherId, setOtherId] = useState("");
  const [found, setFound] = useState<Found>();
  const [pending, setPending] = useState<{ wanted: Wanted; review: Review }>();

  async function review(source: string): Promise<void> {
    const wanted = { source, as: otherId.trim() || undefined };
    const review = await call<Review>(`${SKILLS_PATH}/review`, { body: wanted });
    setPending(review && { wanted, review });
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (isSource(text)) return review(text);
    setPending(undefined);
    setFound(await call<Found>(`${SKILLS_PATH}/search?search=${encodeURIComponent(text)}`));
  }

  async function install(wanted: Wanted, { hash, skill }: Review): Promise<void> {
    if (!(await call(`${SKILLS_PATH}/install`, { body: { ...wanted, hash } }))) return;
    setPending(undefined);
    setFound(undefined);
    setOtherId("");
    onInstalled(skill.id);
  }

  return (
    <Card title="Add a skill">
      <form class="skill-form skill-search" onSubmit={submit}>
        <label>
          Words to search for, OWNER/REPO, a git URL or a folder
          <input
            required
            autocapitalize="off"
            spellcheck={false}
            value={text}
            onInput={({ currentTarget }) => setText(currentTarget.value)}
          />
        </label>
        <label>
          Another id (optional)
          <input
            autocapitalize="off"
            spellcheck={false}
            value={otherId}
            onInput={({ currentTarget }) => setOtherId(currentTarget.value)}
          />
        </label>
        <button type="submit" class="button primary">
          {isSource(text) ? "Review" : "Search"}
        </button>
      </form>
      {notice}
      {pending && (
        <Reviewed
          review={pending.review}
          onInstall={() => install(pending.wanted, pending.review)}
          onCancel={() => setPending(undefined)}
        />
      )}
      {!pending && found && <Results found={found} onReview={review} />}
    </Card>
  );
}

const Results = ({
  found: { results, failures },
  onReview,
}: {
  found: Found;
  onReview(source: string): void;
}): VNode => (
  <>
    {failures.length > 0 && <Notice tone="warn">{failures.join(" ")}</Notice>}
    {results.length === 0 && <Empty title="Nothing was found">Try other words.</Empty>}
    <ul class="rows">
      {results.map(({ source, name, description, from, installs }) => (
        <Row key={source} title={source} detail={description || name}>
          <span class="detail">{installs === undefined ? from : `${plural(installs, "install")} on ${from}`}</span>
          <button type="button" class="button" aria-label={`Review ${source}`} onClick={() => onReview(source)}>
            Review
          </button>
        </Row>
      ))}
    </ul>
  </>
);

function Reviewed({ review, onInstall, onCancel }: { review: Review; onInstall(): void; onCancel(): void }): VNode {
  const { skill, source, hash, files, hosts, warnings, replaces } = review;
  const top = useRef<HTMLElement>(null);
  useEffect(() => top.current?.focus(), [review]);
  const facts = {
    Skill: `${skill.id} (${skill.tier})${replaces ? ", replacing the installed copy" : ""}`,
    Source: source,
    Hash: hash,
    "It says of itself": skill.description,
    "Asks for credentials": [...skill.credentials.map(({ key }) => key), ...skill.required_env_vars].join(", "),
    Programs: skill.required_binaries.join(", "),
    "MCP server": skill.mcp && JSON.stringify(skill.mcp),
    Hosts: hosts.join(", ") || "none",
    Files: files
      .map(({ path, bytes, executable }) => `${path} (${plural(bytes, "byte")}${executable ? ", executable" : ""})`)
      .join("\n"),
    Instructions: skill.instructions.replace(/[^\P{C}\n\t]/gu, "\uFFFD"),
  };
  return (
    <section class="skill-review" aria-label={`Review of ${skill.id}`} ref={top} tabIndex={-1}>
      {warnings.length > 0 && <Notice tone="warn">{warnings.join("\n")}</Notice>}
      <dl class="fields">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      <div class="row">
        <p class="detail row-text">Installing runs nothing, enables nothing and grants nothing.</p>
        <button type="button" class="button" onClick={onCancel}>
          Cancel
        </button>
        <button type="button" class="button primary" onClick={onInstall}>
          Install
        </button>
      </div>
    </section>
  );
}
