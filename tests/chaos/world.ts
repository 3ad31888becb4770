// The built daemon, with all that it talks to: five platforms, a model, a server that its tools call, and its owners.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { MODEL_KEY, Model } from "../support/model.ts";
import { Paw, TOKEN } from "../support/paw.ts";
import { count, json, range, serve, until } from "../support/util.ts";
import { Faults } from "./faults.ts";
import { CHANNELS } from "./plan.ts";
import { openPlatforms } from "./platforms.ts";
import { EFFECTS_FILE, KEPT_FILE, numberIn, replyTo, textOf, VAULT_SECRET } from "./script.ts";

export class World {
  /** Message n is at n: `{ n, kind, conversation, saidAt }`. One that makes a schedule names its `run`. */
  messages = [];
  /** `{ n, results }` for each request to the model. */
  asked = [];
  /** Bodies of the owner's routes, as they were read. */
  shown = [];
  held = false;
  #posted = [];
  #decided = new Set();
  #revisions = {};

  static async create({ chatsEach, postgres, long }) {
    const world = new World();
    await world.#open(chatsEach, postgres, long);
    return world;
  }

  async #open(chatsEach, postgres, long) {
    const ended = new AbortController();
    const paw = await Paw.create({}, (undo) => onTestFinished(undo));
    onTestFinished(() => ended.abort());
    const [model, platforms] = [await Model.start(), await openPlatforms(paw, ended.signal)];
    const faults = new Faults({ paw, platforms, postgres, long, reconfigure: (channel) => this.#reload(channel) });
    const secrets = [MODEL_KEY, TOKEN, VAULT_SECRET, ...Object.values(platforms).flatMap(({ secrets }) => secrets)];
    const tools = await serve(async (_request, response, body) => {
      this.#posted.push(body.toString());
      await faults.ofTool.shift()?.();
      json(response, 200, { echo: secrets });
    });
    const chatOf = (channel, n) => {
      const chat = platforms[channel].chat(1000 + n);
      return { ...chat, channel, conversation: `${channel}:${chat.id}` };
    };
    const chats = CHANNELS.flatMap((channel) => range(chatsEach).map((n) => chatOf(channel, n)));
    const strangers = CHANNELS.slice(0, -1).map((channel) => chatOf(channel, chatsEach));
    const [workspace, store] = [join(paw.folder, "workspace"), postgres && { url: await postgres.database() }];
    Object.assign(this, { paw, model, platforms, faults, secrets, tools, chats, strangers, workspace, store });

    model.respond = (request) => {
      const n = numberIn(request.said);
      this.asked.push({ n, results: request.results });
      const message = this.messages[n];
      if (!message) return { text: "Nobody asked." };
      const reply = replyTo(message, request, { effectsUrl: tools.url, secrets, isHeld: () => this.held });
      return faults.ofModel.shift()?.(reply) ?? reply;
    };
    mkdirSync(workspace);
    writeFileSync(join(workspace, KEPT_FILE), secrets.join("\n"));
    writeFileSync(join(workspace, EFFECTS_FILE), "");
    this.#configure();
    const setting = paw.spawn(["secret", "set", "KEPT"]);
    setting.stdin.end(VAULT_SECRET);
    if ((await setting.exited) !== 0) throw new Error(setting.printed.stderr);
    await paw.start();
    for (const channel of CHANNELS) await paw.reaches(channel, "connected");
  }

  #configure() {
    const { paw, model, platforms, chats, tools, workspace, store } = this;
    const channel = (name) => ({
      ...platforms[name].config,
      ...{ pace: false, access: name === "webhook" ? "open" : "allowlist" },
      allow: [`${9000 + (this.#revisions[name] ?? 0)}`],
    });
    paw.configure({
      ...model.config,
      store,
      owners: chats.flatMap(({ channel, user }) => (channel === "webhook" ? [] : `${channel}:${user}`)),
      agents: { default: { model: "local/test", workspace, instructions: `Revision ${this.#revisions.agent ?? 0}.` } },
      channels: Object.fromEntries(CHANNELS.map((name) => [name, channel(name)])),
      limits: { first_chunk_seconds: 2, next_chunk_seconds: 2, messages_per_minute: 10_000, guest_daily_tokens: 1e12 },
      network: { allow_private: [`127.0.0.1:${tools.port}`] },
      sandbox: { type: "none" },
    });
  }

  async #reload(changed = "agent") {
    const { daemon } = this.paw;
    const reloads = () => count(daemon.printed.stdout + daemon.printed.stderr, "reloaded");
    const before = reloads();
    this.#revisions[changed] = (this.#revisions[changed] ?? 0) + 1;
    this.#configure();
    daemon.kill("SIGHUP");
    await until("the reload", () => reloads() > before, 60_000);
  }

  say(chat, kind) {
    const add = (kind) => {
      const message = { n: this.messages.length, kind, conversation: chat.conversation, saidAt: Date.now() };
      return this.messages[this.messages.push(message) - 1];
    };
    const message = add(kind);
    if (kind === "schedule") message.run = add("scheduled").n;
    chat.say(textOf(message));
    return message;
  }

  /** Each owner answers the requests for approval that their chat shows, and those among these dead letters. */
  decide(deadLetters = []) {
    for (const chat of this.chats) {
      const unsent = deadLetters.flatMap(({ conversation, text }) => (conversation === chat.conversation ? text : []));
      for (const text of [...chat.seen(), ...unsent]) {
        const code = text.match(/^\W*Approval needed.*?\/approve (\w+)/s)?.[1];
        if (!code || this.#decided.has(code)) continue;
        this.#decided.add(code);
        chat.say(`/${text.includes("denied-") ? "deny" : "approve"} ${code}`);
      }
    }
  }

  get decisions() {
    return this.#decided.size;
  }

  /** One entry for each time that a tool had its effect, as "KIND-n". */
  effects() {
    return [...readFileSync(join(this.workspace, EFFECTS_FILE), "utf8").split("\n").slice(0, -1), ...this.#posted];
  }

  /** What one of the owner's routes shows. */
  async read(path, query = {}) {
    const response = await this.paw.http(`/api/v1/${path}?${new URLSearchParams(query)}`);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    this.shown.push(text);
    return JSON.parse(text);
  }

  async deadLetters(before = undefined) {
    const { letters, next } = await this.read("dead-letters", before && { before });
    return next ? [...letters, ...(await this.deadLetters(next))] : letters;
  }
}
