// A Discord with one bot and one server, that refuses what Discord refuses. The users' side is methods.
import { json, listen, until } from "../../support/util.ts";
import { Gateway } from "./gateway.ts";
import { ApiError, checkCommands, checkMessage, pingsIn, visibleText } from "./rules.ts";

/** Thrown by a hook, it drops the connection in place of an answer. */
export const HANG_UP = new Error("hang up");
const [GUILDS, GUILD_MESSAGES, DIRECT_MESSAGES] = [1, 1 << 9, 1 << 12];

let lastId = 0n;
/** Made from the time, and far beyond 2^53. */
export function snowflake() {
  const now = BigInt(Date.now() + 1 - 1_420_070_400_000) << 22n;
  lastId = (now > lastId ? now : lastId) + 1n;
  return String(lastId);
}

export const person = (username = "ann") => ({ id: snowflake(), username, global_name: null, discriminator: "0" });

export class Discord {
  bot = { ...person("paw"), bot: true };
  token = `canary-discord-token.${this.bot.id}`;
  application = snowflake();
  guild = snowflake();
  role = snowflake();
  channels = new Map();
  /** Everyone's messages as they now stand. */
  messages = [];
  /** Every REST call: `{ route, body, query, headers, at }`, with ids in `route` as `:id`. */
  calls = [];
  /** Gets each call before it takes effect. It may wait, or throw an `ApiError` or `HANG_UP`. */
  before = (_call) => {};
  /** The same, once the call has taken effect and before it is answered. */
  after = (_call) => {};
  /** Sent with each successful answer. */
  headers = {};
  permissions = { history: true, embeds: true };
  commands = [];
  interactions = [];
  pings = [];
  files = new Map();
  nonces = new Map();
  #faults = [];

