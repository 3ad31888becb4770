// Tries a channel's or a provider's credentials at once, without starting anything.
import { errorMessage } from "../kit/errors.ts";
import type { Network } from "../kit/network.ts";
import { Redactor } from "../kit/redactor.ts";
import { Secret } from "../kit/secret.ts";
import { oneLine } from "../kit/text.ts";
import { SECOND, withDeadline } from "../kit/time.ts";
import { SetupError } from "./errors.ts";

const DEADLINE_MS = 15 * SECOND;
const MAX_TEXT_LENGTH = 500;

export interface ProbeContext {
  network: Network;
  signal: AbortSignal;
  /** Adds a secret that the settings do not hold in this form to those that are redacted. */
  conceal(secret: string): void;
}

export interface Identity {
  /** Who paw would be connected as, such as `@paw_bot`. */
  identity: string;
  /** What works less well than it could, each with its fix. */
  warnings?: string[];
}

export interface Offer {
  /** By the names that the provider knows. Absent when it will not list them. */
  models?: string[];
  warnings?: string[];
}

/** `refused`: the settings are surely wrong. Otherwise the other side could not be asked, and may work later. */
export type Probed<Found> = ({ ok: true } & Found) | { ok: false; refused: boolean; problem: string };

/**
 * Runs an `AdapterDefinition`'s or a `ProviderKind`'s `probe` under a deadline. It never throws, and its texts are
 * single lines that hold no secret of `settings`. `undefined`: this kind has nothing to try.
 */
export async function probe<Settings extends object, Found extends Identity | Offer>(
  kind: { probe?(settings: Settings, context: ProbeContext): Promise<Found> },
  settings: Settings,
  network: Network,
): Promise<Probed<Found> | undefined> {
  const { probe: attempt } = kind;
  if (!attempt) return undefined;
  const redactor = new Redactor();
  const conceal = (secret: string): void => redactor.add(secret);
  for (const value of Object.values(settings)) if (value instanceof Secret) conceal(value.reveal());
  const safe = (text: string): string => oneLine(redactor.redact(text), MAX_TEXT_LENGTH);
  try {
    const found = await withDeadline(DEADLINE_MS, undefined, (signal) =>
      attempt(settings, { network, signal, conceal }),
    );
    const identity = "identity" in found ? { identity: safe(found.identity) } : {};
    return { ok: true, ...found, ...identity, warnings: found.warnings?.map(safe) ?? [] };
  } catch (error) {
    const refused = error instanceof SetupError;
    return { ok: false, refused, problem: safe(errorMessage(error)) };
  }
}
