// What the owner can see, from the command line or the dashboard.
import type { Host } from "../../contracts/host.ts";
import type { Store } from "../../contracts/store.ts";
import { newest } from "./records.ts";
import { search } from "./search.ts";
import { allSpaces, linkedTo, type Space } from "./spaces.ts";
import type { HolderList, Memory, MemoryPage, Scope } from "./types.ts";

const PAGE = 50;

type Desk = Pick<Host, "store" | "redact">;

export async function spacesFor(store: Store, { kind, holder, agent }: Partial<Scope>): Promise<Space[]> {
  return (await allSpaces(store)).filter(
    (space) =>
      (!kind || space.kind === kind) && (!holder || space.holder === holder) && (!agent || space.agent === agent),
  );
}

export async function listHolders(store: Store): Promise<HolderList["holders"]> {
  const holders: HolderList["holders"] = [];
  for (const { kind, holder, agent, size } of await allSpaces(store)) {
    holders.push({
      kind,
      holder,
      agent,
      memories: size,
      linked: kind === "person" ? await linkedTo(store, holder) : [],
    });
  }
  return holders;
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
