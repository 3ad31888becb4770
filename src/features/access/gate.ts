import type { Admission, Arrival } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import type { Approach } from "../../contracts/message.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { RateLimit } from "../../kit/rate.ts";
import { HOUR, MINUTE } from "../../kit/time.ts";
import { record } from "../audit/api.ts";
import { codeIn, redeem } from "./owner-code.ts";
import { findPerson, type Standing, savePerson } from "./people.ts";
import { API_OWNER, roleOf } from "./role.ts";
import type { settings } from "./settings.ts";

const WRONG_CODE =
  "That pairing code is wrong or has been used. `paw access list` shows the current one, if there is any.";
const UNVERIFIED = "paw cannot tell who you are here. Log in to your account on this network, then write again.";

/** Gives each sender a role, or turns them away. The same rules hold in groups and in private chats. */
export class Gate {
  /** Strangers cannot make paw send much: a few notices each, and not many in all. */
  readonly #noticesEach = new RateLimit(1, HOUR);
  readonly #codeNoticesEach = new RateLimit(3, HOUR);
  readonly #noticesInAll = new RateLimit(30, MINUTE);

  constructor(private readonly host: Host<typeof settings>) {}

  async admit(arrival: Arrival, tx: Tx): Promise<Admission> {
    const { message, user } = arrival;
    const { config } = this.host;
    const rules = config.channels[message.from.channel];
    if (!rules) return { ignore: "its channel is not configured" };
    if (message.from.channel === API_OWNER.channel) return { role: "owner" };

    const offered = codeIn(message.text);
    if (offered && (await redeem(tx, config, offered.code))) return this.#crown(arrival, tx);
    const standing = await this.#standing(user, tx);
    const role = roleOf(message, rules, standing);
    if (role) return { role };
    if (standing === "denied") return { ignore: "denied by the owner" };
    if (rules.access === "allowlist") return { ignore: "not on the allowlist" };
    if (message.sender.maxRole === "guest") {
      return {
        ignore: "the platform does not vouch for the sender",
        notice: this.#notice(arrival, this.#noticesEach, UNVERIFIED),
      };
    }
    return this.#ask(arrival, offered?.explicit ?? false, tx);
  }

  /** Under pairing a stranger is welcome in a private chat, since that is where they ask or give the code. */
  async welcomes(approach: Approach, reader: Reader): Promise<boolean> {
    const { from, sender, direct } = approach;
    const rules = this.host.config.channels[from.channel];
    if (!rules) return false;
    const standing = await this.#standing(`${from.channel}:${sender.id}`, reader);
    if (roleOf(approach, rules, standing)) return true;
    return direct && rules.access === "pairing" && standing !== "denied" && sender.maxRole !== "guest";
  }

  async #standing(user: string, reader: Reader): Promise<Standing | undefined> {
    return this.host.config.owners.includes(user) ? "owner" : (await findPerson(reader, user))?.status;
  }

  async #crown({ message, user }: Arrival, tx: Tx): Promise<Admission> {
    const { direct, sender, from } = message;
    this.host.changed(tx);
    // Others may have seen the code, so it is spent all the same.
    if (!direct || (sender.maxRole ?? "owner") !== "owner") {
      tx.afterCommit(() =>
        this.host.log.warn(
          "the pairing code was sent in a group or without proof of identity. `paw access list` shows a new one",
        ),
      );
      const notice = "An owner cannot pair from here, and that code is now spent. `paw access list` shows a new one.";
      return { ignore: "a pairing code that could not be accepted", notice: direct ? notice : undefined };
    }
    await savePerson(tx, user, "owner", { name: sender.name, privateChat: from });
    await record(tx, { kind: "access", action: "paired", subject: user, actor: user, detail: "as the first owner" });
    tx.afterCommit(() => this.host.log.info(`${user} is now the owner`));
    return {
      ignore: "paired as the first owner",
      notice: "Paired. You are now the owner of this paw. Say hello, or try /help.",
    };
  }

  async #ask(arrival: Arrival, triedCode: boolean, tx: Tx): Promise<Admission> {
    const { message, user } = arrival;
    await savePerson(tx, user, "pending", {
      name: message.sender.name,
      privateChat: message.direct ? message.from : undefined,
    });
    this.host.changed(tx);
    const waiting =
      `This paw is private. Its owner can let you in on the dashboard, or with \`paw access approve ${user}\`.\n\n` +
      "If it is yours, send `/pair CODE` with the code that it printed at start.";
    const notice = triedCode
      ? this.#notice(arrival, this.#codeNoticesEach, WRONG_CODE)
      : this.#notice(arrival, this.#noticesEach, waiting);
    return { ignore: "waiting for the owner's approval", notice };
  }

  #notice({ message, user }: Arrival, limit: RateLimit, text: string): string | undefined {
    return message.direct && limit.wait(user) === 0 && this.#noticesInAll.take("") && limit.take(user)
      ? text
      : undefined;
  }
}
