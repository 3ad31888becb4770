import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../kit/text.ts";
import { HOUR, MINUTE } from "../../kit/time.ts";
import { Badge, Card, Empty, Loaded, Notice } from "../../web/ui/components.tsx";
import { useDaemon, usePolled, useResource } from "../../web/ui/daemon.ts";
import { Dialog } from "../../web/ui/form.tsx";
import { Off } from "../../web/ui/off.tsx";
import { clock, day, when } from "../../web/ui/time.ts";
import { type Listing, MAIL_PATH, type Opened, type Summary } from "./types.ts";

const PAGE_SIZE = 20;

const OFF = (
  <Off
    name="Mail"
    about="Have your agents read your mail and draft answers, and see it here."
    lines={["[mail.home]", 'address = "me@example.org"', `password = "\${MAIL_PASSWORD}"`, 'imap = "imap.example.org"']}
    note={
      <>
        Store <code>MAIL_PASSWORD</code> in <a href="#/secrets">Secrets</a> first.
      </>
    }
  />
);

const briefly = (at: number): string => (day(at) === day(Date.now()) ? clock(at) : day(at));

export function Page(): VNode {
  const resource = useResource<{ accounts: string[] }>(MAIL_PATH, "mail");
  const [chosen, choose] = useState("");
  return (
    <Loaded resource={resource}>
      {({ accounts }) => {
        const account = accounts.includes(chosen) ? chosen : accounts[0];
        if (!account) return OFF;
        const picker = accounts.length > 1 && (
          <Pick label="Account" value={account} options={accounts} onPick={choose} />
        );
        return <Mailbox key={account} account={account} picker={picker} />;
      }}
    </Loaded>
  );
}

interface PickProps {
  label: string;
  value: string;
  options: string[];
  onPick(value: string): void;
}

const Pick = ({ label, value, options, onPick }: PickProps): VNode => (
  <select
    class="control"
    aria-label={label}
    value={value}
    onChange={({ currentTarget }) => onPick(currentTarget.value)}
  >
    {options.map((option) => (
      <option key={option}>{option}</option>
    ))}
  </select>
);

function Mailbox({ account, picker }: { account: string; picker: VNode | false }): VNode {
  const [{ folder, text, offset }, setView] = useState({ folder: "INBOX", text: "", offset: 0 });
  const [typed, setTyped] = useState("");
  const [open, setOpen] = useState<Summary>();
  const path = `${MAIL_PATH}/${account}`;
  // Each look signs in to the mail server, so it is not done often.
  const query = new URLSearchParams({ folder, text, offset: String(offset) });
  const listing = usePolled<Listing>(useDaemon().client, `${path}?${query}`, MINUTE);
  const turnBy = (label: string, step: number, possible: boolean): VNode => (
    <button
      type="button"
      class="button"
      disabled={!possible}
      onClick={() => setView({ folder, text, offset: offset + step })}
    >
      {label}
    </button>
  );
  function search(event: Event): void {
    event.preventDefault();
    setView({ folder, text: typed.trim(), offset: 0 });
  }
  const refresh = (
    <button type="button" class="button" onClick={listing.refresh}>
      Refresh
    </button>
  );
  return (
    <Card title={account} action={refresh}>
      <form class="mail-bar" onSubmit={search}>
        {picker}
        <Pick
          label="Folder"
          value={folder}
          options={listing.data?.folders ?? [folder]}
          onPick={(folder) => setView({ folder, text, offset: 0 })}
        />
        <input
          class="control"
          type="search"
          aria-label="Search"
          placeholder="Search this folder"
          maxLength={200}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <button type="submit" class="button">
          Search
        </button>
      </form>
      {listing.data && listing.problem && <Notice tone="warn">This list is out of date. {listing.problem}</Notice>}
      <Loaded resource={listing}>
        {({ mails, total }) => (
          <>
            {mails.length === 0 && (
              <Empty title="No mail">{text ? "Nothing here matches that." : "This folder is empty."}</Empty>
            )}
            <ul class="mail-list">
              {mails.map((mail) => (
                <Line key={mail.id} mail={mail} onOpen={setOpen} />
              ))}
            </ul>
            {(total > PAGE_SIZE || offset > 0) && (
              <div class="mail-bar">
                <p class="detail">{plural(total, "mail")}</p>
                {turnBy("Newer", -PAGE_SIZE, offset > 0)}
                {turnBy("Older", PAGE_SIZE, offset + PAGE_SIZE < total)}
              </div>
            )}
          </>
        )}
      </Loaded>
      {open && (
        <Dialog title={open.subject || "No subject"} onClose={() => setOpen(undefined)}>
          <Letter path={`${path}/message?${new URLSearchParams({ id: open.id })}`} />
        </Dialog>
      )}
    </Card>
  );
}

const Line = ({ mail, onOpen }: { mail: Summary; onOpen(mail: Summary): void }): VNode => (
  <li>
    <button type="button" class={mail.unread ? "mail-unread" : undefined} onClick={() => onOpen(mail)}>
      <bdi class="mail-subject">{mail.subject || "No subject"}</bdi>
      <span class="mail-marks">
        {mail.files.length > 0 && <Badge tone="quiet">{plural(mail.files.length, "file")}</Badge>}
        {mail.unread && <Badge tone="info">unread</Badge>}
      </span>
      <bdi class="detail">{mail.from}</bdi>
      <time class="detail">{briefly(mail.at)}</time>
    </button>
  </li>
);

/** Only ever text: no markup, image or link of the sender's reaches the page. */
function Letter({ path }: { path: string }): VNode {
  const letter = usePolled<Opened>(useDaemon().client, path, HOUR);
  return (
    <Loaded resource={letter}>
      {({ from, to, cc, at, files, text }) => {
        const fields = {
          From: from,
          To: to,
          Cc: cc,
          Received: when(at),
          Files: files.map(({ name }) => name).join(", "),
        };
        return (
          <div class="mail-letter">
            <dl>
              {Object.entries(fields)
                .filter(([, value]) => value)
                .map(([name, value]) => (
                  <div key={name}>
                    <dt>{name}</dt>
                    <dd>
                      <bdi>{value}</bdi>
                    </dd>
                  </div>
                ))}
            </dl>
            <p dir="auto">{text || "This mail has no text."}</p>
          </div>
        );
      }}
    </Loaded>
  );
}
