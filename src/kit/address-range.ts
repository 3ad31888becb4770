// Ranges of IP addresses, each written as an address or as ADDRESS/BITS.
import { BlockList, isIP, isIPv6 } from "node:net";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIPv6(address) ? "ipv6" : "ipv4");

function parse(range: string): { address: string; bits: number } | undefined {
  const [, address = "", written] = range.match(/^([\da-f.:]+)(?:\/(\d{1,3}))?$/i) ?? [];
  const all = isIPv6(address) ? 128 : 32;
  const bits = Number(written ?? all);
  return isIP(address) !== 0 && bits <= all ? { address, bits } : undefined;
}

export const isAddressRange = (range: string): boolean => parse(range) !== undefined;

export function isInRanges(candidate: string, ranges: string[]): boolean {
  const list = new BlockList();
  for (const { address, bits } of ranges.flatMap((range) => parse(range) ?? [])) {
    list.addSubnet(address, bits, familyOf(address));
  }
  return list.check(candidate, familyOf(candidate));
}
