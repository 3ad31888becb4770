// The ways to a page: the menu, and the directory of all pages that it ends with.
import type { VNode } from "preact";
import { Card } from "../ui/components.tsx";
import { Icon } from "../ui/icon.tsx";
import type { Page } from "../ui/page.ts";
import { addressOf, grouped, type Menu } from "./menu.ts";

export const MORE = { title: "More", icon: "M5 11.5v1M12 11.5v1M19 11.5v1" };

/** On a phone only the pages of no group fit, and More stands for the rest. `current` is absent on More itself. */
export function Navigation({ menu, current }: { menu: Menu; current?: Page }): VNode {
  const link = (page: Pick<Page, "title" | "icon" | "id">, isCurrent: boolean): VNode => (
    <a key={addressOf(page)} href={addressOf(page)} aria-current={isCurrent && "page"}>
      <Icon path={page.icon} />
      <bdi>{page.title}</bdi>
    </a>
  );
  const shown = menu.all.filter((page) => page === current || menu.inUse.includes(page));
  return (
    <nav class="menu" aria-label="Pages">
      {grouped(shown).map(({ group, members }) => (
        <div key={group} class={group ? "menu-group" : "menu-bar"}>
          {group && <p>{group}</p>}
          {members.map((page) => link(page, page === current))}
        </div>
      ))}
      <div class="menu-bar menu-more">{link(MORE, !current)}</div>
    </nav>
  );
}

export function Directory({ menu: { all, inUse } }: { menu: Menu }): VNode {
  const unused = all.filter((page) => !inUse.includes(page));
  return (
    <>
      {grouped(inUse).map(({ group, members }) => (
        <Tiles key={group} title={group ?? "Every day"} pages={members} />
      ))}
      {unused.length > 0 && <Tiles title="Not in use yet" pages={unused} note="Each joins the menu once you use it." />}
    </>
  );
}

const Tiles = ({ title, pages, note }: { title: string; pages: Page[]; note?: string }): VNode => (
  <Card title={title} action={note && <span class="detail">{note}</span>}>
    <ul class="rows tiles">
      {pages.map((page) => (
        <li key={addressOf(page)}>
          <Icon path={page.icon} />
          <div>
            <a href={addressOf(page)}>
              <bdi>{page.title}</bdi>
            </a>
            <p class="detail">{page.about}</p>
          </div>
        </li>
      ))}
    </ul>
  </Card>
);
