// A Bot API server that refuses what Telegram refuses, with the users' side as methods.
import { json, listen, until } from "../../support/util.ts";
import { ApiError, badRequest, checkKeyboard, visibleText } from "./rules.ts";

export { ApiError, badRequest };
export const tooManyRequests = (seconds) =>
  new ApiError(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds });
export const conflict = () =>
  new ApiError(
    409,
    "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
  );
/** Thrown by a hook, it drops the connection in place of an answer. */
export const HANG_UP = new Error("hang up");

const person = (id) => ({ id, is_bot: false, first_name: `User${id}` });
/** As on Telegram, a negative id is a group's. */
const chatOf = (id) => (id > 0 ? { id, type: "private" } : { id, type: "supergroup", title: "Group" });
export const inTopic = (id) => ({ message_thread_id: id, is_topic_message: true });

export class Telegram {
  /** What the bot has posted, as users see it now: `{ id, chat, thread, text, file, params, at }`. */
  messages = [];
  /** Every call with the right token: `{ method, params, at, error }`. Times are `performance.now()`. */
  calls = [];
  /** Gets each call before it takes effect. It may wait, never resolve, or throw an `ApiError` or `HANG_UP`. */
  before = (_call) => {};
  /** The same, once the call has taken effect and before it is answered. */
  after = (_call) => {};
  /** Updates that no poll has confirmed yet. */
  pending = [];
  /** Bytes by file id. */
  files = new Map();
  webhook = "";
  nextUpdateId = 100;
  url = "";
  server;
  close;
  #nextMessageId = 1;
  #endPoll;
  #faults = new Map();

  constructor(id) {
    this.bot = { id, is_bot: true, first_name: "Paw", username: `paw${id}_bot` };
    this.token = `${id}:canary-telegram-token-for-tests-${id}`;
  }

