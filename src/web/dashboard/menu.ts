// Which pages there are, and which of them the menu shows.
import { useEffect, useMemo } from "preact/hooks";
import { SECOND } from "../../kit/time.ts";
import { listed, pages } from "../pages.ts";
import { type Daemon, FEATURES_PATH, type Features, usePolled } from "../ui/daemon.ts";
import { GROUPS, type Group, type Page } from "../ui/page.ts";

export interface Menu {
  /** The fixed pages, then those that exist only while the daemon lists them. */
  all: Page[];
  inUse: Page[];
}

/** A listed page's title is a stranger's text, so its address is made of its id and cannot be a fixed page's. */
export const addressOf = ({ title, id }: Pick<Page, "title" | "id">): string =>
  id === undefined ? `#/${title.toLowerCase().replaceAll(" ", "-")}` : `#/x/${encodeURIComponent(id)}`;

/** The groups that have any of these pages, after the pages that belong to none. */
export const grouped = (some: Page[]): { group?: Group; members: Page[] }[] =>
  [undefined, ...GROUPS]
    .map((group) => ({ group, members: some.filter((page) => page.group === group) }))
    .filter(({ members }) => members.length > 0);

export function useMenu({ client, feed }: Pick<Daemon, "client" | "feed">): Menu {
  const { path, changesWith, ...template } = listed;
  const extras = usePolled<{ id: string; title: string }[]>(client, path, 30 * SECOND);
  const features = usePolled<Features>(client, FEATURES_PATH, 10 * SECOND);
  const unused = features.data?.unused;
  useEffect(
    () =>
      feed.listen((news) => {
        const changed = news.type === "changed" ? news.feature : "";
        const isAfresh = news.type === "opened" || changed === "config";
        if (isAfresh || changed === changesWith) extras.nudge();
        if (isAfresh || unused?.includes(changed)) features.nudge();
      }),
    [feed, unused],
  );
  return useMemo(() => {
    const all: Page[] = [...pages, ...(extras.data ?? []).map((entry) => ({ ...template, ...entry }))];
    return { all, inUse: all.filter(({ feature }) => !feature || (unused && !unused.includes(feature))) };
  }, [extras.data, unused]);
}
