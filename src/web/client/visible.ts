/**
 * Runs `work` whenever the tab can be seen, until the returned function is called. A hidden tab lets go of its
 * connection: a browser allows one host only so many, and slows the timers that keep them alive.
 */
export function whileVisible(work: (signal: AbortSignal) => Promise<void>): () => void {
  let current: AbortController | undefined;
  const restart = (): void => {
    current?.abort();
    current = new AbortController();
    if (!document.hidden) void work(current.signal);
  };
  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    document.removeEventListener("visibilitychange", restart);
    current?.abort();
  };
}
