import * as z from "zod";
import { defineAdapter } from "../../src/contracts/adapter.ts";
import { secret, url } from "../../src/contracts/settings.ts";

const BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";

/** An npub is five bits a symbol: the key, four bits of padding, then six symbols of checksum. */
function userId(written: string): string {
  const [, symbols] = written.match(new RegExp(`^npub1([${BECH32}]{52})\\w{6}$`)) ?? [];
  if (!symbols) return written;
  const bits = [...symbols].reduce((value, symbol) => (value << 5n) | BigInt(BECH32.indexOf(symbol)), 0n);
  return (bits >> 4n).toString(16).padStart(64, "0");
}

export const nostr = defineAdapter({
  type: "nostr",
  textOnly: true,
  guide: {
    title: "Nostr",
    help: "The bot needs a key of its own, and relays that accept private messages.",
    questions: {
      secret_key: { label: "Secret key", variable: "NOSTR_KEY", random: true },
      relays: { label: "Relays", example: "wss://relay.example" },
    },
  },
  settings: {
    secret_key: secret,
    relays: z.array(url("wss", "ws")).min(1, "must name at least one relay").max(20),
  },
  userId,
  probe: async ({ secret_key, relays }, context) => (await import("./probe.ts")).probe(secret_key, relays, context),
  load: async ({ secret_key, relays }, context) =>
    (await import("./adapter.ts")).createAdapter(secret_key, relays, context),
});
