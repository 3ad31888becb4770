import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Attachment } from "../../contracts/message.ts";
import { Chat } from "../chat/chat.tsx";
import { Empty } from "../ui/components.tsx";
import { useDaemon } from "../ui/daemon.ts";
import { Download } from "../ui/download.tsx";
import { ownerLink } from "./chat-link.ts";

const CHAT = "dashboard";

const attachment = ({ ref, name }: Attachment): VNode => (
  <p key={ref}>
    <Download path={`/api/v1/attachments/${ref}`} name={name} label={`Download ${name}`} />
  </p>
);

export function Page(): VNode {
  const { feed } = useDaemon();
  const link = useMemo(() => ownerLink(feed, CHAT), [feed]);

  const card = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // On a phone this would bring up the keyboard over the conversation.
    if (matchMedia("(pointer: fine)").matches) card.current?.querySelector("textarea")?.focus();
  }, []);

  const intro = (
    <Empty title="Talk to your agent">
      You write here as an owner. <code>/help</code> lists the commands, and <code>/new</code> starts afresh.
    </Empty>
  );
  return (
    <div class="card chat-card" ref={card}>
      <Chat link={link} intro={intro} attachment={attachment} />
    </div>
  );
}
