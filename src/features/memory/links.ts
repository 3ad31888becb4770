// Accounts that are one person's. A link joins memories and nothing else: each account keeps its own role.
import type { Act, ChatCommand } from "../../contracts/command.ts";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import { holdLock, type Tx } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import { newId } from "../../kit/id.ts";
import { RateLimit } from "../../kit/rate.ts";
import { fingerprint, randomCode } from "../../kit/secret.ts";
import { codeSpan } from "../../kit/text.ts";
import { duration, MINUTE } from "../../kit/time.ts";
import { during, record } from "../audit/api.ts";
import { linkedTo } from "./spaces.ts";

const CODE_LENGTH = 10;
const VALID_MS = 10 * MINUTE;
const MAX_TRIES = 5;
const MAX_ACCOUNTS = 8;
/** One for all, since a link rewrites the rows of two people. */
const LOCK = "memory links";

type Sender = Pick<Host, "send">;

const named = (accounts: string[]): string => accounts.map(codeSpan).join(", ");

export function linkCommands(host: Sender): ChatCommand[] {
  const tries = new RateLimit(MAX_TRIES, VALID_MS);
  const link: Act = async ({ argument, turn }, tx) => {
    if (!turn.message.direct) {
      await takeCode(tx, argument);
      return "Use /link in a private chat. A code that was shown in a group no longer works.";
    }
    if (argument === "") return offer(tx, turn);
    if (!tries.take(turn.caller.id)) return `That was too many tries. Wait ${duration(VALID_MS)}.`;
    return accept(host, tx, turn, argument);
  };
  return [
    { name: "link", description: "Share your memory with another account of yours", role: "member", inTurn: link },
    { name: "unlink", description: "Stop sharing memory with your other accounts", role: "member", inTurn: leave },
  ];
}

async function offer(tx: Tx, { caller, message }: Turn): Promise<string> {
  const code = randomCode(CODE_LENGTH);
  await tx.run("DELETE FROM memory_codes WHERE account = ? OR expires_at < ?", caller.id, Date.now());
  await tx.run(
    "INSERT INTO memory_codes (account, fingerprint, address, expires_at) VALUES (?, ?, ?, ?)",
    ...[caller.id, fingerprint(code), JSON.stringify(message.from), Date.now() + VALID_MS],
  );
  const linked = await linkedTo(tx, caller.id);
  return [
    `Within ${duration(VALID_MS)}, send ${codeSpan(`/link ${code}`)} to me in private from your other account.`,
    "Whoever does so shares your memories and can search your conversations, so give it to nobody.",
    ...(linked.length > 0 ? [`Linked already: ${named(linked)}.`] : []),
  ].join(" ");
}

function takeCode(tx: Tx, typed: string): Promise<{ account: string; address: string } | undefined> {
  const code = typed
    .normalize("NFKC")
    .toUpperCase()
    .replace(/[^A-Z\d]/g, "");
  const sql = "DELETE FROM memory_codes WHERE fingerprint = ? AND expires_at > ? RETURNING account, address";
  return tx.get(sql, fingerprint(code), Date.now());
}

async function accept(host: Sender, tx: Tx, turn: Turn, typed: string): Promise<string> {
  const { id: user } = turn.caller;
  await holdLock(tx, LOCK);
  const offered = await takeCode(tx, typed);
  if (!offered) return "That code is wrong, used or expired. Send /link from your other account for a new one.";
  const { account, address } = offered;
  if (account === user) return "That code was for your other account. Send /link for a new one.";
  const accounts = new Set([user, account, ...(await linkedTo(tx, user)), ...(await linkedTo(tx, account))]);
  if (accounts.size > MAX_ACCOUNTS)
    return `At most ${MAX_ACCOUNTS} accounts can be linked. Send /unlink from one first.`;
  const person = newId();
  const sql = `INSERT INTO memory_links (account, person) VALUES (?, ?)
    ON CONFLICT (account) DO UPDATE SET person = excluded.person`;
  for (const each of accounts) await tx.run(sql, each, person);
  await record(tx, { ...during(turn), kind: "privacy", action: "linked", subject: account });
  const notice = (to: string): string =>
    `You now share memories with ${named([...accounts].filter((each) => each !== to))}. If that is not you, send /unlink.`;
  await host.send(tx, finalMessage(JSON.parse(address), notice(account)));
  return notice(user);
}

const leave: Act = async ({ turn }, tx) => {
  const { id: user } = turn.caller;
  if ((await linkedTo(tx, user)).length === 0) return "This account is linked to no other.";
  await unlink(tx, user);
  await record(tx, { ...during(turn), kind: "privacy", action: "unlinked", subject: user });
  return "Unlinked. Each account keeps the memories that were stored from it.";
};

export async function unlink(tx: Tx, account: string): Promise<void> {
  await holdLock(tx, LOCK);
  const others = await linkedTo(tx, account);
  for (const each of others.length === 1 ? [account, ...others] : [account]) {
    await tx.run("DELETE FROM memory_links WHERE account = ?", each);
  }
  await tx.run("DELETE FROM memory_codes WHERE account = ?", account);
}
