import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage } from "../../kit/errors.ts";
import { MINUTE, SECOND, withDeadline } from "../../kit/time.ts";
import { newKey } from "../chat/session.ts";
import { explain } from "../client/request.ts";
import { useDaemon } from "../ui/daemon.ts";
import { CLOSE_ICON, Icon, SEND_ICON } from "../ui/icon.tsx";
import { silence } from "./player.tsx";
import { playTime, type Recorder, record } from "./recorder.ts";

const MICROPHONE = "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21";

/** One voice note in the making. It keeps its key and its sound until paw has it, so that a failed send loses nothing. */
interface Take {
  key: string;
  recorder?: Recorder;
  state: "opening" | "recording" | "full" | "sending" | "failed";
  problem?: string;
}

/** The composer's microphone. While there is a take, its bar covers the composer. */
export function Microphone({ chat }: { chat: string }): VNode {
  const { client } = useDaemon();
  const [take, setTake] = useState<Take>();
  const current = useRef<Take | undefined>(undefined);
  const show = (next: Take | undefined): void => {
    current.current = next;
    setTake(next);
  };
  /** Does nothing, and gives false, once that take was discarded. */
  const update = (key: string, change: Partial<Take>): boolean => {
    if (current.current?.key === key) show({ ...current.current, ...change });
    return current.current?.key === key;
  };
  const discard = (): void => {
    current.current?.recorder?.stop();
    show(undefined);
  };
  useEffect(() => discard, []);

  async function start(): Promise<void> {
    const key = newKey();
    silence();
    show({ key, state: "opening" });
    try {
      const recorder = await record();
      if (!update(key, { recorder, state: "recording" })) recorder.stop();
      await recorder.recording;
      if (current.current?.state === "recording") update(key, { state: "full" });
    } catch (error) {
      update(key, { state: "failed", problem: errorMessage(error) });
    }
  }

  async function send({ key, recorder, state }: Take): Promise<void> {
    if (!recorder || state === "sending") return;
    update(key, { state: "sending", problem: undefined });
    recorder.stop();
    try {
      const [path, body] = [`/api/v1/voice?${new URLSearchParams({ chat, key })}`, await recorder.recording];
      await withDeadline(MINUTE, undefined, (signal) => client(path, { body, signal }));
      if (current.current?.key === key) show(undefined);
    } catch (error) {
      update(key, { state: "failed", problem: `Not sent. ${explain(error)}` });
    }
  }

  // The focus follows the control that is wanted next.
  const main = useRef<HTMLButtonElement>(null);
  const wasUsed = useRef(false);
  useLayoutEffect(() => {
    if (wasUsed.current) main.current?.focus();
    wasUsed.current = true;
  }, [take === undefined]);

  if (!take) {
    return (
      <button type="button" class="quiet" aria-label="Record a voice note" ref={main} onClick={start}>
        <Icon path={MICROPHONE} />
      </button>
    );
  }
  const said = {
    opening: "Opening the microphone…",
    recording: "Recording",
    full: "Recording ended",
    sending: "Sending…",
  };
  return (
    <fieldset
      class={`take ${take.state}`}
      aria-label="Voice note"
      onKeyDown={({ key }) => key === "Escape" && discard()}
    >
      <button type="button" class="quiet" aria-label="Discard" onClick={discard}>
        <Icon path={CLOSE_ICON} />
      </button>
      <span role="status">{take.state === "failed" ? take.problem : said[take.state]}</span>
      {take.state === "recording" && <Stopwatch />}
      <button
        type="button"
        aria-label="Send the voice note"
        aria-disabled={!take.recorder}
        ref={main}
        onClick={() => send(take)}
      >
        <Icon path={SEND_ICON} />
      </button>
    </fieldset>
  );
}

function Stopwatch(): VNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const began = Date.now();
    const timer = setInterval(() => setSeconds((Date.now() - began) / SECOND), SECOND / 4);
    return () => clearInterval(timer);
  }, []);
  return <span role="timer">{playTime(seconds)}</span>;
}
