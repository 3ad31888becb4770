import { DAY, MINUTE } from "./time.ts";

/** A time zone's clock. A *wall time* is what that clock shows, counted as if it were UTC. */
export class Zone {
  readonly #format: Intl.DateTimeFormat;

  constructor(readonly name: string) {
    this.#format = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
  }

  wallTime(at: number): number {
    return at + offsetMs(this.#offset(at));
  }

  /** When the clock shows this, earliest first: never in the hour that it skips, twice in the one that it repeats. */
  instants(wall: number): number[] {
    const candidates = [wall - DAY, wall + DAY].map((near) => wall - offsetMs(this.#offset(near)));
    return [...new Set(candidates)].filter((at) => this.wallTime(at) === wall);
  }

  /** When the clock first shows this, or jumps past it. */
  reaches(wall: number): number {
    return this.instants(wall)[0] ?? this.reaches(wall + MINUTE);
  }

  /** ISO 8601 with this zone's offset, to the second. */
  write(at: number): string {
    return new Date(this.wallTime(at)).toISOString().slice(0, 19) + this.#offset(at);
  }

  #offset(at: number): string {
    return this.#format.format(at).match(/[+-]\d\d:\d\d/)?.[0] ?? "+00:00";
  }
}

/** From "Z", "+02", "+0200" or "+02:00". */
export function offsetMs(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = offset.match(/^([+-])(\d\d):?(\d\d)?$/) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}