  /** The caller closes it. `host` is the name by which it calls itself. */
  static async listen(host = "127.0.0.1") {
    const discord = new Discord();
    const { port, server, close } = await listen((...call) => discord.#handle(...call));
    const gateway = new Gateway(server, discord, (id) => discord.#opening(id));
    const origin = `http://${host}:${port}`;
    const resumeUrl = `ws://${host}:${port}/resume`;
    const closeAll = () => Promise.all([gateway.drop(), close()]);
    return Object.assign(discord, { origin, port, server, resumeUrl, gateway, close: closeAll });
  }

  get config() {
    return { token: this.token, api_url: `${this.origin}/api` };
  }

  /** A user's private chat. */
  dm(user = person()) {
    const known = [...this.channels.values()].find((channel) => channel.user?.id === user.id);
    return known ?? this.#add({ type: 1, user, recipients: [user] });
  }

  channel(fields = {}) {
    const channel = this.#add({ type: 0, guild_id: this.guild, name: "general", parent_id: snowflake(), ...fields });
    this.gateway.dispatch(channel.type === 11 ? "THREAD_CREATE" : "CHANNEL_CREATE", { ...channel }, GUILDS);
    return channel;
  }

  thread(parent) {
    return this.channel({ type: 11, parent_id: parent.id });
  }

  /** Someone writes. `fields` go into the message. */
  say(channel, content, fields = {}) {
    const mentions = new RegExp(`<@!?${this.bot.id}>`).test(content) ? [this.bot] : [];
    const mention_roles = content.includes(`<@&${this.role}>`) ? [this.role] : [];
    const head = { id: snowflake(), type: 0, channel_id: channel.id, author: channel.user ?? person(), flags: 0 };
    const message = { ...head, content, mentions, mention_roles, attachments: [], embeds: [], ...fields };
    this.messages.push(message);
    channel.last_message_id = message.id;
    this.deliver(message);
    return message;
  }

  mention(channel, text, fields = {}) {
    return this.say(channel, `<@${this.bot.id}> ${text}`, fields);
  }

  /** Only the gateway names the server. */
  deliver(message) {
    const { guild_id } = this.channels.get(message.channel_id);
    this.gateway.dispatch("MESSAGE_CREATE", { ...message, guild_id }, guild_id ? GUILD_MESSAGES : DIRECT_MESSAGES);
  }

  attachment(filename, bytes, content_type = "text/plain; charset=utf-8") {
    const path = `/attachments/${snowflake()}`;
    this.files.set(path, Buffer.from(bytes));
    return { id: snowflake(), filename, content_type, size: bytes.length, url: `${this.origin}${path}?hm=signed` };
  }

  /** A slash command (type 2) or a button press (type 3). The bot's answer becomes its `response`. */
  interact(channel, type, data, user = channel.user ?? person()) {
    const { id, guild_id } = channel;
    const who = guild_id ? { guild_id, member: { user, nick: null } } : { user };
    const interaction = { id: snowflake(), token: `token${snowflake()}`, type, data, channel_id: id, channel, ...who };
    this.interactions.push(interaction);
    this.gateway.dispatch("INTERACTION_CREATE", { ...interaction });
    return interaction;
  }

  /** The next call of this route fails without effect. */
  failNext(route, error) {
    this.#faults.push({ route, error });
  }

  callsOf(route) {
    return this.calls.filter((call) => call.route === route);
  }

  /** The bot's messages. */
  in(channel) {
    return this.messages.filter(({ channel_id, author }) => channel_id === channel.id && author === this.bot);
  }

  texts(channel) {
    return this.in(channel).map(visibleText);
  }

  shows(channel, pattern) {
    return until(`${pattern} to be shown`, () => this.in(channel).find((sent) => pattern.test(visibleText(sent))));
  }

  #add(fields) {
    const channel = { id: snowflake(), last_message_id: null, ...fields };
    this.channels.set(channel.id, channel);
    return channel;
  }

  #opening(session_id) {
    const inGuild = [...this.channels.values()].filter(({ guild_id }) => guild_id).map((channel) => ({ ...channel }));
    const [threads, channels] = [true, false].map((is) => inGuild.filter(({ type }) => (type === 11) === is));
    const roles = [{ id: this.guild }, { id: this.role, tags: { bot_id: this.bot.id } }];
    const ready = { v: 10, session_id, resume_gateway_url: this.resumeUrl, user: this.bot };
    return [
      ["READY", { ...ready, application: { id: this.application }, guilds: [{ id: this.guild, unavailable: true }] }],
      ["GUILD_CREATE", { id: this.guild, unavailable: false, channels, threads, roles }, GUILDS],
    ];
  }

