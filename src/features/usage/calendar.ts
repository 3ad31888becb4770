import { DAY } from "../../kit/time.ts";
import { Zone } from "../../kit/zone.ts";

export interface Day {
  /** YYYY-MM-DD. */
  name: string;
  start: number;
  /** The next day's start, which a change of the clocks moves. */
  end: number;
}

/** Days as they fall in one time zone. */
export class Calendar {
  #zone: Zone | undefined;

  /** The zone is read at first use: its data takes megabytes, which a paw with no caps never needs. */
  constructor(private readonly config: { readonly timezone: string }) {}

  dayOf(at: number): Day {
    this.#zone ??= new Zone(this.config.timezone);
    const midnight = Math.floor(this.#zone.wallTime(at) / DAY) * DAY;
    const name = new Date(midnight).toISOString().slice(0, 10);
    return { name, start: this.#zone.reaches(midnight), end: this.#zone.reaches(midnight + DAY) };
  }

  /** Oldest first, ending with `last`. */
  daysUpTo(last: Day, count: number): Day[] {
    return count === 1 ? [last] : [...this.daysUpTo(this.dayOf(last.start - 1), count - 1), last];
  }
}
