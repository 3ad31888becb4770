// An IRCv3 server with accounts and history, for one client. It hangs up on a line that a real one would cut or refuse.
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

export const PASSWORD = "canary-irc-password";
const CAPS = ["account-tag", "batch", "draft/chathistory", "echo-message", "message-tags", "sasl=PLAIN", "server-time"];
const PAGE = 5;

export class Ircd {
  caps = CAPS;
  host = "host.example";
  /** Lines from the client, and the rules that it broke. */
  received = [];
  faults = [];
  /** Every message, as `{ from, to, text, tags }`. */
  log = [];
  /** Who is online: nick to account, or to `undefined`. */
  users = new Map();
  /** Channel to the numeric that refuses a JOIN. */
  closed = new Map();
  /** Numerics for the next PRIVMSGs; "drop" takes the message and hangs up. */
  refusals = [];
  /** Replays a channel's past on each join, unasked. */
  autoReplay = false;
  connections = 0;
  client;
  #clock = 0;

  static async listen() {
    const ircd = new Ircd();
    const server = createServer((socket) => ircd.#accept(socket));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address();
    const close = () => {
      server.close();
      ircd.client?.socket.destroy();
    };
    const config = { host: "127.0.0.1", port, tls: false, nick: "paw", join: ["#room"], password: PASSWORD };
    return Object.assign(ircd, { port, close, config });
  }

  /** `from` writes to a channel or to paw, with the account that `users` gives them. */
  say(from, to, text, tags = {}) {
    const account = from === this.client?.nick ? this.client.account : this.users.get(from);
    const message = { from, to, text, tags: { msgid: `m${this.log.length}`, time: this.#now(), account, ...tags } };
    this.log.push(message);
    if (this.client?.welcomed && (!to.startsWith("#") || this.client.rooms.has(to.toLowerCase()))) this.relay(message);
    return message;
  }

  /** The texts that paw sent to a channel or nick. */
  heardBy(target) {
    return this.log.filter(({ own, to }) => own && to === target).map(({ text }) => text);
  }

  relay({ from, to, text, tags }, batch = undefined) {
    this.write(`:${from}!u@${this.host} PRIVMSG ${to} :${text}`, { ...tags, batch });
  }

  write(line, tags = {}) {
    const needs = { account: "account-tag", time: "server-time", batch: "batch" };
    const shown = Object.entries(tags).filter(
      ([key, value]) => value !== undefined && this.client.caps.includes(needs[key] ?? "message-tags"),
    );
    this.client.socket.write(
      `${shown.length > 0 ? `@${shown.map((tag) => tag.join("=")).join(";")} ` : ""}${line}\r\n`,
    );
  }

  kick(room) {
    this.client.rooms.delete(room);
    this.write(`:op!u@h KICK ${room} ${this.client.nick} :out`);
  }

  #now() {
    this.#clock = Math.max(Date.now(), this.#clock + 1);
    return new Date(this.#clock).toISOString();
  }

  #accept(socket) {
    this.connections++;
    const client = { socket, caps: [], rooms: new Set(), negotiating: true };
    const earlier = this.client;
    this.client = client;
    // A visitor that joined nothing hands the server back.
    socket.on("close", () => {
      if (this.client === client && client.rooms.size === 0 && earlier?.welcomed) this.client = earlier;
    });
    socket.setNoDelay().on("close", () => Object.assign(client, { welcomed: false }));
    createInterface({ input: socket })
      .on("error", () => {})
      .on("line", (line) => {
        if (socket.destroyed) return;
        this.received.push(line);
        const [, tags = "", head, last] = line.match(/^(?:@(\S+) )?(.*?)(?: :(.*))?$/s);
        const [command, ...params] = [...head.split(" "), ...(last === undefined ? [] : [last])];
        this.#handle(
          command,
          params,
          Object.fromEntries(
            tags
              .split(";")
              .filter(Boolean)
              .map((tag) => tag.split("=")),
          ),
        );
        if (!client.welcomed && client.nick && client.user && !client.negotiating) this.#welcome();
      });
  }

  #reply(numeric, rest) {
    this.write(`:irc.test ${numeric} ${this.client.nick ?? "*"} ${rest}`, { time: this.#now() });
  }

  #fault(what) {
    this.faults.push(what);
    this.client.socket.destroy();
  }

  #welcome() {
    this.client.welcomed = true;
    this.#reply("001", ":Welcome");
    this.#reply("005", `BOT=B CASEMAPPING=ascii CHANTYPES=# CHATHISTORY=${PAGE} :are supported by this server`);
    this.#reply("422", ":No MOTD");
  }

