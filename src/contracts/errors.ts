import { errorCode, errorMessage } from "../kit/errors.ts";

/** The platform answered a send with a no, so the message surely did not arrive. */
export class SendError extends Error {
  constructor(
    /** "retry": try again later. "rejected": this message never will work. "auth": the credentials are wrong. */
    readonly kind: "retry" | "rejected" | "auth",
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }

  /** The usual meaning of an HTTP error status. */
  static fromStatus(status: number, message: string, retryAfterMs?: number): SendError {
    if (status === 401) return new SendError("auth", message);
    const passing = status === 408 || status === 429 || status >= 500;
    return new SendError(passing ? "retry" : "rejected", message, retryAfterMs);
  }
}

/** Thrown by `Adapter.run` when only the operator can help. The channel shows as failed and is seldom tried again. */
export class SetupError extends Error {}

export type BackendFailure =
  /** The key is missing, wrong or lacks permission. */
  | "auth"
  /** The account is out of credit. */
  | "quota"
  | "rate_limit"
  /** Unreachable, overloaded, a 5xx, a cut stream or a missed deadline. */
  | "unavailable"
  /** The request does not fit the model's context window. */
  | "overflow"
  /** This request was refused, or its answer is unusable; it says nothing about the provider's health. */
  | "invalid"
  /** Something must be installed or configured. The message says what. */
  | "setup";

export class BackendError extends Error {
  constructor(
    readonly kind: BackendFailure,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** Ends a request with this status and `{error: message}`. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const EXIT = { failed: 1, usage: 2, config: 78 } as const;

/** Ends a `paw` command with this message and no stack trace. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

/** Why a command could not write its output to a new file. */
export function cannotCreate(file: string, error: unknown): CommandError {
  const causes: Record<string, string> = {
    EEXIST: "it exists already. Name a new file",
    ENOENT: "its folder does not exist. Make that first",
  };
  return new CommandError(`Cannot write ${file}: ${causes[errorCode(error) ?? ""] ?? errorMessage(error)}.`);
}

/** The database cannot be written for now: a full disk, a lost connection. The same write may work later. */
export class StoreUnavailableError extends Error {}

/** A guard refused a model call, or a feature refused to `read` a message or `commit` a call. It says why, to the asker. */
export class DeniedError extends Error {}

/** A change that tools and routes both offer was refused. It fails a tool's `commit`, or ends a request with `status`. */
export class RefusedError extends DeniedError {
  constructor(
    message: string,
    readonly status: 400 | 404 | 409 | 429 = 400,
  ) {
    super(message);
  }
}

/** What was to be changed is no longer as the caller last saw it. */
export class ConflictError extends CommandError {}
