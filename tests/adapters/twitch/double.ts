// Twitch's chat and authorisation servers, for one bot. `faults` lists what it did that Twitch would punish or obey.
import { randomUUID } from "node:crypto";
import { WebSocketServer } from "ws";
import { json, listen } from "../../support/util.ts";

export const TOKEN = "canary-twitch-token";
export const APP = { client_id: "app", client_secret: "canary-client-secret", refresh_token: "canary-refresh/0" };

const escaped = (value) => String(value).replaceAll("\\", "\\\\").replaceAll(";", "\\:").replaceAll(" ", "\\s");

export class Twitch {
  token = TOKEN;
  refreshToken = APP.refresh_token;
  login = "paw";
  scopes = ["chat:read", "chat:edit"];
  /** A status for every call of the authorisation server. */
  outage;
  /** Its paths that were called. */
  calls = [];
  /** What the bot said, as `{ room, text, parent, nonce, at }`. */
  sent = [];
  faults = [];
  /** `[msg-id, text]` for the next messages; "drop" loses one and the connection. */
  refusals = [];
  confirms = true;
  suspended = new Set();
  joined = new Set();
  connections = 0;
  socket;

  static async listen() {
    const twitch = new Twitch();
    const auth = await listen((request, response, body) => twitch.#authorise(request, response, body));
    const http = await listen(() => {});
    new WebSocketServer({ server: http.server }).on("connection", (socket) => twitch.#accept(socket));
    const config = {
      username: "paw",
      token: `oauth:${TOKEN}`,
      join: ["ann"],
      url: `ws://127.0.0.1:${http.port}`,
      auth_url: auth.url,
    };
    const close = () => {
      twitch.socket?.terminate();
      return Promise.all([auth.close(), http.close()]);
    };
    return Object.assign(twitch, { config, close });
  }

  /** Returns the line, for `write`. */
  say(room, text, { login = "viewer", ...tags } = {}) {
    const all = { badges: "", "display-name": login, id: randomUUID(), "room-id": 7, "user-id": 42, ...tags };
    const tagged = Object.entries(all).map(([key, value]) => `${key}=${escaped(value)}`);
    const line = `@${tagged.join(";")} :${login}!${login}@${login}.tmi.twitch.tv PRIVMSG #${room} :${text}`;
    if (this.joined.has(`#${room}`)) this.write(line);
    return line;
  }

  in(room) {
    return this.sent.filter((message) => message.room === `#${room}`).map(({ text }) => text);
  }

  write(...lines) {
    this.socket.send(`${lines.join("\r\n")}\r\n`);
  }

  #accept(socket) {
    this.connections++;
    const earlier = { socket: this.socket, joined: this.joined };
    Object.assign(this, { socket, joined: new Set() });
    // A visitor that joined nothing hands the server back.
    socket.on("close", () => {
      if (this.socket === socket && this.joined.size === 0 && earlier.socket?.readyState === socket.OPEN)
        Object.assign(this, earlier);
    });
    const session = { joins: [] };
    socket.on("message", (frame) => {
      for (const line of String(frame)
        .split(/[\r\n]+/)
        .filter(Boolean))
        this.#handle(line, session);
    });
  }

  #handle(line, session) {
    const [, tagged = "", command, first, text] = line.match(/^(?:@(\S+) )?(\S+) ?(\S*)(?: :(.*))?/s);
    const tags = Object.fromEntries(tagged.split(";").map((tag) => tag.split("=")));
    if (command === "CAP") return this.write(`:tmi.twitch.tv CAP * ACK :${text}`);
    if (command === "PASS") return Object.assign(session, { password: first });
    if (command === "PING") return this.write("PONG :tmi.twitch.tv");
    if (command === "PONG") return this.calls.push("PONG");
    if (command === "NICK") return this.#welcome(first, session);
    if (!session.welcomed) return this.faults.push(`${command} before the login`);
    if (command === "JOIN") return this.#join(first, session);
    if (command === "PRIVMSG") return this.#message(first, text, tags);
    this.faults.push(`unknown command ${command}`);
  }

  #welcome(nick, session) {
    if (session.password !== `oauth:${this.token}`) {
      this.write(":tmi.twitch.tv NOTICE * :Login authentication failed");
      return this.socket.close();
    }
    session.welcomed = true;
    this.write(
      `:tmi.twitch.tv 001 ${nick} :Welcome, GLHF!`,
      `:tmi.twitch.tv 376 ${nick} :>`,
      "@emote-sets=0;user-id=1 :tmi.twitch.tv GLOBALUSERSTATE",
    );
  }

  #join(room, session) {
    session.joins = [...session.joins.filter((at) => at > Date.now() - 10_000), Date.now()];
    if (session.joins.length > 20) return this.faults.push("too many joins");
    if (this.suspended.has(room))
      return this.#notice(room, "msg_channel_suspended", "This channel does not exist or has been suspended.");
    this.joined.add(room);
    this.write(
      `:paw!paw@paw.tmi.twitch.tv JOIN ${room}`,
      `@emote-sets=0;mod=0 :tmi.twitch.tv USERSTATE ${room}`,
      `@room-id=7;slow=0 :tmi.twitch.tv ROOMSTATE ${room}`,
    );
  }

  #message(room, text, { "reply-parent-msg-id": parent, "client-nonce": nonce }) {
    if (/^\s*[/.\\!]/.test(text) || text.includes("\x01")) return this.faults.push(`a command: ${text}`);
    if ([...text].length > 500 || !this.joined.has(room)) return this.faults.push("too long, or not joined");
    const refusal = this.refusals.shift();
    if (refusal === "drop") return this.socket.terminate();
    if (refusal) return this.#notice(room, ...refusal);
    const last = this.sent.findLast((message) => message.room === room);
    if (last?.text === text && Date.now() - last.at < 30_000) return this.#notice(room, "msg_duplicate", "Identical.");
    this.sent.push({ room, text, parent, nonce, at: Date.now() });
    if (this.confirms) this.write(`@emote-sets=0;id=${randomUUID()};mod=0 :tmi.twitch.tv USERSTATE ${room}`);
  }

  #notice(room, id, text) {
    this.write(`@msg-id=${id} :tmi.twitch.tv NOTICE ${room} :${text}`);
  }

  #authorise({ url, headers }, response, body) {
    this.calls.push(url);
    const refuse = (status, message) => json(response, status, { status, message });
    if (this.outage) return refuse(this.outage, "unavailable");
    if (url === "/validate") {
      if (headers.authorization !== `OAuth ${this.token}`) return refuse(401, "invalid access token");
      return json(response, 200, {
        client_id: APP.client_id,
        login: this.login,
        scopes: this.scopes,
        expires_in: 9000,
      });
    }
    const form = Object.fromEntries(new URLSearchParams(String(body)));
    if (headers["content-type"] !== "application/x-www-form-urlencoded" || form.grant_type !== "refresh_token") {
      return refuse(400, "invalid grant type");
    }
    if (form.client_id !== APP.client_id || form.client_secret !== APP.client_secret)
      return refuse(403, "invalid client secret");
    if (form.refresh_token !== this.refreshToken) return refuse(400, "Invalid refresh token");
    // Each refresh token works once.
    Object.assign(this, { token: `canary-access-${randomUUID()}`, refreshToken: `canary-refresh/${randomUUID()}` });
    json(response, 200, { access_token: this.token, refresh_token: this.refreshToken, scope: this.scopes });
  }
}
