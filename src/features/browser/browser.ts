// Who has which tabs and which profile, and how long they and Chromium live.
import { join } from "node:path";
import type { Host } from "../../contracts/host.ts";
import type { Turn } from "../../contracts/turn.ts";
import { errorMessage } from "../../kit/errors.ts";
import { abortable, atMost, oneAtATime, SECOND, TimeoutError, withDeadline } from "../../kit/time.ts";
import { Guard, type Reach } from "../web/api.ts";
import { type Chromium, startChromium, UNCONFINED } from "./chromium.ts";
import { Gate } from "./gate.ts";
import { Profile } from "./profile.ts";
import { PROFILES_FOLDER, type Rules } from "./settings.ts";
import { NoPageError, Tabs } from "./tabs.ts";

const CALL_MS = 45 * SECOND;
const SAVE_MS = 3 * SECOND;

interface Seat {
  key: string;
  tabs: Tabs;
  profileKey: string;
  isOwner: boolean;
  /** When its last call ended. Absent during one. */
  idleSince?: number;
  timer?: NodeJS.Timeout;
}

export interface Use {
  /** It may take a seat, and start Chromium. */
  opens?: boolean;
  /** How long the tabs then stay at least. */
  holdMs?: number;
}

export const reachOf = ({ caller }: Turn): Reach => ({ listedPrivate: caller.role === "owner" });

const seatKey = ({ agent, conversation, caller, message }: Turn): string =>
  JSON.stringify([agent, conversation, caller.id, caller.role, message.direct]);

export class Browser {
  readonly #seats = new Map<string, Seat>();
  readonly #profiles = new Map<string, Profile>();
  /** Seats, profiles and Chromium come and go one at a time. */
  readonly #inOrder = oneAtATime();
  #chromium: Chromium | undefined;
  #closed = false;

  constructor(
    private readonly rules: Rules,
    private readonly host: Pick<Host, "home" | "log">,
    readonly guard: Guard = new Guard(rules.network),
    private readonly callMs = CALL_MS,
  ) {}

  /** Runs one call on the asker's tabs. */
  async use<T>(turn: Turn, signal: AbortSignal, how: Use, work: (tabs: Tabs) => Promise<T>): Promise<T> {
    const seating = this.#inOrder(() => this.#seat(turn, how));
    try {
      const { tabs } = await abortable(seating, signal);
      tabs.profile.gate.renew();
      const result = await withDeadline(this.callMs, signal, () => work(tabs)).catch(async (error) => {
        if (!(error instanceof TimeoutError || signal.aborted)) throw error;
        // Closing the tab is the only way to end what it is still doing.
        if (tabs.current) await tabs.drop(tabs.current);
        throw new TimeoutError(`The tab was closed: ${errorMessage(error)}.`);
      });
      await this.#save(tabs);
      return result;
    } finally {
      seating.then(
        (seat) => this.#rest(seat, how.holdMs),
        () => {},
      );
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#inOrder(async () => {
      await Promise.all([...this.#seats.values()].map(({ tabs }) => this.#save(tabs)));
      await this.#stop();
    });
  }

  async #seat(turn: Turn, { opens }: Use): Promise<Seat> {
    if (this.#closed) throw new Error("The browser was closed, because paw is stopping or its settings changed.");
    if (this.#chromium?.driver.isConnected() === false) await this.#stop();
    const key = seatKey(turn);
    const known = this.#seats.get(key);
    if (known) {
      clearTimeout(known.timer);
      known.idleSince = undefined;
      return known;
    }
    if (!opens) throw new NoPageError();
    const isOwner = turn.caller.role === "owner";
    await this.#makeRoom(isOwner);
    // What a signed-in page shows would reach everyone in a group.
    const kept = isOwner && turn.message.direct;
    const profileKey = kept ? turn.agent : key;
    const file = kept ? join(this.host.home, PROFILES_FOLDER, `${encodeURIComponent(turn.agent)}.json`) : undefined;
    const profile = this.#profiles.get(profileKey) ?? (await this.#openProfile(reachOf(turn), file));
    this.#profiles.set(profileKey, profile);
    const seat = { key, profileKey, isOwner, tabs: new Tabs(profile, () => this.#hasRoom()) };
    this.#seats.set(key, seat);
    return seat;
  }

  async #openProfile(reach: Reach, file: string | undefined): Promise<Profile> {
    if (!this.#chromium) {
      this.#chromium = await startChromium(this.rules.program, this.host.home);
      if (!this.#chromium.confined) this.host.log.warn(UNCONFINED);
    }
    const { driver } = this.#chromium;
    const open = (): Promise<Profile> => Profile.open(driver, new Gate(this.guard, reach), file);
    return withDeadline(CALL_MS, undefined, open).catch(async (error) => {
      if (this.#seats.size === 0 || error instanceof TimeoutError) await this.#stop();
      throw error;
    });
  }

  /** A seat counts as a tab even before it has one. */
  #hasRoom(): boolean {
    return [...this.#seats.values()].reduce((sum, { tabs }) => sum + Math.max(1, tabs.size), 0) < this.rules.max_tabs;
  }

  /** The longest idle gives way, but an owner's tabs never to anyone else. */
  async #makeRoom(forOwner: boolean): Promise<void> {
    if (this.#hasRoom()) return;
    const [idlest] = [...this.#seats.values()]
      .filter(({ idleSince, isOwner }) => idleSince !== undefined && (forOwner || !isOwner))
      .sort((one, other) => (one.idleSince ?? 0) - (other.idleSince ?? 0));
    if (!idlest) throw new Error("All of the browser's tabs are in use. Try later, or raise max_tabs under [browser].");
    await this.#vacate(idlest);
  }

  #rest(seat: Seat, holdMs = 0): void {
    const since = Date.now();
    seat.idleSince = since;
    const expire = async (): Promise<void> => {
      if (seat.idleSince !== since || this.#seats.get(seat.key) !== seat) return;
      await this.#vacate(seat);
      if (this.#seats.size === 0) await this.#stop();
    };
    seat.timer = setTimeout(
      () => void this.#inOrder(expire),
      Math.max(holdMs, this.rules.idle_seconds * SECOND),
    ).unref();
  }

  async #vacate({ key, tabs, profileKey, timer }: Seat): Promise<void> {
    clearTimeout(timer);
    this.#seats.delete(key);
    await this.#save(tabs);
    await tabs.close();
    if ([...this.#seats.values()].some((other) => other.profileKey === profileKey)) return;
    this.#profiles.delete(profileKey);
    await atMost(SAVE_MS, tabs.profile.close());
  }

  async #save({ profile, current }: Tabs): Promise<void> {
    if (!this.#chromium?.driver.isConnected()) return;
    await atMost(SAVE_MS, profile.save(current)).catch((error) =>
      this.host.log.warn(`The browser's cookies could not be saved: ${errorMessage(error)}`),
    );
  }

  async #stop(): Promise<void> {
    const chromium = this.#chromium;
    this.#chromium = undefined;
    for (const { timer } of this.#seats.values()) clearTimeout(timer);
    for (const { gate } of this.#profiles.values()) gate.close();
    this.#seats.clear();
    this.#profiles.clear();
    await chromium?.stop();
  }
}
