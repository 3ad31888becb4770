import { useEffect } from "preact/hooks";
import { type Polled, type Resource, useDaemon, useResource } from "../../../web/ui/daemon.ts";
import { FEATURE } from "../types.ts";

/** Fetches a resource again whenever something happens in a conversation whose id starts with `prefix`. */
export function useRefresh({ nudge }: Polled<unknown>, prefix: string | undefined): void {
  const { feed } = useDaemon();
  useEffect(
    () =>
      feed.listen((news) => {
        if (prefix !== undefined && "conversation" in news && news.conversation?.startsWith(prefix)) nudge();
      }),
    [feed, prefix, nudge],
  );
}

export function useLive<T>(path: string, conversation: string): Resource<T> {
  const resource = useResource<T>(path, FEATURE);
  useRefresh(resource, conversation);
  return resource;
}
