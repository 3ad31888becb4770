import { searchUids, withImap } from "../../src/contracts/mail/imap.ts";
import { fetchMails, type Mail } from "../../src/contracts/mail/read.ts";
import { probeSmtp, tlsWarnings } from "../../src/contracts/mail/sign-in.ts";
import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { openInbox } from "./listen.ts";
import type { Settings } from "./settings.ts";
import { checkerOf } from "./vouch.ts";

const SAMPLE = 5;
const FIX = "Set it to the first word of the Authentication-Results header that your provider adds to every mail";

export async function probe(settings: Settings, context: ProbeContext): Promise<Identity> {
  const latest = await withImap(settings, context, async (client) => {
    const { exists } = await openInbox(client, settings);
    return exists ? fetchMails(client, await searchUids(client, { seq: `${Math.max(1, exists - SAMPLE + 1)}:*` })) : [];
  });
  await probeSmtp(settings, context);
  return { identity: settings.address, warnings: [...tlsWarnings(settings), ...trustWarnings(settings, latest)] };
}

/** With the wrong name paw would ignore even its owner, and tell nobody. */
function trustWarnings({ trusted_server }: Settings, latest: Mail[]): string[] {
  if (!trusted_server) return [`trusted_server is not set, so no sender is more than a guest. ${FIX}`];
  const checkers = latest.map(({ header }) => checkerOf(header("authentication-results")));
  if (checkers.length === 0 || checkers.includes(trusted_server.toLowerCase())) return [];
  const named = [...new Set(checkers.filter(Boolean))].join(", ") || "no server";
  return [`the latest mail names ${named} and not trusted_server, so its senders are unverified. ${FIX}`];
}
