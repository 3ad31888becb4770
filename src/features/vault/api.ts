export { VaultInputError, VaultKeyError } from "./errors.ts";
export { type Filled, fillSecrets, type Outgoing } from "./fill.ts";
export type { SecretInfo } from "./types.ts";
export { checkedHosts, checkedValue, removeSecret, Vault } from "./vault.ts";
