import type { Catalog } from "../src/contracts/catalog.ts";
import { isRecord } from "../src/kit/parse.ts";

/** Rewrites, in place, each user that the config names into the id that their channel knows them by. */
export function withUserIds(root: unknown, { adapters }: Catalog): unknown {
  if (!isRecord(root) || !isRecord(root.channels)) return root;
  for (const [name, channel] of Object.entries(root.channels)) {
    if (!isRecord(channel)) continue;
    const userId = adapters.find(({ type }) => type === (channel.type ?? name))?.userId;
    if (!userId) continue;
    const respelt = (value: unknown, prefix = ""): unknown =>
      typeof value === "string" && value.startsWith(prefix)
        ? prefix + userId(value.slice(prefix.length).trim())
        : value;
    if (Array.isArray(root.owners)) root.owners = root.owners.map((owner) => respelt(owner, `${name}:`));
    if (Array.isArray(channel.allow)) channel.allow = channel.allow.map((user) => respelt(user));
    for (const route of Array.isArray(root.routes) ? root.routes : []) {
      if (!isRecord(route) || typeof route.user !== "string" || (route.channel ?? name) !== name) continue;
      route.user = respelt(route.user, route.user.startsWith(`${name}:`) ? `${name}:` : "");
    }
  }
  return root;
}