  /** The caller closes it. */
  static async listen(botId = 4242) {
    const telegram = new Telegram(botId);
    const { url, server, close } = await listen((...call) => telegram.#handle(...call));
    return Object.assign(telegram, { url, server, close });
  }

  /** The keys of a channel that talks to this server. */
  get config() {
    return { type: "telegram", token: this.token, api_url: this.url };
  }

  /** A user writes in their private chat. `fields` go into the message. Returns the update. */
  say(user, text, fields = {}) {
    return this.sayIn(user, user, text, fields);
  }

  /** Marks the commands and @names in the text, as Telegram does. */
  sayIn(chat, user, text, fields = {}) {
    const marked = [...(text ?? fields.caption ?? "").matchAll(/(?<!\S)(?:\/\w+(?:@\w+)?|@\w+)/g)].map((match) => ({
      type: match[0].startsWith("/") ? "bot_command" : "mention",
      offset: match.index,
      length: match[0].length,
    }));
    const entities = marked.length > 0 && { [text ? "entities" : "caption_entities"]: marked };
    const head = { message_id: this.#nextMessageId++, date: Math.floor(Date.now() / 1000) };
    return this.push({ message: { ...head, chat: chatOf(chat), from: person(user), text, ...entities, ...fields } });
  }

  mention(chat, user, text, fields = {}) {
    return this.sayIn(chat, user, `@${this.bot.username} ${text}`, fields);
  }

  /** A user presses a button with this data under one of `messages`. */
  press(user, message, data) {
    const press = { id: `press${this.nextUpdateId}`, from: person(user), chat_instance: "1", data };
    return this.push({ callback_query: { ...press, message: this.wire(message) } });
  }

  /** Queues an update. One that has an id already keeps it, as on redelivery. */
  push(fields) {
    const update = { ...fields, update_id: fields.update_id ?? this.nextUpdateId++ };
    this.pending.push(update);
    // Updates pushed together arrive together.
    queueMicrotask(() => this.#endPoll?.());
    return update;
  }

  /** The next call of this method fails without effect. */
  failNext(method, error) {
    this.#faults.set(method, error);
  }

  /** One of `messages` as the Bot API shows it. */
  wire({ id, chat, thread, text }) {
    return { message_id: id, date: 1, chat: chatOf(chat), from: this.bot, text, ...(thread && inTopic(thread)) };
  }

  in(chat) {
    return this.messages.filter((message) => message.chat === chat);
  }

  texts(chat) {
    return this.in(chat).map(({ text }) => text);
  }

  callsOf(method) {
    return this.calls.filter((call) => call.method === method);
  }

  /** Resolves to the first message in the chat that matches. */
  shows(chat, pattern) {
    return until(`${pattern} in chat ${chat}`, () => this.in(chat).find(({ text }) => pattern.test(text)));
  }

  async #handle(request, response, body) {
    const [, download, token, method] = request.url.match(/^(\/file)?\/bot([^/]*)\/(.*)$/) ?? [];
    const call = { method, params: {}, at: performance.now() };
    try {
      if (!/^\d+:./.test(token)) throw new ApiError(404, "Not Found");
      if (token !== this.token) throw new ApiError(401, "Unauthorized");
      if (download) return response.end(this.#file(method.replace("files/", ""), new ApiError(404, "Not Found")));
      const type = request.headers["content-type"] ?? "";
      call.params = type.startsWith("multipart/") ? readForm(type, body) : JSON.parse(body.toString() || "{}");
      this.calls.push(call);
      await this.before(call);
      const fault = this.#faults.get(method);
      if (this.#faults.delete(method)) throw fault;
      const result = await this.#perform(call, response);
      await this.after(call);
      json(response, 200, { ok: true, result });
    } catch (error) {
      call.error = error;
      if (error === HANG_UP) return response.destroy();
      if (!(error instanceof ApiError)) throw error;
      const { status, message, parameters } = error;
      json(response, status, { ok: false, error_code: status, description: message, parameters });
    }
  }

  #perform({ method, params }, response) {
    switch (method) {
      case "getMe":
        return this.bot;
      case "getWebhookInfo":
        return { url: this.webhook ?? "", has_custom_certificate: false, pending_update_count: 0 };
      case "getUpdates":
        return this.#poll(params, response);
      case "getFile":
        this.#file(params.file_id, badRequest("invalid file_id"));
        return { file_id: params.file_id, file_unique_id: params.file_id, file_path: `files/${params.file_id}` };
      case "sendMessage":
        return this.#post(params, { text: visibleText(params) });
      case "sendPhoto":
      case "sendVoice":
      case "sendDocument": {
        const kind = method.slice("send".length).toLowerCase();
        const file = params[params[kind]?.replace("attach://", "")];
        if (!file?.bytes.length) throw badRequest(`there is no ${kind} in the request`);
        return this.#post(params, { text: "", file: { kind, ...file } });
      }
      case "editMessageText":
        return this.#edit(params);
      case "sendMessageDraft":
        if (!(params.chat_id > 0 && params.draft_id)) throw badRequest("TEXTDRAFT_PEER_INVALID");
        return Boolean(visibleText(params));
      case "setMyCommands":
        if (params.commands.every(({ command, description }) => /^[a-z\d_]{1,32}$/.test(command) && description))
          return true;
        throw badRequest("BOT_COMMAND_INVALID");
      case "deleteWebhook":
        this.webhook = "";
        if (params.drop_pending_updates) this.pending = [];
        return true;
      case "sendChatAction":
      case "answerCallbackQuery":
        return true;
      default:
        throw new ApiError(404, "Not Found");
    }
  }

  #file(id, missing) {
    if (!this.files.has(id)) throw missing;
    return this.files.get(id);
  }

  #post(params, content) {
    const chat = Number(params.chat_id);
    if (!chat) throw badRequest("chat not found");
    checkKeyboard(params);
    const thread = params.message_thread_id && Number(params.message_thread_id);
    const message = { id: this.#nextMessageId++, chat, thread, ...content, params, at: performance.now() };
    this.messages.push(message);
    return this.wire(message);
  }

  #edit(params) {
    const message = this.in(Number(params.chat_id)).find(({ id }) => id === params.message_id);
    if (!message) throw badRequest("message to edit not found");
    checkKeyboard(params);
    const content = ({ text, reply_markup }) => JSON.stringify([text.trim(), reply_markup]);
    if (content(params) === content(message.params)) throw badRequest("message is not modified");
    return this.wire(Object.assign(message, { text: visibleText(params), params, at: performance.now() }));
  }

  async #poll({ offset = 0, timeout = 0, limit = 100 }, response) {
    if (this.webhook) throw new ApiError(409, "Conflict: can't use getUpdates method while webhook is active");
    this.#endPoll?.(conflict());
    this.pending = this.pending.filter(({ update_id }) => update_id >= offset);
    if (this.pending.length === 0 && timeout > 0) {
      const interruption = await new Promise((resolve) => {
        const timer = setTimeout(resolve, timeout * 1000);
        this.#endPoll = resolve;
        response.once("close", () => resolve(clearTimeout(timer)));
      });
      if (interruption) throw interruption;
    }
    return this.pending.slice(0, limit);
  }
}

/** Text fields as strings, files as `{ name, bytes }`. */
function readForm(type, body) {
  const fields = body
    .toString("latin1")
    .split(`--${type.split("boundary=")[1]}`)
    .slice(1, -1);
  return Object.fromEntries(
    fields.map((field) => {
      const [, head, content] = field.match(/^\r\n(.*?)\r\n\r\n(.*)\r\n$/s);
      const [, key, name] = Buffer.from(head, "latin1")
        .toString()
        .match(/name="(.*?)"(?:; ?filename="?([^";\r]*))?/);
      const bytes = Buffer.from(content, "latin1");
      return [key, name === undefined ? bytes.toString() : { name, bytes }];
    }),
  );
}
