import * as z from "zod";
import { oneLine, storable } from "../../kit/text.ts";
import { MAX_NAME_LENGTH } from "./types.ts";

export const deviceName = z
  .string()
  .trim()
  .max(MAX_NAME_LENGTH, `A device's name has at most ${MAX_NAME_LENGTH} characters.`)
  .transform((name) => storable(oneLine(name, MAX_NAME_LENGTH)))
  .default("");

// The first match counts: Edge also claims to be Chrome, Chrome to be Safari, and Android to be Linux.
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /AppleWebKit/ };
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  ChromeOS: /CrOS/,
  Mac: /Macintosh/,
  Linux: /Linux/,
};

/** Such as "Safari on iPhone". */
export function nameFrom(userAgent: string | null): string {
  const known = [BROWSERS, SYSTEMS].flatMap(
    (signs) => Object.entries(signs).find(([, sign]) => sign.test(userAgent ?? ""))?.[0] ?? [],
  );
  return known.join(" on ") || "Unnamed device";
}
