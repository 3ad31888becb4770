import { withImap } from "../../src/contracts/mail/imap.ts";
import { probeSmtp, tlsWarnings } from "../../src/contracts/mail/sign-in.ts";
import type { Identity, ProbeContext } from "../../src/contracts/probe.ts";
import { openInbox } from "./listen.ts";
import type { Settings } from "./settings.ts";

const NOBODY =
  'trusted_server is not set, so no sender is more than a guest, and only access = "open" lets one in. Set it to the first word of the Authentication-Results header that your provider adds';

export async function probe(settings: Settings, context: ProbeContext): Promise<Identity> {
  await withImap(settings, context, (client) => openInbox(client, settings));
  await probeSmtp(settings, context);
  return {
    identity: settings.address,
    warnings: [...tlsWarnings(settings), ...(settings.trusted_server ? [] : [NOBODY])],
  };
}
