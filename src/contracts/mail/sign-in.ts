import { SendError, SetupError } from "../errors.ts";
import { type Account, serverOf } from "./account.ts";
import type { Line } from "./dial.ts";
import { checkSmtp } from "./smtp.ts";

/** For a probe: throws `SetupError` when the settings are surely wrong. */
export const probeSmtp = (account: Account, line: Line): Promise<void> =>
  checkSmtp(account, line).catch((error) => {
    throw error instanceof SendError && error.kind === "auth" ? new SetupError(error.message) : error;
  });

export const tlsWarnings = (account: Account): string[] =>
  (["imap", "smtp"] as const)
    .filter((protocol) => account[protocol])
    .map((protocol) => serverOf(account, protocol))
    .filter(({ loopback, security }) => security === "none" && !loopback)
    .map(({ host, port }) => `the password and the mail go to ${host}:${port} unencrypted. Remove tls = false`);
