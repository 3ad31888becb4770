import type { Adapter, AdapterContext, Limits } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { deferred, HOUR, MINUTE, SECOND, sleep } from "../../src/kit/time.ts";
import { Chat, type Line, LoginRefused } from "./chat.ts";
import { fromLine } from "./inbound.ts";
import { Outbound } from "./outbound.ts";
import { render } from "./render.ts";
import { Rooms } from "./rooms.ts";
import type { Settings } from "./settings.ts";
import { Tokens } from "./tokens.ts";

// Those of an account that is no moderator, with a little to spare for jitter on the way.
const LIMITS: Limits = {
  pace: [
    { scope: "chat", count: 1, perMs: 1.2 * SECOND },
    { scope: "channel", count: 20, perMs: 31 * SECOND },
  ],
  resendSafeMs: 0,
  stallMs: 1.5 * MINUTE,
};

export async function createAdapter(settings: Settings, context: AdapterContext): Promise<Adapter<string>> {
  const { username } = settings;
  const { signal } = context;
  const tokens = await Tokens.load(settings, context);
  const rooms = new Rooms(settings.join.length > 0 ? settings.join : [username], username, report);
  let outbound: Outbound | undefined;

  function report(): void {
    if (rooms.problems.length > 0) context.health("degraded", `${rooms.problems.join("; ")}. paw keeps trying`);
    else if (rooms.settled) context.health("connected", `@${username}`);
  }

  async function converse(): Promise<void> {
    const chat = new Chat(username, tokens.access);
    const sending = new Outbound(chat);
    const welcomed = deferred();
    outbound = sending;
    async function onLine(line: Line): Promise<void> {
      if (line.command === "001") welcomed.resolve();
      rooms.see(line);
      sending.see(line);
      const message = line.command === "PRIVMSG" && fromLine(line, context.channel, username);
      if (message) await context.publish([message]);
    }
    await Promise.race([
      chat.hold(context.network, settings.url, { signal, onLine, onPong: report }),
      welcomed.promise.then(() => rooms.keepJoined(chat, signal)),
      welcomed.promise.then(validateHourly),
    ]).finally(() => sending.close());
  }

  async function validateHourly(): Promise<void> {
    for (;;) {
      await sleep(HOUR, signal);
      if (signal.aborted) return;
      await tokens.validate();
    }
  }

  return {
    limits: LIMITS,
    async run() {
      await tokens.validate();
      await converse().catch(async (error) => {
        if (!(error instanceof LoginRefused)) throw error;
        await tokens.renew(error.message);
        throw new Error("the token has been renewed. Reconnecting");
      });
    },
    render,
    async send(delivery, deadline) {
      const room = `#${delivery.to.chat.replace(/^#/, "").toLowerCase()}`;
      const standing = rooms.standing(room);
      if (standing === "unknown") throw new SendError("rejected", `${room} is not listed in join`);
      if (standing === "absent" || !outbound) throw new SendError("retry", `not in ${room} yet`);
      return (await outbound.send(room, delivery, deadline)) ?? delivery.id;
    },
    directChat: () => Promise.reject(new SendError("rejected", "Twitch chat has no private messages")),
  };
}
