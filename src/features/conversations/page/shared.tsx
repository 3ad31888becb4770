import { useAddress } from "../../../web/ui/address.ts";

export const HOME = "#/conversations";

export const linkTo = (conversation: string): string => `${HOME}/${encodeURIComponent(conversation)}`;

/** Empty values are left out. */
export const withQuery = (path: string, values: Record<string, string | number | undefined>): string =>
  `${path}?${new URLSearchParams(Object.entries(values).flatMap(([key, value]) => (value ? [[key, String(value)]] : [])))}`;

/** The conversation that the address names, or "". */
export function useOpened(): string {
  const written = useAddress().slice(HOME.length + 1);
  try {
    return decodeURIComponent(written);
  } catch {
    return "";
  }
}
