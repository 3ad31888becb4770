import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Attachment } from "../../contracts/message.ts";
import { Chat } from "../chat/chat.tsx";
import { Empty } from "../ui/components.tsx";
import { FEATURES_PATH, type Features, useDaemon, useResource } from "../ui/daemon.ts";
import { Download } from "../ui/download.tsx";
import { ownerLink } from "./chat-link.ts";
import { Microphone } from "./microphone.tsx";
import { Player } from "./player.tsx";

const CHAT = "dashboard";

const attachment = (file: Attachment, isNews: boolean): VNode => {
  const { ref, name, mime } = file;
  const path = `/api/v1/attachments/${ref}`;
  return (
    <p key={ref}>
      {mime.startsWith("audio/") && <Player path={path} file={file} starts={isNews} />}
      {!file.voice && <Download path={path} name={name} label={`Download ${name}`} />}
    </p>
  );
};

export function Page(): VNode {
  const { feed } = useDaemon();
  const link = useMemo(() => ownerLink(feed, CHAT), [feed]);
  const { data: features } = useResource<Features>(FEATURES_PATH, "voice");
  const microphone = features && !features.unused.includes("voice") && <Microphone chat={CHAT} />;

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
      <Chat link={link} intro={intro} attachment={attachment} extra={microphone} />
    </div>
  );
}
