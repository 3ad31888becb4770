import { createParser } from "eventsource-parser";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  type Choice,
  describeProgress,
  type Form,
  offers,
  type Progress,
  suggestedModel,
} from "../../contracts/setup/forms.ts";
import { sentence } from "../../kit/text.ts";
import { type Client, Refusal } from "../../web/client/request.ts";
import { Notice } from "../../web/ui/components.tsx";
import { useDaemon } from "../../web/ui/daemon.ts";
import { Field } from "../../web/ui/form.tsx";
import { KindForm, post, type StepProps, tryOut } from "./kind-form.tsx";
import { type PullEvent, SETUP_PATH } from "./types.ts";

/** First the provider is tried, which lists its models. Then one is chosen, downloaded if need be, and saved. */
export function ModelForm({ forms, onSaved }: StepProps): VNode {
  const { client } = useDaemon();
  const [tried, setTried] = useState<{ kind: Form; models?: string[]; warnings?: string[] }>();
  const [typed, setTyped] = useState("");
  const [progress, setProgress] = useState<Progress>();
  const model = typed.trim();
  const lacks = model !== "" && tried?.models !== undefined && !offers(tried.models, model);
  const mustPull = lacks && tried.kind.local;

  async function next(kind: Form, choice: Choice): Promise<void> {
    if (!tried) {
      const result = await tryOut(client, kind, choice);
      setTyped(suggestedModel(kind, result.models) ?? "");
      return setTried({ kind, ...result });
    }
    if (mustPull) await download(client, { ...choice, model }, setProgress).finally(() => setProgress(undefined));
    await post(client, "", { provider: { ...choice, model } });
    onSaved();
  }

  const action = !tried ? "Check" : mustPull ? "Download and use it" : "Use this model";
  return (
    <KindForm label="Provider" forms={forms} action={action} onEdit={() => setTried(undefined)} onSubmit={next}>
      {tried && (
        <>
          <div class="wide">
            <Notice tone={tried.warnings?.length ? "warn" : "good"}>
              {tried.kind.title} answers. {tried.warnings?.map(sentence).join(" ")}
            </Notice>
          </div>
          <Field label="Model" wide>
            <input
              required
              list="setup-models"
              autocomplete="off"
              autocapitalize="off"
              value={typed}
              onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            />
          </Field>
          <datalist id="setup-models">
            {tried.models?.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          {lacks && !progress && (
            <p class="wide detail">
              {mustPull ? "It is not downloaded yet, and may be several gigabytes." : "The provider does not list it."}
            </p>
          )}
          {progress && (
            <Field label={`Downloading: ${describeProgress(progress)}`} wide>
              <progress max={progress.total || 1} value={progress.completed} />
            </Field>
          )}
        </>
      )}
    </KindForm>
  );
}

async function download(client: Client, body: object, onProgress: (progress: Progress) => void): Promise<void> {
  const events: PullEvent[] = [];
  const parser = createParser({ onEvent: ({ data }) => void events.push(JSON.parse(data)) });
  const reader = (await client(`${SETUP_PATH}/pull`, { body })).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    parser.feed(chunk.value);
    const event = events.splice(0).at(-1);
    if (!event) continue;
    if ("done" in event) return;
    if ("error" in event) throw new Refusal(502, `Could not download it: ${sentence(event.error)}`);
    onProgress(event);
  }
  throw new Refusal(502, "The download was cut short. Try again, and it goes on from there.");
}
