import { RELOAD_PATH } from "../contracts/config.ts";
import { CommandError, EXIT } from "../contracts/errors.ts";
import type { Status } from "../contracts/events.ts";
import { readContact } from "../http/credentials.ts";
import { errorMessage } from "../kit/errors.ts";
import { isRecord } from "../kit/parse.ts";
import { SECOND } from "../kit/time.ts";

export class NotRunningError extends CommandError {}

export const notRunningOn = (home: string): CommandError =>
  new NotRunningError(`paw is not running on ${home}. Start it with \`paw start\`, or set PAW_HOME.`);

export const statusOf = (home: string): Promise<Status> => callDaemon(home, "/api/v1/status") as Promise<Status>;

export const isRunning = (home: string): Promise<boolean> =>
  statusOf(home).then(
    () => true,
    () => false,
  );

/** After an edit of the config. Resolves to a line that says what came of it. */
export const reloadDaemon = (home: string): Promise<string> =>
  callDaemon(home, RELOAD_PATH, {}).then(
    () => "The running paw has applied it.",
    (error) =>
      error instanceof NotRunningError
        ? "It applies when paw starts."
        : `The running paw has not applied it: ${errorMessage(error)}`,
  );

/** An owner's route of the daemon that runs on this home: a GET, or with a body a POST. */
export async function callDaemon(home: string, path: string, body?: object): Promise<unknown> {
  const notRunning = notRunningOn(home);
  const contact = readContact(home);
  if (!contact) throw notRunning;
  const response = await fetch(contact.url + path, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${contact.token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30 * SECOND),
  }).catch((error) => {
    throw error?.name === "TimeoutError" ? new CommandError(`paw does not answer at ${contact.url}.`) : notRunning;
  });
  const answer: unknown = await response.json().catch(() => undefined);
  if (!isRecord(answer) || response.status === 401) throw notRunning;
  if (response.ok) return answer;
  const isBadConfig = path === RELOAD_PATH && response.status === 400;
  throw new CommandError(String(answer.error), isBadConfig ? EXIT.config : EXIT.failed);
}
