// A person's own private conversations, searchable. They are indexed when they are searched, so a turn pays nothing.
import type { Host, Utterance } from "../../contracts/host.ts";
import type { Turn } from "../../contracts/turn.ts";
import { timeOf } from "../../kit/id.ts";
import { SECOND } from "../../kit/time.ts";
import { add, type Draft, moveCursor } from "./records.ts";
import { search } from "./search.ts";
import { linkedTo, type Place, spacesOf } from "./spaces.ts";
import type { Memory } from "./types.ts";

const ENTRIES_AT_ONCE = 20;
/** A search indexes for this long at most, newest conversations first. The next one goes on from there. */
const CATCH_UP_MS = 5 * SECOND;
const PASSAGE = /\S.{0,500}(?:\S{0,100})/gsu;
const MAX_PASSAGES = 20;

type Archive = Pick<Host, "store" | "conversations">;

const pastOf = (holder: string): Place => ({ kind: "past", holder, agent: "" });

/** A group's history is nobody's own, so there nothing is found. The agent's words have no `author`. */
export async function searchPast(host: Archive, turn: Turn, text: string, limit: number): Promise<Memory[]> {
  if (!turn.message.direct) return [];
  const { store } = host;
  const until = Date.now() + CATCH_UP_MS;
  for (const account of [turn.caller.id, ...(await linkedTo(store, turn.caller.id))]) {
    await catchUp(host, account, turn, until);
  }
  return search(store, await spacesOf(store, pastOf(turn.caller.id)), { text, limit });
}

async function catchUp({ store, conversations }: Archive, account: string, turn: Turn, until: number): Promise<void> {
  const [asked] = await conversations.saidIn(store, turn);
  for (const { id, last } of await conversations.privateTo(store, account)) {
    const end = asked && id === turn.transcript ? asked.seq - 1 : last;
    const cursor = await store.get<{ seq: number }>("SELECT seq FROM memory_cursors WHERE transcript = ?", id);
    for (let after = cursor?.seq ?? 0; after < end; after += ENTRIES_AT_ONCE) {
      if (Date.now() > until) return;
      const upTo = Math.min(end, after + ENTRIES_AT_ONCE);
      await store.write(async (tx) => {
        // The cursor's row is what an erasure of this transcript waits for, and makes this wait.
        await moveCursor(tx, id, upTo);
        const passages = (await conversations.said(tx, id, after, upTo)).flatMap((said) => passagesOf(said, id));
        if (passages.length > 0) await add(tx, pastOf(account), passages);
      });
    }
  }
}

function passagesOf({ text, user, turn, distrust }: Utterance, transcript: string): Draft[] {
  const origin = { source: "capture", author: user, created_at: timeOf(turn), transcript } as const;
  const passages = (text.match(PASSAGE) ?? []).slice(0, MAX_PASSAGES);
  return passages.map((content) => ({ ...origin, content, untrusted: distrust !== undefined }));
}
