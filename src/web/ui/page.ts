import type { ComponentChildren, FunctionComponent } from "preact";

export const GROUPS = ["Work", "Assistant", "System"] as const;

export type Group = (typeof GROUPS)[number];

export interface Page {
  /** Its heading and its name in the menu. In lower case, also its address: `#/access`. */
  title: string;
  /** Without one it is at the top of the menu, and in a phone's bar, which has room for four. */
  group?: Group;
  /** What it is for, in a few words. */
  about: string;
  /** A path for `Icon`. */
  icon: string;
  /** It is in the menu only while this feature's `inUse` holds. More always leads to it. */
  feature?: string;
  load(): Promise<PageModule>;
  /** Its module has parts for Today, and is fetched with that. */
  summary?: true;
  /** Which of the `Listed` pages it is. Its module's `Page` is given this. */
  id?: string;
}

/** Pages that share one module. `path` lists them as `{id, title}`, and is read again when that feature changes. */
export interface Listed extends Pick<Page, "group" | "about" | "icon" | "load"> {
  path: string;
  changesWith: string;
}

export interface PageProps {
  id?: string;
  /** That part of every page in use that has a `summary`. */
  parts(part: Part): ComponentChildren;
}

export type Part = Exclude<keyof PageModule, "Page">;

export interface PageModule {
  Page: FunctionComponent<PageProps>;
  /** For the top of Today: what needs the owner's attention, or nothing. */
  Summary?: FunctionComponent;
  /** One `Stat` among Today's. */
  Figure?: FunctionComponent;
  /** For the end of Today. */
  Widgets?: FunctionComponent;
}