  #handle(command, params, tags) {
    const { client } = this;
    const [first, second] = params;
    if (command === "CAP") return this.#negotiate(first, second);
    if (command === "AUTHENTICATE") return this.#authenticate(first);
    if (command === "PING") return this.write(`:irc.test PONG irc.test :${first}`);
    if (command === "NICK" && this.users.has(first)) return this.#reply("433", `${first} :Nickname is in use`);
    if (command === "NICK" || command === "USER") return Object.assign(client, { [command.toLowerCase()]: first });
    if (["PASS", "PONG", "MODE", "QUIT"].includes(command)) return;
    if (!client.welcomed) return this.#fault(`${command} before registering`);
    if (command === "JOIN") return this.#join(first.toLowerCase());
    if (command === "PRIVMSG") return this.#message(first, second, tags);
    if (command === "CHATHISTORY") return this.#history(params);
    if (command !== "WHOIS") return this.#fault(`unknown command ${command}`);
    if (!this.users.has(first)) this.#reply("401", `${first} :No such nick`);
    if (this.users.get(first)) this.#reply("330", `${first} ${this.users.get(first)} :is logged in as`);
    this.#reply("318", `${first} :End of /WHOIS list`);
  }

  #negotiate(step, wanted) {
    if (step === "LS") this.#reply("CAP", `LS :${this.caps.join(" ")}`);
    if (step === "END") this.client.negotiating = false;
    if (step !== "REQ") return;
    this.client.caps = wanted.split(" ");
    this.#reply("CAP", `ACK :${wanted}`);
  }

  #authenticate(data) {
    if (data === "PLAIN") return this.write("AUTHENTICATE +");
    const [, account, password] = Buffer.from(data, "base64").toString().split("\0");
    if (password !== PASSWORD) return this.#reply("904", ":SASL authentication failed");
    this.client.account = account;
    this.#reply("900", `*!*@* ${account} :You are now logged in`);
    this.#reply("903", ":SASL authentication successful");
  }

  #join(room) {
    if (this.closed.has(room)) return this.#reply(this.closed.get(room), `${room} :Cannot join channel (+i)`);
    this.client.rooms.add(room);
    this.write(`:${this.client.nick}!u@${this.host} JOIN ${room}`);
    if (this.autoReplay) this.#replay(room, this.#between(room));
  }

  #message(to, text, tags) {
    const { nick, caps, rooms, account, socket } = this.client;
    if (Buffer.byteLength(`:${nick}!u@${this.host} PRIVMSG ${to} :${text}\r\n`) > 512) return this.#fault("too long");
    if (!text || text.includes("\0") || text.includes("\uFFFD")) return this.#fault("bad text");
    if (Object.keys(tags).length > 0 && !caps.includes("message-tags")) return this.#fault("tags were not agreed");
    const refusal = this.refusals.shift();
    if (refusal && refusal !== "drop") return this.#reply(refusal, `${to} :Refused`);
    if (to.startsWith("#") && !rooms.has(to.toLowerCase())) return this.#reply("404", `${to} :Cannot send to channel`);
    if (!to.startsWith("#") && !this.users.has(to)) return this.#reply("401", `${to} :No such nick`);
    const message = {
      from: nick,
      to,
      text,
      own: true,
      tags: { ...tags, msgid: `m${this.log.length}`, time: this.#now(), account },
    };
    this.log.push(message);
    if (refusal) socket.destroy();
    else if (caps.includes("echo-message")) this.relay(message);
  }

  #between(target) {
    return this.log.filter(({ from, to }) => to === target || (from === target && !to.startsWith("#")));
  }

  #history([kind, first, second, limit]) {
    if (!this.client.caps.includes("draft/chathistory") || !(limit <= PAGE)) return this.#fault("bad CHATHISTORY");
    const bound = (text) => {
      const [type, value] = text.split("=");
      return type === "msgid" ? this.log.find(({ tags }) => tags.msgid === value).tags.time : value;
    };
    if (kind === "AFTER") {
      return this.#replay(
        first,
        this.#between(first)
          .filter(({ tags }) => tags.time > bound(second))
          .slice(0, limit),
      );
    }
    const targetOf = ({ own, from, to }) => (own || to.startsWith("#") ? to : from);
    const latest = new Map(this.log.map((message) => [targetOf(message), message.tags.time]));
    const targets = [...latest].filter(([, time]) => time > bound(first) && time < bound(second));
    this.write(":irc.test BATCH +t draft/chathistory-targets");
    for (const [name, time] of targets.sort((a, b) => a[1].localeCompare(b[1])).slice(0, limit)) {
      this.write(`:irc.test CHATHISTORY TARGETS ${name} ${time}`, { batch: "t" });
    }
    this.write(":irc.test BATCH -t");
  }

  #replay(target, messages) {
    this.write(`:irc.test BATCH +h chathistory ${target}`);
    for (const message of messages) this.relay(message, "h");
    this.write(":irc.test BATCH -h");
  }
}
