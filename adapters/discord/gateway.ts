// discord.js's own gateway client takes no proxy, reconnects by itself, and counts an event as received before it is
// handled. This one leaves reconnecting to the supervisor, and resumes from the last event that was committed.
import {
  GatewayCloseCodes as Close,
  GatewayDispatchEvents as Event,
  type GatewaySendPayload,
  GatewayVersion,
  GatewayIntentBits as Intent,
  GatewayOpcodes as Op,
  Routes,
} from "discord.js";
import type { WebSocket } from "ws";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SetupError } from "../../src/contracts/errors.ts";
import { errorMessage } from "../../src/kit/errors.ts";
import { parseJson } from "../../src/kit/parse.ts";
import { fingerprint } from "../../src/kit/secret.ts";
import { holdSocket, SocketClosedError } from "../../src/kit/socket.ts";
import { MINUTE, onAbort, sleep } from "../../src/kit/time.ts";
import { awaitBudget, spendBudget } from "./budget.ts";
import { type Client, expected, Refusal } from "./client.ts";
import { publishMenu } from "./interactions.ts";
import { Progress } from "./progress.ts";
import { Receiver } from "./receiver.ts";
import { Frame, Gateway, Hello } from "./wire.ts";

const INTENTS = Intent.Guilds | Intent.GuildMessages | Intent.DirectMessages | Intent.MessageContent;
const SESSION_ENDED: number[] = [Close.NotAuthenticated, Close.InvalidSeq, Close.SessionTimedOut];

const WRONG_TOKEN = "Discord refused the token. Make a new one in the Developer Portal, under Bot > Reset Token.";
export const INTENT_IS_OFF =
  "the Message Content intent is off (4014). Switch it on in the Developer Portal, under Bot > Privileged Gateway Intents, and run: paw reload";
const NEEDS_OPERATOR: Record<number, string> = {
  [Close.AuthenticationFailed]: WRONG_TOKEN,
  [Close.InvalidShard]: "Discord refused the connection as an invalid shard (4010). Check api_url.",
  [Close.ShardingRequired]: "the bot is in too many servers for one connection (4011). Give paw a bot of its own.",
  [Close.InvalidAPIVersion]: "Discord no longer offers this version of its gateway (4012). Upgrade paw.",
  [Close.InvalidIntents]: "Discord no longer knows the intents that paw asks for (4013). Upgrade paw.",
  [Close.DisallowedIntents]: INTENT_IS_OFF,
};

class SessionRefused extends Error {}

export async function listen(client: Client, context: AdapterContext): Promise<void> {
  try {
    await new Connection(client, context).run();
  } catch (error) {
    if (error instanceof Refusal && error.retryAfterMs) {
      context.health("degraded", error.message);
      await sleep(Math.min(error.retryAfterMs, MINUTE), context.signal);
    }
    if (context.signal.aborted) return;
    throw explained(error);
  }
}

/** A `SetupError` with the fix, where only the operator can help. */
export function explained(error: unknown): unknown {
  if (error instanceof Refusal && error.kind === "auth") return new SetupError(WRONG_TOKEN);
  if (error instanceof Refusal && error.status === 404) return new SetupError(`${error.message}. Check api_url.`);
  const fix = error instanceof SocketClosedError && NEEDS_OPERATOR[error.code];
  return fix ? new SetupError(fix) : error;
}

class Connection {
  readonly #progress: Progress;
  readonly #receiver: Receiver;
  /** Aborted with the reason, when the connection must end for something other than a frame. */
  readonly #ending = new AbortController();
  #heartbeat: NodeJS.Timeout | undefined;
  #awaitingAck = false;
  #received: number | null = null;
  #ready = false;

  constructor(
    private readonly client: Client,
    private readonly context: AdapterContext,
  ) {
    this.#progress = new Progress(context.cursor, fingerprint(`${client.apiUrl} ${client.token.reveal()}`));
    this.#receiver = new Receiver(client, this.#progress, context);
  }

