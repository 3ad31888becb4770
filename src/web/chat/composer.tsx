import type { ComponentChildren, RefObject, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { Icon, SEND_ICON } from "../ui/icon.tsx";

interface Props {
  text: string;
  maxLength: number;
  input: RefObject<HTMLTextAreaElement | null>;
  onChange(text: string): void;
  onSend(text: string): void;
  children?: ComponentChildren;
}

export function Composer({ text, maxLength, input, onChange, onSend, children }: Props): VNode {
  const excess = text.length - maxLength;
  const sendable = text.trim() !== "" && excess <= 0;

  useLayoutEffect(() => {
    const box = input.current;
    if (!box) return;
    box.style.height = "";
    if (text) box.style.height = `${box.scrollHeight}px`;
  }, [text, input]);

  function submit(event: Event): void {
    event.preventDefault();
    if (sendable) onSend(text.trim());
    input.current?.focus();
  }

  // Enter also confirms a word in an input method, where Safari gives it away only by the key code.
  const sends = (event: KeyboardEvent): boolean =>
    event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;

  return (
    <>
      {excess > 0 && (
        <p class="chat-notice" role="alert">
          Too long to send: {text.length} of at most {maxLength} characters.
        </p>
      )}
      <form class="composer" onSubmit={submit}>
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label="Message"
          placeholder="Write a message…"
          enterkeyhint="send"
          value={text}
          onInput={(event) => onChange(event.currentTarget.value)}
          onKeyDown={(event) => sends(event) && submit(event)}
        />
        {children}
        <button type="submit" aria-label="Send" disabled={!sendable}>
          <Icon path={SEND_ICON} />
        </button>
      </form>
    </>
  );
}
