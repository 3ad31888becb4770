// What the owner can see, from the command line or the dashboard.
import type { Host } from "../../contracts/host.ts";
import type { Store } from "../../contracts/store.ts";
import { newest } from "./records.ts";
import { search } from "./search.ts";
import { allSpaces, linkedTo, type Space } from "./spaces.ts";
import type { Holder, Memory, MemoryPage, OwnerList } from "./types.ts";

const PAGE = 50;

type Desk = Pick<Host, "store" | "redact">;

export async function spacesFor(store: Store, { kind, owner, agent }: Partial<Holder>): Promise<Space[]> {
  return (await allSpaces(store)).filter(
    (space) => (!kind || space.kind === kind) && (!owner || space.owner === owner) && (!agent || space.agent === agent),
  );
}

export async function listOwners(store: Store): Promise<OwnerList["owners"]> {
  const owners: OwnerList["owners"] = [];
  for (const { kind, owner, agent, size } of await allSpaces(store)) {
    owners.push({ kind, owner, agent, memories: size, linked: kind === "person" ? await linkedTo(store, owner) : [] });
  }
  return owners;
}

/** A value may have become a secret since it was remembered. */
export const redacted = ({ redact }: Desk, memories: Memory[]): Memory[] =>
  memories.map((memory) => ({ ...memory, content: redact(memory.content) }));

/** The best matches by keyword or, with no query, the newest. */
export async function browse(desk: Desk, spaces: Space[], query: string, before?: number): Promise<MemoryPage> {
  const found = await (query.trim() === ""
    ? newest(desk.store, spaces, PAGE + 1, before)
    : search(desk.store, spaces, { text: query, limit: PAGE }));
  const next = found.length > PAGE ? (found[PAGE - 1]?.id ?? null) : null;
  return { memories: redacted(desk, found.slice(0, PAGE)), next };
}
