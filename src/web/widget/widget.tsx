import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Bubble, Chat } from "../chat/chat.tsx";
import type { ChatLink } from "../chat/session.ts";
import { saved } from "../client/saved.ts";
import { CHAT_ICON, CLOSE_ICON, Icon } from "../ui/icon.tsx";

interface Props {
  link: ChatLink;
  title: string;
  greeting: string;
  color: string | false;
}

export function Widget({ link, title, greeting, color }: Props): VNode {
  const wasOpen = useMemo(() => saved<boolean>("sessionStorage", `paw:open:${link.name}`), [link]);
  // Undefined until the visitor first opens the chat in this tab. Before that, paw hears nothing of them.
  const [open, setOpen] = useState(wasOpen.get);
  const root = useRef<HTMLDivElement>(null);
  const toggled = useRef(false);

  function show(next: boolean): void {
    toggled.current = true;
    wasOpen.set(next);
    setOpen(next);
  }

  // The focus follows the visitor's own action, never a page load.
  useLayoutEffect(() => {
    if (toggled.current) root.current?.querySelector<HTMLElement>(open ? "textarea" : ".launcher")?.focus();
  }, [open]);

  return (
    <div class={open ? "paw open" : "paw"} style={color ? { "--accent": color } : {}} ref={root}>
      {open !== undefined && (
        <div
          class="panel"
          role="dialog"
          aria-label={title}
          tabIndex={-1}
          onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && show(false)}
        >
          <header>
            <h2>{title}</h2>
            <button type="button" aria-label="Close" onClick={() => show(false)}>
              <Icon path={CLOSE_ICON} />
            </button>
          </header>
          <Chat link={link} intro={greeting && <Bubble author="agent" text={greeting} />} />
        </div>
      )}
      <button class="launcher" type="button" aria-label={title} aria-expanded={!!open} onClick={() => show(!open)}>
        <Icon path={open ? "M6 10l6 6 6-6" : CHAT_ICON} />
      </button>
    </div>
  );
}