  async #handle({ method, url, headers }, response, bytes) {
    const { pathname, searchParams } = new URL(url, this.origin);
    const path = pathname.replace(/^\/api\/v10/, "").replace("%40", "@");
    const route = `${method} ${path.replace(/token\d+/, ":token").replace(/\d+/g, ":id")}`;
    const call = { route, headers, query: Object.fromEntries(searchParams), at: performance.now() };
    Object.assign(call, await bodyOf(bytes, headers), { ids: path.match(/token\d+|\d+/g) ?? [] });
    this.calls.push(call);
    if (this.files.has(path)) return response.end(this.files.get(path));
    try {
      if (!pathname.startsWith("/api/v10/")) throw new ApiError(404, 0, "404: Not Found");
      if (headers.authorization !== `Bot ${this.token}`) throw new ApiError(401, 0, "401: Unauthorized");
      if (!headers["user-agent"].startsWith("DiscordBot (")) throw new ApiError(403, 40333, "internal network error");
      await this.before(call);
      const fault = this.#faults.findIndex((candidate) => candidate.route === route);
      if (fault >= 0) throw this.#faults.splice(fault, 1)[0].error;
      const result = this.#perform(call);
      await this.after(call);
      result ? json(response, 200, result, this.headers) : response.writeHead(204).end();
    } catch (error) {
      if (error === HANG_UP) return response.destroy();
      if (!(error instanceof ApiError)) throw error;
      json(response, error.status, error.body, error.headers);
    }
  }

  #perform({ route, body, files, query, ids: [id, second] }) {
    const channel = this.channels.get(id);
    if (route.includes("/channels/:id") && !channel) throw new ApiError(404, 10003, "Unknown Channel");
    if (channel?.closed) throw new ApiError(403, 50001, "Missing Access");
    switch (route) {
      case "GET /gateway/bot":
        return { url: this.origin.replace("http", "ws"), shards: 1, session_start_limit: this.gateway.limit };
      case "GET /users/@me":
        return this.bot;
      case "GET /applications/@me":
        return { id: this.bot.id, flags: this.applicationFlags ?? 1 << 19 };
      case "POST /users/@me/channels":
        return this.dm({ id: body.recipient_id });
      case "GET /channels/:id":
        return channel;
      case "POST /channels/:id/typing":
        return undefined;
      case "GET /channels/:id/messages": {
        if (!(query.limit <= 100)) throw new ApiError(400, 50035, "Invalid Form Body");
        const later = this.messages.filter((one) => one.channel_id === id && BigInt(one.id) > BigInt(query.after));
        return this.permissions.history ? later.slice(0, Number(query.limit)).reverse() : [];
      }
      case "POST /channels/:id/messages":
        return this.#post(channel, body, files);
      case "PATCH /channels/:id/messages/:id": {
        const message = this.in(channel).find((sent) => sent.id === second);
        if (!message) throw new ApiError(404, 10008, "Unknown Message");
        this.#check({ content: message.content, ...body }, []);
        this.gateway.dispatch("MESSAGE_UPDATE", { ...Object.assign(message, body) });
        return message;
      }
      case "PUT /applications/:id/commands":
        if (id !== this.application) throw new ApiError(403, 20012, "You are not authorized");
        checkCommands(body);
        this.commands = body;
        return body;
      case "POST /interactions/:id/:token/callback": {
        const interaction = this.interactions.find((one) => one.id === id && one.token === second);
        if (!interaction) throw new ApiError(404, 10062, "Unknown interaction");
        if (interaction.response) throw new ApiError(400, 40060, "Interaction has already been acknowledged.");
        if (body.type >= 6 && interaction.type !== 3) throw new ApiError(400, 50035, "Invalid Form Body");
        interaction.response = body;
        return undefined;
      }
    }
    throw new ApiError(404, 0, "404: Not Found");
  }

  #check(body, files) {
    checkMessage(body, files);
    if (body.embeds?.length && !this.permissions.embeds) throw new ApiError(403, 50013, "Missing Permissions");
    this.pings.push(...pingsIn(body));
  }

  #post(channel, body, files) {
    const { content = "", nonce, enforce_nonce, attachments: _, ...rest } = body;
    if (enforce_nonce && this.nonces.has(nonce)) return this.nonces.get(nonce);
    const { message_id, fail_if_not_exists = true } = body.message_reference ?? {};
    if (message_id && !this.permissions.history) throw new ApiError(400, 160002, "Cannot reply without permission");
    if (message_id && fail_if_not_exists && !this.messages.some((one) => one.id === message_id)) {
      throw new ApiError(400, 50035, "Invalid Form Body");
    }
    this.#check(body, files);
    const attachments = files.map(({ name, bytes, type }) => this.attachment(name, bytes, type));
    const message = this.say(channel, content.trim(), { ...rest, attachments, author: this.bot });
    this.nonces.set(nonce, message);
    return message;
  }
}

async function bodyOf(bytes, { "content-type": type = "" }) {
  if (!type.startsWith("multipart/")) return { body: type === "application/json" ? JSON.parse(bytes) : {}, files: [] };
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
  const files = [];
  for (let file = form.get("files[0]"); file; file = form.get(`files[${files.length}]`)) {
    files.push({ name: file.name, type: file.type, size: file.size, bytes: Buffer.from(await file.arrayBuffer()) });
  }
  return { body: JSON.parse(form.get("payload_json")), files };
}
