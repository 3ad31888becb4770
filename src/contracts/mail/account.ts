// One mail account, as the mail tools and the email channel both configure it. This file is always loaded.
import * as z from "zod";
import { secret, text, type Values } from "../settings.ts";

/** Narrower than the standard: no quotes, comments or lists, so it is one recipient wherever it is put. */
export const ADDRESS = /^[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[a-z\d][a-z\d.-]{0,252}$/i;

export const address = text.regex(ADDRESS, 'must be one bare address, such as "ann@example.org"');

export const line = (max: number): z.ZodString => text.max(max).regex(/^[^\p{Cc}\p{Zl}\p{Zp}]*$/u, "must be one line");

const SERVER = /^(?:(?:imap|smtp)(s?):\/\/)?(?:([\w.-]+)|\[([\da-f:.]+)\])(?::([1-9]\d{0,4}))?$/i;

const server = (protocol: Protocol): z.ZodType<string> =>
  text.refine(
    (value) => SERVER.test(value) && Number(SERVER.exec(value)?.[4] ?? 0) <= 65_535,
    `must be HOST or HOST:PORT, such as "${protocol}.example.org"`,
  );

export const accountSettings = {
  address,
  name: line(100).optional(),
  username: line(320).optional(),
  password: secret,
  imap: server("imap"),
  smtp: server("smtp"),
  tls: z.boolean().optional(),
};

export type Account = Omit<Values<typeof accountSettings>, "smtp"> & { smtp?: string };
export type Protocol = "imap" | "smtp";

export interface Server {
  host: string;
  port: number;
  loopback: boolean;
  /** "starttls" is never optional: a server that does not offer it gets no password. */
  security: "tls" | "starttls" | "none";
}

const TLS_PORTS = { imap: 993, smtp: 465 };

export function serverOf(account: Account, protocol: Protocol): Server {
  const [, scheme, name, ipv6, written] = SERVER.exec(account[protocol] ?? "") ?? [];
  const host = name ?? ipv6;
  if (!host) throw new Error(`${protocol} is not set for ${account.address}`);
  const port = Number(written ?? TLS_PORTS[protocol]);
  const loopback = /^(localhost|127(\.\d{1,3}){3}|::1)$/i.test(host);
  if (scheme || port === TLS_PORTS[protocol]) return { host, port, loopback, security: "tls" };
  return { host, port, loopback, security: (account.tls ?? !loopback) ? "starttls" : "none" };
}

export const credentialsOf = ({ username, address, password }: Account): { user: string; pass: string } => ({
  user: username ?? address,
  pass: password.reveal(),
});

export const domainOf = (address: string): string => address.slice(address.lastIndexOf("@") + 1).toLowerCase();
