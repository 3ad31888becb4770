import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Attachment } from "../../contracts/message.ts";
import { explain } from "../client/request.ts";
import { useDaemon } from "../ui/daemon.ts";
import { Icon } from "../ui/icon.tsx";
import { playTime } from "./recorder.ts";

export function silence(): void {
  for (const audio of document.querySelectorAll("audio")) audio.pause();
}

/** Plays a recording, which it fetches when that is first wanted. With `starts`, it does so by itself. */
export function Player({ path, file, starts }: { path: string; file: Attachment; starts: boolean }): VNode {
  const { client } = useDaemon();
  const element = useRef<HTMLAudioElement>(null);
  const [playing, setPlaying] = useState(false);
  const [at, setAt] = useState(0);
  const [problem, setProblem] = useState<string>();

  async function play(): Promise<void> {
    const audio = element.current;
    if (!audio) return;
    setProblem(undefined);
    try {
      if (!audio.src) {
        const bytes = await (await client(path, {})).arrayBuffer();
        if (!audio.isConnected) return;
        audio.src ||= URL.createObjectURL(new Blob([bytes], { type: file.mime }));
      }
      silence();
      // A browser may want a click first, and the button is there for that.
      await audio.play().catch(() => {});
    } catch (error) {
      setProblem(explain(error));
    }
  }

  useEffect(() => {
    const audio = element.current;
    // Not in a tab that nobody looks at, and not into an open microphone.
    if (starts && !document.hidden && !document.querySelector(".take.recording")) void play();
    return () => URL.revokeObjectURL(audio?.src ?? "");
  }, []);

  const seconds = at || file.seconds;
  return (
    <>
      <button type="button" class="player" onClick={() => (playing ? silence() : play())}>
        <Icon path={playing ? "M9 6v12M15 6v12" : "M8 5.5v13L18.5 12z"} />
        <span class="unseen">{playing ? "Pause" : "Play"} </span>
        {file.voice ? "Voice note" : file.name}
        {seconds !== undefined && <small>{playTime(Math.max(1, seconds))}</small>}
      </button>
      {/* biome-ignore lint/a11y/useMediaCaption: a spoken reply's words stand above it. */}
      <audio
        ref={element}
        onPlay={() => setPlaying(true)}
        onPause={() => setPlaying(false)}
        onTimeUpdate={({ currentTarget }) => setAt(currentTarget.ended ? 0 : currentTarget.currentTime)}
        onError={() => setProblem("This browser cannot play it.")}
      />
      {problem && <span role="alert">{problem}</span>}
    </>
  );
}
