import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ChatLine } from "../../contracts/mailbox.ts";
import type { Attachment } from "../../contracts/message.ts";
import { Composer } from "./composer.tsx";
import { Markdown } from "./markdown.tsx";
import { type ChatLink, ChatSession, type Outgoing } from "./session.ts";

interface Props {
  link: ChatLink;
  /** Comes before the first line. */
  intro: ComponentChildren;
  /** Shows a line's file. `isNews`: it belongs to a reply that has just come. */
  attachment?(file: Attachment, isNews: boolean): VNode;
  /** Stands in the composer, before its button. */
  extra?: ComponentChildren;
}

export function Chat({ link, intro, attachment, extra }: Props): VNode {
  const [, redraw] = useState({});
  const session = useMemo(() => new ChatSession(link, () => redraw({})), [link]);
  useLayoutEffect(() => session.close, [session]);

  const [text, setText] = useState("");
  const input = useRef<HTMLTextAreaElement>(null);
  const scroller = useRef<HTMLElement>(null);
  // New text is kept in view, unless the reader has scrolled up.
  const atEnd = useRef(true);
  const showEnd = (): void => {
    if (atEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  };
  useLayoutEffect(showEnd);
  useLayoutEffect(() => {
    // A phone's keyboard shrinks the box without a render.
    const observer = new ResizeObserver(showEnd);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  function send(message: string): void {
    atEnd.current = true;
    session.send(message);
    setText("");
  }

  function edit(message: Outgoing): void {
    session.discard(message);
    setText(`${message.text}\n${text}`.trim());
    input.current?.focus();
  }

  const { transcript, outgoing, problem } = session;
  const replies = problem ? [] : Object.entries(transcript?.pending ?? {});
  const drafts = replies.filter(([, draft]) => draft);
  return (
    <div class="chat">
      <section
        class="chat-scroll"
        aria-label="Conversation"
        ref={scroller}
        onScroll={({ currentTarget: box }) => {
          atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
        }}
      >
        {intro}
        {/* Only finished lines are in the live region, and it appears with the history already in it. */}
        {transcript && (
          <div role="log" aria-live="polite">
            {transcript.lines.map((line) => (
              <Bubble key={line.id} {...line}>
                {attachment &&
                  line.attachments?.map((file) =>
                    attachment(file, line.author === "agent" && line.id === session.latest),
                  )}
              </Bubble>
            ))}
          </div>
        )}
        {drafts.map(([turn, draft]) => (
          <Bubble key={turn} author="agent" text={draft} />
        ))}
        {outgoing.map((message) => (
          <Unsent key={message.key} message={message} onEdit={() => edit(message)} />
        ))}
        {replies.length > 0 && drafts.length === 0 && (
          <div class="bubble agent typing" role="img" aria-label="Writing a reply">
            <i />
            <i />
            <i />
          </div>
        )}
      </section>
      <p class="chat-notice" role="status">
        {problem && `${problem} Reconnecting…`}
      </p>
      <Composer text={text} maxLength={link.maxLength} input={input} onChange={setText} onSend={send}>
        {extra}
      </Composer>
    </div>
  );
}

export const Bubble = ({
  author,
  text,
  children,
}: Pick<ChatLine, "author" | "text"> & { children?: ComponentChildren }): VNode => (
  <div class={`bubble ${author}`}>
    <span class="unseen">{author === "user" ? "You:" : "Reply:"}</span>
    {author === "user" ? (
      <p class="plain" dir="auto">
        {text}
      </p>
    ) : (
      <Markdown text={text} />
    )}
    {children}
  </div>
);

const Unsent = ({ message: { text, state, problem }, onEdit }: { message: Outgoing; onEdit(): void }): VNode => (
  <div class={problem && "unsent"}>
    <Bubble author="user" text={text} />
    {problem && (
      <p class="unsent-note" role="alert">
        {state === "refused" ? `Not sent. ${problem} ` : `Not sent yet. ${problem} Trying again…`}
        {state === "refused" && (
          <button type="button" onClick={onEdit}>
            Edit
          </button>
        )}
      </p>
    )}
  </div>
);
