import { useAddress } from "../../../web/ui/address.ts";

export const HOME = "#/conversations";

export const linkTo = (conversation: string): string => `${HOME}/${encodeURIComponent(conversation)}`;

/** The conversation that the address names, or "". */
export function useOpened(): string {
  const written = useAddress().slice(HOME.length + 1);
  try {
    return decodeURIComponent(written);
  } catch {
    return "";
  }
}
