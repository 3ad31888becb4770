// Which of a room's events are news.
import type { Account } from "./account.ts";
import { membershipOf, Page, type RoomEvent, type Timeline } from "./events.ts";
import { isRejected, path } from "./homeserver.ts";

export const MESSAGE_TYPES = ["m.room.message", "m.room.encrypted"];
const MAX_GAP_EVENTS = 10_000;
const PAGE_SIZE = 100;
const PAGE_FILTER = JSON.stringify({ types: [...MESSAGE_TYPES, "m.room.member"] });

export interface Position {
  /** paw's user id. */
  user: string;
  /** The token up to which everything is dealt with. */
  since: string;
  /** When paw first synced as this user. */
  startedAt: number;
}

/** Other people's messages since `position`, oldest first. `onPage` is called as a gap is being filled. */
export async function newMessages(
  account: Account,
  room: string,
  timeline: Timeline,
  position: Position,
  onPage: () => void,
): Promise<RoomEvent[]> {
  const events = timeline.limited ? await withGap(account, room, timeline, position, onPage) : timeline.events;
  return withoutHistory(events, position).filter(
    ({ type, sender, state_key }) =>
      MESSAGE_TYPES.includes(type) && sender !== position.user && state_key === undefined,
  );
}

async function withGap(
  { server, context }: Account,
  room: string,
  timeline: Timeline,
  { user, since }: Position,
  onPage: () => void,
): Promise<RoomEvent[]> {
  let { events, prev_batch: from } = timeline;
  for (let pages = 0; from && !events.some((event) => isInvitation(event, user)); pages++) {
    if (pages * PAGE_SIZE >= MAX_GAP_EVENTS) {
      context.log.warn(`more than ${MAX_GAP_EVENTS} events were missed in ${room}, and the older ones are skipped`);
      break;
    }
    // The invitation to a room that was just joined lies before `since`. One page is searched for it.
    const joined = events.some((event) => isArrival(event, user));
    const query = { dir: "b", from, to: joined ? undefined : since, limit: PAGE_SIZE, filter: PAGE_FILTER };
    const page = await server.get(Page, path`/rooms/${room}/messages`, query, context.signal).catch((error) => {
      if (!isRejected(error)) throw error;
      context.log.warn(`what was missed in ${room} cannot be read: ${error.message}`);
    });
    if (!page) break;
    events = [...page.chunk.toReversed(), ...events];
    from = joined || page.end === from ? undefined : page.end;
    onPage();
  }
  return events;
}

/** A room comes with its past. What was said since the invitation is meant for paw, unless paw had never run yet. */
function withoutHistory(events: RoomEvent[], { user, startedAt }: Position): RoomEvent[] {
  const arrival = events.findLastIndex((event) => isArrival(event, user));
  if (arrival < 0) return events;
  const before = events.slice(0, arrival);
  const invitation = before.findLastIndex((event) => isInvitation(event, user));
  const awaiting = invitation < 0 ? [] : before.slice(invitation);
  return [...awaiting.filter((event) => event.origin_server_ts >= startedAt), ...events.slice(arrival)];
}

const isInvitation = (event: RoomEvent, user: string): boolean => membershipOf(user, event) === "invite";

/** A change of name is a "join" as well. */
const isArrival = (event: RoomEvent, user: string): boolean =>
  membershipOf(user, event) === "join" && event.unsigned?.prev_content?.membership !== "join";
