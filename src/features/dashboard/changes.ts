import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { API_OWNER } from "../access/api.ts";
import { type Entry, record } from "../audit/api.ts";

export const audited = (host: Host, entry: Omit<Entry, "kind" | "actor">): Promise<void> =>
  host.store.write((tx) => record(tx, { kind: "config", actor: API_OWNER.user, ...entry }));

/** Rewords the `FILE:LINE: ` that each of a config's problems starts with. */
export const reworded =
  (place: (line: number) => string) =>
  (error: unknown): never => {
    if (!(error instanceof HttpError)) throw error;
    throw new HttpError(
      error.status,
      error.message.replace(/^.*?:(\d+): /gm, (_, line) => place(Number(line))),
    );
  };
