import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { plural } from "../../kit/text.ts";
import { Card, Loaded, Notice } from "../../web/ui/components.tsx";
import { useResource } from "../../web/ui/daemon.ts";
import { SaveBar, useDraft } from "../../web/ui/draft.tsx";
import { Form } from "../../web/ui/form.tsx";
import { ThisNodeOnly } from "./nodes.tsx";
import { CONFIG_PATH, type ConfigText, FEATURE } from "./types.ts";

export function Page(): VNode {
  const config = useResource<ConfigText>(CONFIG_PATH, FEATURE);
  return (
    <>
      <ThisNodeOnly />
      <Loaded resource={config}>{(latest) => <Editor latest={latest} refresh={config.refetch} />}</Loaded>
    </>
  );
}

function Editor({ latest, refresh }: { latest: ConfigText; refresh(): Promise<void> }): VNode {
  const draft = useDraft(CONFIG_PATH, latest, refresh);
  const { file, text, version, hidden } = draft.value;
  const lines = text.split("\n");
  const faulty = [...(draft.problem ?? "").matchAll(/^Line (\d+):/gm)].map(([, line]) => Number(line));

  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const [first] = faulty;
    if (!first) return;
    const start = lines.slice(0, first - 1).reduce((sum, line) => sum + line.length + 1, 0);
    area.current?.setSelectionRange(start, start);
    area.current?.focus({ preventScroll: true });
    area.current?.parentElement?.querySelector(".faulty")?.scrollIntoView({ block: "center" });
  }, [draft.problem]);

  return (
    <Card title="Config file" action={<bdi class="detail path">{file}</bdi>}>
      {version !== latest.version && draft.state !== "saving" && (
        <Notice tone="warn" title="The file was changed elsewhere.">
          Copy what you want to keep, then choose Discard to see it as it is now.
        </Notice>
      )}
      {hidden > 0 && (
        <p class="hint lead">
          It holds {plural(hidden, "secret")}, each shown like <code class="stand-in">"&lt;hidden 1&gt;"</code> and kept
          when you save. A safer place for one is <a href="#/secrets">Secrets</a>.
        </p>
      )}
      <Form plain onSubmit={() => draft.save(CONFIG_PATH, { text, version })}>
        {/* The copy behind the text gives it its height, and numbers that stay with their lines when those wrap. */}
        <div class="code-editor">
          <ol aria-hidden="true">
            {lines.map((line, at) => (
              <li key={at} class={faulty.includes(at + 1) ? "faulty" : undefined}>
                <span>{line}</span>
              </li>
            ))}
          </ol>
          <textarea
            ref={area}
            aria-label="Text of the config file"
            spellcheck={false}
            autocapitalize="off"
            autocorrect="off"
            readOnly={draft.state === "saving"}
            value={text}
            onInput={(event) => draft.set({ ...draft.value, text: event.currentTarget.value })}
          />
        </div>
        <SaveBar draft={draft} note="paw checks it before saving, and then applies it." />
      </Form>
    </Card>
  );
}
