// Loopback is not authentication: any page in the owner's browser can reach it, and DNS can be made to point at it.
import { isIP, isIPv6 } from "node:net";
import type { Config } from "../contracts/config.ts";
import type { Host } from "../contracts/host.ts";
import { isInRanges } from "../kit/address-range.ts";

export type Site = Config["server"] & Pick<Host, "publicUrls">;

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1)$/;

const hostnameOf = (url: string): string => (URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, "") : "");

/** Any port will do, so that an SSH tunnel works. A bare address cannot have been rebound, so it needs no listing. */
export function isOwnHost(server: Site, host: string | null): boolean {
  const name = hostnameOf(`http://${host}`);
  if (LOOPBACK.test(name) || name === server.host.toLowerCase()) return true;
  return (
    (isIP(name) !== 0 && !LOOPBACK.test(server.host)) || server.publicUrls().some((url) => name === hostnameOf(url))
  );
}

export function isOwnOrigin(server: Site, headers: Headers): boolean {
  const origin = headers.get("origin");
  const host = headers.get("host");
  if (server.publicUrls().some((url) => origin === new URL(url).origin)) return true;
  // Browsers leave the header out of a page's own GET requests, and other clients always do.
  return isOwnHost(server, host) && (origin === null || origin === `http://${host}`);
}

/** What rate limits count by, and never who is let in. `X-Forwarded-For` is believed only from a trusted proxy. */
export function clientAddress(server: Site, peer: string, headers: Headers): string {
  const unmapped = (address: string): string => address.trim().replace(/^::ffff:(?=\d+\.)/, "");
  const direct = unmapped(peer);
  const proxied = server.publicUrls().length > 0 && isInRanges(direct, server.trusted_proxies);
  // The proxy appends the address that it saw. Earlier entries are the client's own word.
  const forwarded = unmapped(headers.get("x-forwarded-for")?.split(",").at(-1) ?? "");
  const address = proxied && isIP(forwarded) !== 0 ? forwarded : direct;
  return isIPv6(address) ? network64(address) : address;
}

/** One IPv6 customer has a whole /64 to pick addresses from. */
function network64(address: string): string {
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return `${groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(":")}::/64`;
}
