import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ago, duration, SECOND } from "../../kit/time.ts";
import { explain, json } from "../../web/client/request.ts";
import { Badge, Card, Copyable, Loaded, Notice, Row } from "../../web/ui/components.tsx";
import { useDaemon, useResource } from "../../web/ui/daemon.ts";
import { Dialog, Field, Form, useChange, useFields } from "../../web/ui/form.tsx";
import { day } from "../../web/ui/time.ts";
import { QrCode } from "./qr-code.tsx";
import {
  DEVICES_PATH,
  type Device,
  type DeviceList,
  type Invitation,
  isLoopbackUrl,
  MAX_NAME_LENGTH,
} from "./types.ts";

export function Page(): VNode {
  const { client } = useDaemon();
  const list = useResource<DeviceList>(DEVICES_PATH, "devices");
  const change = useChange(list.refresh);
  const { values, bind, reset } = useFields({ name: "" });
  const [invitation, setInvitation] = useState<Invitation>();
  const [problem, setProblem] = useState<string>();
  const [joinedId, setJoinedId] = useState<string>();
  const withId = (wanted?: string): Device | undefined => list.data?.devices.find(({ id }) => id === wanted);
  const joined = withId(joinedId);

  useEffect(() => {
    if (!withId(invitation?.id)) return;
    setJoinedId(invitation?.id);
    setInvitation(undefined);
  }, [list.data]);

  async function pair(): Promise<void> {
    try {
      setInvitation(await json<Invitation>(client, DEVICES_PATH, { body: values }));
      setProblem(undefined);
      reset();
    } catch (error) {
      setProblem(explain(error));
    }
  }

  function revoke({ id, name }: Device): void {
    if (!confirm(`Sign out ${name}? It will need a new code.`)) return;
    void change.send(`${DEVICES_PATH}/${id}`, { method: "DELETE" });
  }

  const failure = problem ?? change.problem;
  return (
    <Loaded resource={list}>
      {({ devices, current }) => (
        <>
          {failure && <Notice tone="bad">{failure}</Notice>}
          {joined && <Notice tone="good">{joined.name} is paired.</Notice>}
          <Card title="Pair a device">
            <Form onSubmit={pair}>
              <Field label="Name (optional)">
                <input placeholder="My phone" maxLength={MAX_NAME_LENGTH} autocomplete="off" {...bind("name")} />
              </Field>
              <button type="submit" class="button primary pair">
                Show a code
              </button>
            </Form>
            <p class="hint">A paired device can do all that you can, until you revoke it.</p>
          </Card>
          <Card title="Signed in">
            <ul class="rows">
              {devices.map((device) => (
                <Row key={device.id} title={device.name} detail={historyOf(device)}>
                  {device.id === current && <Badge tone="info">this device</Badge>}
                  <button
                    type="button"
                    class="button"
                    aria-label={`Revoke ${device.name}`}
                    onClick={() => revoke(device)}
                  >
                    Revoke
                  </button>
                </Row>
              ))}
            </ul>
          </Card>
          {invitation && (
            <Dialog title="Pair a device" onClose={() => setInvitation(undefined)}>
              <Code invitation={invitation} />
            </Dialog>
          )}
        </>
      )}
    </Loaded>
  );
}

const historyOf = ({ paired_at, used_at }: Device): string => `Used ${ago(used_at)} · paired ${day(paired_at)}`;

function Code({ invitation: { code, url, expires_in_seconds } }: { invitation: Invitation }): VNode {
  const lifeMs = expires_in_seconds * SECOND;
  const [expired, setExpired] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setExpired(true), lifeMs);
    return () => clearTimeout(timer);
  }, [code]);

  if (expired) return <Notice tone="warn">This code has expired. Close this and ask for a new one.</Notice>;
  return (
    <div class="pairing">
      {isLoopbackUrl(url) ? (
        <Notice tone="warn" title="Only this machine can open this address.">
          For a phone, set <code>mode = "serve"</code> under <code>[tailscale]</code>, or <code>public_url</code> under{" "}
          <code>[server]</code>. If you have, run <code>paw doctor</code>.
        </Notice>
      ) : (
        <>
          <QrCode text={url} />
          <p>Scan this with the device's camera.</p>
        </>
      )}
      <Copyable text={url} />
      <p>Or type this on the sign-in page. It works once, within {duration(lifeMs)}.</p>
      <strong class="pairing-code">{code}</strong>
    </div>
  );
}
