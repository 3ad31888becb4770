// What the owner can see, from the command line or the dashboard.
import type { Store } from "../../contracts/store.ts";
import { newest } from "./records.ts";
import { search } from "./search.ts";
import { allSpaces, linkedTo, type Space } from "./spaces.ts";
import type { Holder, MemoryPage, OwnerList } from "./types.ts";

const PAGE = 50;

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

/** The best matches by keyword or, with no query, the newest. */
export async function browse(store: Store, spaces: Space[], query: string, before?: number): Promise<MemoryPage> {
  if (query.trim() !== "") return { memories: await search(store, spaces, { text: query, limit: PAGE }), next: null };
  const memories = await newest(store, spaces, PAGE + 1, before);
  return { memories: memories.slice(0, PAGE), next: memories.length > PAGE ? (memories[PAGE - 1]?.id ?? null) : null };
}
