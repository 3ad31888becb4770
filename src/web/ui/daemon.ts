// How a page reaches the daemon.
import { createContext } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import type { Status } from "../../contracts/events.ts";
import { SECOND } from "../../kit/time.ts";
import { type Client, explain, json } from "../client/request.ts";
import type { Feed } from "./feed.ts";
import { Poller } from "./poller.ts";

export interface Resource<T> {
  /** The last good answer. It is out of date while there is a `problem`. */
  data?: T;
  problem?: string;
  refresh(): void;
}

export type Polled<T> = Resource<T> & Pick<Poller, "nudge" | "refetch">;

export interface Daemon {
  client: Client;
  feed: Feed;
  status: Polled<Status>;
  /** Unsaved edits: see `useDraft`. */
  drafts: Map<string, unknown>;
}

export const FEATURES_PATH = "/api/v1/features";

/** The body at `FEATURES_PATH`. */
export interface Features {
  unused: string[];
}

export const DaemonContext = createContext<Daemon | undefined>(undefined);

export function useDaemon(): Daemon {
  const daemon = useContext(DaemonContext);
  if (!daemon) throw new Error("A page must be shown inside the shell.");
  return daemon;
}

/** The JSON at `path`, fetched again when `feature` reports a change, and now and then since events may be lost. */
export function useResource<T>(path: string, feature: string): Polled<T> {
  const { client, feed } = useDaemon();
  const resource = usePolled<T>(client, path, 10 * SECOND);
  useEffect(
    () =>
      feed.listen((news) => {
        const changed = news.type === "changed" && (news.feature === feature || news.feature === "config");
        if (changed || news.type === "opened") resource.nudge();
      }),
    [feed, feature],
  );
  return resource;
}

export function usePolled<T>(client: Client, path: string, everyMs: number): Polled<T> {
  const [state, setState] = useState<Omit<Resource<T>, "refresh">>({});
  const poller = useMemo(() => new Poller(), []);
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    async function fetch(): Promise<void> {
      try {
        setState({ data: await json<T>(client, path, { signal }) });
      } catch (error) {
        if (!signal.aborted) setState(({ data }) => ({ data, problem: explain(error) }));
      }
    }
    void poller.run(fetch, everyMs, signal);
    return () => stop.abort();
  }, [client, path, everyMs]);
  const { nudge, refetch } = poller;
  return useMemo(() => ({ ...state, nudge, refetch, refresh: () => void refetch() }), [state]);
}
