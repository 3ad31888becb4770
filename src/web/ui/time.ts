// How every page writes a time: in the browser's language, on the 24-hour clock, with the year unless it is this one.

type Instant = number | string | Date;

interface Options {
  seconds?: boolean;
  /** The browser's, unless given. */
  timeZone?: string;
}

function dayParts(date: Date, timeZone?: string): Intl.DateTimeFormatOptions {
  const yearOf = (some: Date): string => some.toLocaleDateString("en", { year: "numeric", timeZone });
  return { year: yearOf(date) === yearOf(new Date()) ? undefined : "numeric", month: "short", day: "numeric" };
}

const clockParts = ({ seconds, timeZone }: Options): Intl.DateTimeFormatOptions => ({
  hour: "2-digit",
  minute: "2-digit",
  second: seconds ? "2-digit" : undefined,
  hourCycle: "h23",
  timeZone,
});

/** "Dec 25" */
export const day = (at: Instant): string => new Date(at).toLocaleDateString(undefined, dayParts(new Date(at)));

/** "20:43" */
export const clock = (at: Instant, options: Options = {}): string =>
  new Date(at).toLocaleTimeString(undefined, clockParts(options));

/** "Dec 25, 20:43" */
export const when = (at: Instant, options: Options = {}): string =>
  new Date(at).toLocaleString(undefined, { ...dayParts(new Date(at), options.timeZone), ...clockParts(options) });
