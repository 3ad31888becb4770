import SMTPConnection from "nodemailer/lib/smtp-connection";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import { abortable, deferred } from "../../kit/time.ts";
import { SendError } from "../errors.ts";
import { type Account, credentialsOf, serverOf } from "./account.ts";
import { dial, type Line, NO_TLS, WRONG_PASSWORD } from "./dial.ts";

type Step = <T>(start: (done: (error?: Error | null, result?: T) => void) => void) => Promise<T | undefined>;

/**
 * One attempt. Resolves to the recipients that the server refused while it took others. A `SendError` means that
 * nothing was sent; after any other error the mail may have been.
 */
export const submit = (account: Account, line: Line, to: string[], raw: Buffer): Promise<string[]> =>
  signedIn(account, line, async (connection, step) => {
    const envelope = { from: account.address, to, size: raw.length };
    const sent = await step<{ rejected: string[] }>((done) => connection.send(envelope, raw, done)).catch((error) => {
      const code = replyCode(error);
      const tooLarge = isRecord(error) && error.code === "EMESSAGE" && error.command === "MAIL FROM";
      if (code === undefined && !tooLarge) throw error;
      const kind = code === 530 ? "auth" : code && code < 500 ? "retry" : "rejected";
      throw new SendError(kind, `the SMTP server refused the mail (${errorMessage(error)})`);
    });
    return sent?.rejected ?? [];
  });

/** Signs in and leaves. Throws `SendError`, whose kind is "auth" when the settings are surely wrong. */
export const checkSmtp = (account: Account, line: Line): Promise<void> => signedIn(account, line, async () => {});

async function signedIn<T>(
  account: Account,
  line: Line,
  work: (connection: SMTPConnection, step: Step) => Promise<T>,
): Promise<T> {
  const server = serverOf(account, "smtp");
  const { host, port, security } = server;
  const socket = await dial(server, line).catch((error) => {
    throw new SendError("retry", errorMessage(error));
  });
  const connection = new SMTPConnection({
    host,
    port,
    connection: socket,
    secure: security === "tls",
    secured: security === "tls",
    requireTLS: security === "starttls",
    ignoreTLS: security === "none",
  });
  const broken = deferred<never>();
  broken.promise.catch(() => {});
  connection.on("error", broken.reject).once("end", () => broken.reject(new Error("the connection ended")));
  const step: Step = <R>(start: Parameters<typeof step<R>>[0]) => {
    const { promise, resolve, reject } = deferred<R | undefined>();
    start((error, result) => (error ? reject(error) : resolve(result)));
    return abortable(Promise.race([promise, broken.promise]), line.signal);
  };
  try {
    await step((done) => connection.connect(done))
      .then(() => connection.allowsAuth && step((done) => connection.login(credentialsOf(account), done)))
      .catch((error) => Promise.reject(notSignedIn(host, error)));
    const result = await work(connection, step);
    connection.quit();
    return result;
  } catch (error) {
    connection.close();
    throw error;
  }
}

const replyCode = (error: unknown): number | undefined =>
  isRecord(error) && typeof error.responseCode === "number" ? error.responseCode : undefined;

function notSignedIn(host: string, error: unknown): SendError {
  const { code, command } = isRecord(error) && (replyCode(error) ?? 0) >= 500 ? error : { code: "", command: "" };
  if (code === "EAUTH") return new SendError("auth", `the SMTP server ${host} ${WRONG_PASSWORD}`);
  if (command === "STARTTLS") return new SendError("auth", `the SMTP server ${host} ${NO_TLS}`);
  return new SendError("retry", `cannot sign in to the SMTP server ${host} (${errorMessage(error)})`);
}
