import { type DoctorContext, explain, type Finding, fail, ok } from "../../contracts/doctor.ts";
import { plural } from "../../kit/text.ts";
import { VaultKeyError } from "./errors.ts";
import { findKey } from "./key.ts";
import { Vault } from "./vault.ts";

export async function examine({ home, environment, store }: DoctorContext): Promise<Finding[]> {
  if (!store) return [];
  const place = { home, environment, store };
  const vault = new Vault(place);
  try {
    const key = findKey(place);
    const secrets = await vault.reveal((await vault.list()).map(({ name }) => name));
    return secrets.length > 0
      ? [ok("vault", `the key in ${key?.source} opens its ${plural(secrets.length, "secret")}`)]
      : [];
  } catch (error) {
    if (!(error instanceof VaultKeyError)) throw error;
    return [fail("vault", ...explain(error.message, "Check the key's file and its owner."))];
  }
}
