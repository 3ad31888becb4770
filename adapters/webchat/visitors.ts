import { createHmac, randomBytes } from "node:crypto";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { randomToken, Secret } from "../../src/kit/secret.ts";

/** A visitor's token is their id and its signature. Nothing is stored per visitor, and an id alone opens nothing. */
export class Visitors {
  readonly #key: string;

  private constructor(key: string) {
    this.#key = key;
  }

  static async load({ state, conceal }: Pick<AdapterContext, "state" | "conceal">): Promise<Visitors> {
    const key = String(await state.setOnce("signing_key", randomToken()));
    conceal(key);
    return new Visitors(key);
  }

  issue(): string {
    return this.#tokenOf(randomBytes(10).toString("hex"));
  }

  /** The visitor's id, if this channel issued the token. */
  identify(token = ""): string | undefined {
    const [id = ""] = token.split(".");
    return new Secret(this.#tokenOf(id)).matches(token) ? id : undefined;
  }

  #tokenOf(id: string): string {
    return `${id}.${createHmac("sha256", this.#key).update(id).digest("base64url")}`;
  }
}
