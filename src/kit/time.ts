export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Calls `listener` when the signal aborts, at once if it already has. Returns the function that stops listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener, { once: true });
  return () => signal.removeEventListener("abort", listener);
}

export const untilAborted = (signal: AbortSignal): Promise<void> => new Promise((done) => void onAbort(signal, done));

/** Resolves after `ms`, or as soon as the signal aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, ms);
    signal?.addEventListener("abort", finish);
  });
}

/** Rejects when the signal aborts, whether or not `work` pays it any heed. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(stopListening);
  });
}

/** Waits for `work`, but no longer than `ms`. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  const finished = new AbortController();
  await Promise.race([work, sleep(ms, finished.signal)]).finally(() => finished.abort());
}

export class TimeoutError extends Error {}

/**
 * Runs `work` with a signal that aborts after `ms` or with `parent`, and rejects at that moment.
 * `extend` starts the clock again, for work that proves it is alive. `Infinity` stops it until the next `extend`.
 */
export async function withDeadline<T>(
  ms: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal, extend: (ms: number) => void) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const { promise: aborted, reject } = deferred<never>();
  const abort = (reason: unknown): void => {
    controller.abort(reason);
    reject(reason);
  };
  let timer: NodeJS.Timeout | undefined;
  let running = true;
  const extend = (limit: number): void => {
    clearTimeout(timer);
    if (!running || limit === Number.POSITIVE_INFINITY) return;
    timer = setTimeout(() => abort(new TimeoutError(`no answer within ${duration(limit)}`)), limit);
  };
  parent?.throwIfAborted();
  const stopListening = parent && onAbort(parent, () => abort(parent.reason));
  extend(ms);
  try {
    return await Promise.race([aborted, work(controller.signal, extend)]);
  } finally {
    running = false;
    clearTimeout(timer);
    stopListening?.();
  }
}

/** Returns a function that runs the work it is given in order, one at a time. */
export function oneAtATime(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}

export interface Deferred<T> {
  promise: Promise<T>;
  resolve(value: T): void;
  reject(reason: unknown): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<T = void>(): Deferred<T> {
  const settlers: Omit<Deferred<T>, "promise"> = { resolve: () => {}, reject: () => {} };
  const promise = new Promise<T>((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
}

/** Doubles from `firstMs` with each failure, up to `maxMs`, less up to a fifth so that clients spread out. */
export const backoff = (failures: number, firstMs: number, maxMs: number): number =>
  Math.round(Math.min(maxMs, firstMs * 2 ** (failures - 1)) * (1 - Math.random() / 5));

/** For people: "45 s", "12 min", "3 h", "2 days". */
export function duration(ms: number): string {
  if (ms < 2 * MINUTE) return `${Math.round(ms / SECOND)} s`;
  if (ms < 2 * HOUR) return `${Math.round(ms / MINUTE)} min`;
  return ms < 2 * DAY ? `${Math.round(ms / HOUR)} h` : `${Math.round(ms / DAY)} days`;
}

/** Finer than `duration`, for how long a step took: "340 ms", "12.5 s", "3 min". */
export function elapsed(ms: number): string {
  if (ms < SECOND) return `${Math.max(0, Math.round(ms))} ms`;
  return ms < MINUTE ? `${(ms / SECOND).toFixed(1)} s` : duration(ms);
}

export const ago = (at: number): string =>
  Date.now() - at < 2 * MINUTE ? "just now" : `${duration(Date.now() - at)} ago`;

export function isTimezone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** A time in UTC that sorts, and that any file system takes in a name. */
export const fileTime = (ms: number): string => new Date(ms).toISOString().replaceAll(":", "-");
