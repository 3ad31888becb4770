import { isIP, type Socket } from "node:net";
import tls from "node:tls";
import { ImapFlow, type ImapTransport, type MailboxObject } from "imapflow";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import { atMost, MINUTE, SECOND, withDeadline } from "../../kit/time.ts";
import { SetupError } from "../errors.ts";
import { type Account, credentialsOf, serverOf } from "./account.ts";
import { dial, type Line, NO_TLS, WRONG_PASSWORD } from "./dial.ts";

const MAX_RESPONSE_BYTES = 32 * 2 ** 20;

/** A client that has signed in. Throws `SetupError` when the settings are surely wrong. */
export async function openImap(account: Account, line: Line): Promise<ImapFlow> {
  const server = serverOf(account, "imap");
  const { host, port, security } = server;
  const client = new ImapFlow({
    host,
    port,
    secure: security === "tls",
    doSTARTTLS: security === "starttls",
    auth: credentialsOf(account),
    transport: over(await dial(server, line), host),
    logger: false,
    disableAutoIdle: true,
    disableCompression: true,
    maxLiteralSize: MAX_RESPONSE_BYTES,
    maxResponseSize: MAX_RESPONSE_BYTES,
  });
  // Whatever breaks the connection also fails the command in progress, or the next.
  client.on("error", () => {});
  try {
    await client.connect();
    return client;
  } catch (error) {
    client.close();
    const { authenticationFailed, serverResponseCode, responseStatus } = isRecord(error) ? error : {};
    if (authenticationFailed && responseStatus === "NO" && !/UNAVAILABLE|LIMIT|INUSE/.test(String(serverResponseCode)))
      throw new SetupError(`the IMAP server ${host} ${WRONG_PASSWORD}`);
    if (/does not support STARTTLS/i.test(errorMessage(error)))
      throw new SetupError(`the IMAP server ${host} ${NO_TLS}`);
    throw new Error(`cannot sign in to the IMAP server ${host} (${imapMessage(error)})`);
  }
}

/** Runs `work` on a connection of its own, for a minute at most. */
export const withImap = <T>(account: Account, line: Line, work: (client: ImapFlow) => Promise<T>): Promise<T> =>
  withDeadline(MINUTE, line.signal, async (signal) => {
    const client = await openImap(account, { network: line.network, signal });
    try {
      return await work(client);
    } catch (error) {
      throw isRecord(error) && error.responseText ? new Error(`The mail server said: ${imapMessage(error)}`) : error;
    } finally {
      await atMost(SECOND, Promise.allSettled([client.logout()]));
      client.close();
    }
  });

/** `undefined` when there is no such folder. Reading from one that is open read-only marks nothing as seen. */
export const openFolder = (client: ImapFlow, folder: string, readOnly = true): Promise<MailboxObject | undefined> =>
  client.mailboxOpen(folder, { readOnly }).catch((error) => {
    if (isRecord(error) && error.mailboxMissing) return undefined;
    throw error;
  });

/** The library answers a failed search with `false`, which must not pass for "nothing". */
export async function searchUids(client: ImapFlow, query: Parameters<ImapFlow["search"]>[0]): Promise<number[]> {
  const found = await client.search(query, { uid: true });
  if (!Array.isArray(found)) throw new Error("the mail server could not search the folder");
  return found.sort((a, b) => a - b);
}

/** The library's own message for a refusal is "Command failed". */
export const imapMessage = (error: unknown): string =>
  isRecord(error) && typeof error.responseText === "string" ? error.responseText : errorMessage(error);

/** Hands the library a socket that is connected already, so that paw's proxy settings hold. */
const over = (socket: Socket, host: string): ImapTransport => ({
  connect(_to, onConnect) {
    setImmediate(onConnect);
    return socket;
  },
  upgrade: (_plain, _to, onSecure) =>
    tls.connect({ socket, host, servername: isIP(host) ? undefined : host }, onSecure),
});
