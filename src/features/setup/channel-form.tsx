import type { VNode } from "preact";
import type { Choice, Form } from "../../contracts/setup/forms.ts";
import { useDaemon } from "../../web/ui/daemon.ts";
import { KindForm, post, type StepProps, tryOut } from "./kind-form.tsx";

export function ChannelForm({ forms, onSaved }: StepProps): VNode {
  const { client } = useDaemon();
  async function connect(kind: Form, channel: Choice): Promise<void> {
    await tryOut(client, kind, channel);
    await post(client, "", { channel });
    onSaved();
  }
  return <KindForm label="Channel" forms={forms} action="Check and connect" onSubmit={connect} />;
}