  async run(): Promise<void> {
    const address = await this.#address();
    const { signal } = this.#ending;
    const stopListening = onAbort(this.context.signal, () => this.#end(this.context.signal.reason));
    try {
      // The socket ends without a close frame, because a clean goodbye would forfeit the session.
      await holdSocket(this.context.network, address, {
        signal,
        onMessage: (text, socket) => this.#frame(text, socket),
      }).finally(() => clearTimeout(this.#heartbeat));
      throw signal.reason;
    } catch (error) {
      this.#ready = false;
      if (!this.context.signal.aborted) await this.#saveAfter(error);
      throw error;
    } finally {
      stopListening();
    }
  }

  async #address(): Promise<string> {
    const { client, context } = this;
    const { session } = this.#progress;
    const url = new URL(
      session
        ? (session.url ?? (await client.get(Routes.gatewayBot(), Gateway, context.signal)).url)
        : await awaitBudget(client, context),
    );
    url.searchParams.set("v", GatewayVersion);
    url.searchParams.set("encoding", "json");
    return url.href;
  }

  #saveAfter(error: unknown): Promise<void> {
    const progress = this.#progress;
    const closed = error instanceof SocketClosedError && SESSION_ENDED.includes(error.code);
    return this.#receiver.save(() => {
      if (closed || error instanceof SessionRefused) progress.session = undefined;
      // The session's own server never said hello. The main one may still resume it.
      else if (progress.session && !this.#heartbeat) progress.session.url = undefined;
    });
  }

  readonly #end = (reason: unknown): void => this.#ending.abort(reason);

  async #frame(text: string, socket: WebSocket): Promise<void> {
    const frame = Frame.safeParse(parseJson(text)).data;
    if (!frame) return this.context.log.warn("skipped a malformed frame");
    switch (frame.op) {
      case Op.Dispatch:
        return this.#dispatch(frame);
      case Op.Hello: {
        const interval = expected(Hello, frame.d).heartbeat_interval;
        this.#beatIn(interval * Math.random(), interval, socket);
        return send(socket, await this.#login());
      }
      case Op.Heartbeat:
        return send(socket, { op: Op.Heartbeat, d: this.#received });
      case Op.HeartbeatAck:
        this.#awaitingAck = false;
        this.#receiver.save().catch(this.#end);
        return this.#report();
      case Op.Reconnect:
        throw new Error("Discord asked for a new connection. Reconnecting");
      case Op.InvalidSession:
        throw new (frame.d === true ? Error : SessionRefused)("Discord ended the session. Reconnecting");
    }
  }

  async #login(): Promise<GatewaySendPayload> {
    const token = this.client.token.reveal();
    const { session } = this.#progress;
    this.#received = session?.seq ?? null;
    if (session) return { op: Op.Resume, d: { token, session_id: session.id, seq: session.seq } };
    await spendBudget(this.context);
    const properties = { os: process.platform, browser: "paw", device: "paw" };
    return { op: Op.Identify, d: { token, intents: INTENTS, properties } };
  }

  /** Not awaited, so that heartbeats go on while history is read. */
  #dispatch(frame: Frame): void {
    this.#received = frame.s ?? this.#received;
    const handled = this.#receiver.take(frame);
    (frame.t === Event.Ready || frame.t === Event.Resumed ? handled.then(() => this.#opened()) : handled).catch(
      this.#end,
    );
  }

  #opened(): void {
    const { bot } = this.#progress;
    if (!bot) return;
    this.#ready = true;
    this.#report();
    publishMenu(this.client, bot.application, this.context).catch((error) => {
      if (!this.context.signal.aborted) this.context.log.warn(`slash commands were not set: ${errorMessage(error)}`);
    });
  }

  #report(): void {
    if (this.#ready) this.context.health("connected", `@${this.#progress.bot?.name}`);
  }

  #beatIn(ms: number, interval: number, socket: WebSocket): void {
    clearTimeout(this.#heartbeat);
    this.#heartbeat = setTimeout(() => {
      if (this.#awaitingAck) return this.#end(new Error("Discord did not answer a heartbeat. Reconnecting"));
      this.#awaitingAck = true;
      send(socket, { op: Op.Heartbeat, d: this.#received });
      this.#beatIn(interval, interval, socket);
    }, ms);
  }
}

const send = (socket: WebSocket, payload: GatewaySendPayload): void => socket.send(JSON.stringify(payload));
