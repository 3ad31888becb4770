import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Status } from "../../contracts/events.ts";
import { plural } from "../../kit/text.ts";
import { SECOND } from "../../kit/time.ts";
import type { Client } from "../client/request.ts";
import { pages } from "../pages.ts";
import { useAddress, useWindow } from "../ui/address.ts";
import { Badge, Notice, type Tone } from "../ui/components.tsx";
import { DaemonContext, type Resource, usePolled } from "../ui/daemon.ts";
import { Feed } from "../ui/feed.ts";
import { Icon } from "../ui/icon.tsx";
import { LazyPage } from "./lazy-page.tsx";
import { addressOf, useMenu } from "./menu.ts";
import { Directory, MORE, Navigation } from "./navigation.tsx";

export function Shell({ client, onSignOut }: { client: Client; onSignOut(): void }): VNode {
  const feed = useMemo(() => new Feed(), []);
  const drafts = useMemo(() => new Map<string, unknown>(), []);
  const status = usePolled<Status>(client, "/api/v1/status", 3 * SECOND);
  useEffect(() => feed.connect(client), [feed, client]);
  useEffect(() => feed.listen(status.nudge), [feed]);

  const menu = useMenu({ client, feed });
  const address = useAddress();
  // What follows a page's address and a slash is for that page to read.
  const named = menu.all.find((entry) => `${address}/`.startsWith(`${addressOf(entry)}/`));
  const page = address === addressOf(MORE) ? undefined : (named ?? pages[0]);
  const { title } = page ?? MORE;
  const heading = useRef<HTMLHeadingElement>(null);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    main.current?.scrollTo(0, 0);
  }, [title]);
  useWindow("hashchange", () => heading.current?.focus({ preventScroll: true }));
  useWindow("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

  const [tone, verdict] = overall(status);
  useEffect(() => {
    document.title = `${tone === "bad" ? verdict : title} · paw`;
  }, [title, tone, verdict]);

  return (
    <DaemonContext.Provider value={{ client, feed, status, drafts }}>
      <div class={status.problem ? "shell stale" : "shell"}>
        <header class="brand">
          <img src="/assets/icon.svg" alt="" width={28} height={28} />
          <strong>paw</strong>
          <span class="detail">{status.data?.version}</span>
        </header>
        <Navigation menu={menu} current={page} />
        <main ref={main}>
          <header class="page-header">
            <h1 ref={heading} tabIndex={-1}>
              {title}
            </h1>
            <span role="status">
              <Badge tone={tone}>{verdict}</Badge>
            </span>
          </header>
          <Trouble status={status} />
          {page ? (
            <LazyPage key={addressOf(page)} page={page} part="Page" others={menu.inUse} />
          ) : (
            <Directory menu={menu} />
          )}
        </main>
        <footer>
          <button type="button" onClick={onSignOut}>
            <Icon path="M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M15 8l4 4-4 4M19 12H9" />
            Sign out
          </button>
        </footer>
      </div>
    </DaemonContext.Provider>
  );
}

/** Green only on a fresh answer in which nothing is wrong. */
function overall({ data, problem }: Resource<Status>): [Tone, string] {
  if (problem) return ["bad", "Unreachable"];
  if (!data) return ["quiet", "Connecting"];
  if (data.store.state !== "ok") return ["bad", "Storage failing"];
  const down = Object.values(data.channels).filter(({ state }) => state !== "connected");
  if (down.length === 0) return data.config_problem ? ["warn", "Config not applied"] : ["good", "Healthy"];
  if (down.every(({ state }) => state === "stopped")) return ["quiet", `${plural(down.length, "channel")} stopped`];
  return [down.some(({ state }) => state === "failed") ? "bad" : "warn", `${plural(down.length, "channel")} not ready`];
}

function Trouble({ status: { data, problem } }: { status: Resource<Status> }): VNode | null {
  if (problem) {
    return (
      <Notice tone="bad" title="paw is not answering.">
        {problem} What you see may be out of date. This page reconnects by itself.
      </Notice>
    );
  }
  if (data?.store.state === "failing") {
    return (
      <Notice tone="bad" title="paw cannot save messages, so it takes no new ones.">
        {data.store.detail}
      </Notice>
    );
  }
  if (!data?.config_problem) return null;
  return (
    <Notice tone="warn" title="The config file has a fault, so paw runs on the one before.">
      {data.config_problem} <a href="#/settings">Mend it in Settings</a>
    </Notice>
  );
}
