import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import type { RequestOptions } from "../../src/kit/network.ts";
import { fingerprint } from "../../src/kit/secret.ts";
import { oneLine } from "../../src/kit/text.ts";
import { MINUTE, SECOND, withDeadline } from "../../src/kit/time.ts";
import type { Settings } from "./settings.ts";

const SCOPES = ["chat:read", "chat:edit"];
/** A token this new was not refused for its age, so another would fare no better. */
const FRESH_MS = MINUTE;

/** `origin` stands for the config's tokens, so that new ones there replace what is stored. */
const Held = z.object({ origin: z.string(), access: z.string(), refresh: z.string().optional(), at: z.number() });
type Held = z.infer<typeof Held>;
const Grant = z.object({ access_token: z.string().regex(/^\S+$/), refresh_token: z.string().optional() });
const Validity = z.object({ login: z.string(), scopes: z.array(z.string()).nullable() });
const Complaint = z.object({ message: z.string() }).catch({ message: "no reason given" });

export const accessTokenOf = ({ token }: Settings): string => token.reveal().replace(/^oauth:/i, "");

export function refusedToken(why: string, renewable: boolean): SetupError {
  const keep = renewable ? "" : ", and set refresh_token so that paw can renew it";
  return new SetupError(`Twitch refused the token (${why}). Make a new one with ${SCOPES.join(" and ")}${keep}`);
}

/** The access token in force. Without `client_id`, Twitch's authorisation server is never contacted. */
export class Tokens {
  private constructor(
    private held: Held,
    private readonly settings: Settings,
    private readonly context: AdapterContext,
  ) {
    this.#conceal();
  }

  static async load(settings: Settings, context: AdapterContext): Promise<Tokens> {
    if (settings.refresh_token && !settings.client_id) {
      throw new Error("refresh_token needs client_id, from the application that made the token");
    }
    const access = accessTokenOf(settings);
    const refresh = settings.refresh_token?.reveal();
    const origin = fingerprint(`${access} ${refresh}`);
    const stored = Held.safeParse(await context.state.get("tokens")).data;
    context.conceal(access);
    return new Tokens(stored?.origin === origin ? stored : { origin, access, refresh, at: 0 }, settings, context);
  }

  get access(): string {
    return this.held.access;
  }

  /** Twitch requires this of an application at each start and every hour. Chat goes on when it gets no answer. */
  async validate(): Promise<void> {
    const { client_id, username } = this.settings;
    if (!client_id) return;
    const answer = await this.#call(
      "validate",
      { headers: { authorization: `OAuth ${this.access}` } },
      this.context.signal,
    ).catch((error) => this.context.log.debug(`could not validate the token: ${errorMessage(error)}`));
    if (answer?.status === 401) return this.renew("it has expired or was revoked");
    const validity = Validity.safeParse(answer?.body).data;
    if (!validity) return;
    const missing = SCOPES.filter((scope) => !validity.scopes?.includes(scope));
    if (missing.length > 0)
      throw new SetupError(`the token lacks ${missing.join(" and ")}. Make one with both chat scopes`);
    if (validity.login !== username) {
      throw new SetupError(
        `the token belongs to ${validity.login}, not ${username}. Make one while logged in as the bot`,
      );
    }
  }

  /** Replaces a token that Twitch refused, or throws. */
  async renew(why: string): Promise<void> {
    const { client_id, client_secret } = this.settings;
    const { origin, refresh, at } = this.held;
    if (!client_id || !refresh || Date.now() - at < FRESH_MS) {
      throw refusedToken(why, refresh !== undefined);
    }
    const form = new URLSearchParams({ grant_type: "refresh_token", refresh_token: refresh, client_id });
    if (client_secret) form.set("client_secret", client_secret.reveal());
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    // A refresh token may work only once, so a restart of the channel does not cut this call short.
    const { status, body } = await this.#call("token", { headers, body: form.toString() }, undefined);
    if ([400, 401, 403].includes(status)) {
      const reason = oneLine(Complaint.parse(body).message, 200);
      throw new SetupError(
        `Twitch will not renew the token (${reason}). Check client_id, client_secret and refresh_token`,
      );
    }
    const grant = Grant.safeParse(body).data;
    if (!grant) throw new Error(`the token could not be renewed (${status})`);
    this.held = { origin, access: grant.access_token, refresh: grant.refresh_token ?? refresh, at: Date.now() };
    this.#conceal();
    await this.context.state.set("tokens", this.held);
  }

  #call(
    path: string,
    options: RequestOptions,
    parent: AbortSignal | undefined,
  ): Promise<{ status: number; body: unknown }> {
    return withDeadline(15 * SECOND, parent, async (signal) => {
      const response = await this.context.network.request(`${this.settings.auth_url}/${path}`, { ...options, signal });
      return { status: response.status, body: await response.json() };
    });
  }

  #conceal(): void {
    for (const token of [this.held.access, this.held.refresh]) if (token) this.context.conceal(token);
  }
}
