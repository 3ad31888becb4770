// Anyone can write any From header. The server that took the mail in checks it, and says so in a header (RFC 8601).
import { domainOf } from "../../src/contracts/mail/account.ts";

const MAX_HEADER_LENGTH = 4000;
const QUOTED = /"[^"();\\]*"/g;
const INNERMOST_COMMENT = /\([^()]*\)/g;

/** `results` are the Authentication-Results headers. Servers add theirs on top, so any below may be the sender's own. */
export function isVouchedFor(address: string, results: string[], trusted: string | undefined): boolean {
  const [server = [], ...checks] = clausesOf(results[0] ?? "");
  if (!trusted || server[0] !== trusted.toLowerCase()) return false;
  const domain = domainOf(address);
  const dmarc = checks.filter(([result]) => result?.startsWith("dmarc=") && result !== "dmarc=none");
  if (dmarc.length > 0)
    return dmarc.every((words) => words[0] === "dmarc=pass" && words.includes(`header.from=${domain}`));
  // SPF speaks of the envelope and not of From, so without DMARC it takes the domain's own signature.
  const signers = [`header.d=${domain}`, `header.i=@${domain}`];
  return checks.some((words) => words[0] === "dkim=pass" && signers.some((signer) => words.includes(signer)));
}

export const checkerOf = (results: string[]): string | undefined => clausesOf(results[0] ?? "")[0]?.[0] || undefined;

/** Servers copy the sender's words into comments and quotes. Where those could pass for a result, there are no clauses. */
function clausesOf(header: string): string[][] {
  if (header.length > MAX_HEADER_LENGTH) return [];
  let bare = header.toLowerCase().replace(QUOTED, "_");
  if (/["\\]/.test(bare)) return [];
  for (let before = ""; before !== bare; ) [before, bare] = [bare, bare.replace(INNERMOST_COMMENT, " ")];
  return /[()]/.test(bare) ? [] : bare.split(";").map((clause) => clause.trim().split(/\s+/));
}
