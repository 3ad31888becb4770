import { decode, npubEncode, nsecEncode } from "nostr-tools/nip19";
import { getPublicKey } from "nostr-tools/pure";
import { SetupError } from "../../src/contracts/errors.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { hex } from "./event.ts";

export interface Keys {
  secret: Uint8Array;
  pubkey: string;
  npub: string;
}

/** Both spellings of the key are concealed, whichever the config has. */
export function readKeys(key: Secret, conceal: (secret: string) => void): Keys {
  try {
    const written = key.reveal().toLowerCase();
    const decoded = hex.safeParse(written).success
      ? { type: "nsec", data: Buffer.from(written, "hex") }
      : decode(written);
    if (decoded.type !== "nsec" || !(decoded.data instanceof Uint8Array)) throw new TypeError("not a secret key");
    const secret = new Uint8Array(decoded.data);
    const pubkey = getPublicKey(secret);
    conceal(nsecEncode(secret));
    conceal(Buffer.from(secret).toString("hex"));
    return { secret, pubkey, npub: npubEncode(pubkey) };
  } catch {
    // The library's own message would quote the key.
    throw new SetupError("secret_key is not a secret key. It must start with nsec1, or be 64 hexadecimal digits");
  }
}

/** The public key behind an `npub` or `nprofile`. */
export function pubkeyIn(code: string): string | undefined {
  try {
    const { type, data } = decode(code);
    return type === "npub" ? data : type === "nprofile" ? data.pubkey : undefined;
  } catch {
    return undefined;
  }
}
