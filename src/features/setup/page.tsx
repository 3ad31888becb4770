import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Status } from "../../contracts/events.ts";
import { Badge, Card, Copyable, Loaded, Row } from "../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../web/ui/daemon.ts";
import type { AccessList } from "../access/api.ts";
import { ChannelForm } from "./channel-form.tsx";
import { ModelForm } from "./model-form.tsx";
import { SETUP_PATH, type SetupForms } from "./types.ts";

const modelIn = ({ agents }: Status): string | undefined => {
  const agent = Object.values({ default: agents.default, ...agents }).find((each) => each && each.backend !== "echo");
  return agent?.model ?? agent?.backend;
};

export function Page(): VNode {
  const { status } = useDaemon();
  const forms = useResource<SetupForms>(SETUP_PATH, "setup");
  const access = useResource<AccessList>("/api/v1/access", "access");
  const [reopened, reopen] = useState<"model" | "channel">();
  const model = status.data && modelIn(status.data);
  const connected = Object.entries(status.data?.channels ?? {}).filter(([name]) => name !== "api");
  const hasOwner = access.data?.people.some((person) => person.status === "owner");
  function saved(): void {
    reopen(undefined);
    for (const resource of [status, forms, access]) resource.refresh();
  }
  const again = (step: "model" | "channel", label: string): VNode => (
    <button type="button" class="button" onClick={() => reopen(reopened === step ? undefined : step)}>
      {reopened === step ? "Cancel" : label}
    </button>
  );

  return (
    <Loaded resource={{ ...forms, data: status.data && forms.data }}>
      {({ providers, channels }) => (
        <div class="stack setup">
          <Card title="1. Connect a model" action={model && again("model", "Change")}>
            {!model || reopened === "model" ? (
              <ModelForm forms={providers} onSaved={saved} />
            ) : (
              <ul class="rows">
                <Row title={model} detail="It answers from now on.">
                  <a class="button primary" href="#/chat">
                    Say hello
                  </a>
                </Row>
              </ul>
            )}
          </Card>
          <Card title="2. Add a channel, if you like" action={connected.length > 0 && again("channel", "Add another")}>
            <ul class="rows">
              {connected.map(([name, { state, detail }]) => (
                <Row key={name} title={name} detail={detail}>
                  <Badge tone={state === "connected" ? "good" : state === "failed" ? "bad" : "warn"}>{state}</Badge>
                </Row>
              ))}
            </ul>
            {(connected.length === 0 || reopened === "channel") && <ChannelForm forms={channels} onSaved={saved} />}
          </Card>
          <Card title="3. Become the owner" action={hasOwner && <Badge tone="good">done</Badge>}>
            <div class="setup-text">
              <p class="detail">
                {hasOwner
                  ? "paw has an owner. Strangers get no answers until you let them in."
                  : access.data?.owner_code
                    ? "Send this to your bot in a private chat. It works once, and whoever sends it owns this paw."
                    : "Once there is a channel, a code shows here for you to send to your bot."}
              </p>
              {access.data?.owner_code && <Copyable text={`/pair ${access.data.owner_code}`} />}
            </div>
          </Card>
        </div>
      )}
    </Loaded>
  );
}

export function Summary(): VNode | null {
  const { data } = useDaemon().status;
  if (!data || modelIn(data)) return null;
  return (
    <section class="card callout" aria-label="Set up paw">
      <div>
        <h2>Set up paw</h2>
        <p class="detail">No model is connected, so paw only echoes. Connecting one needs no restart.</p>
      </div>
      <a class="button primary" href="#/setup">
        Connect a model
      </a>
    </section>
  );
}
