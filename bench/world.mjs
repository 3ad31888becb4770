// Just enough of Telegram and of a model to time a bot against, on one loopback port. Both answer at once by default.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export const TOKEN = "1234567:bench-token-bench-token-bench-token";
export const ANSWER = ["Here is ", "a short ", "answer."];

const BOT = { id: 1234567, is_bot: true, first_name: "Bench", username: "bench_bot" };
const event = (choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`;

export async function freePort() {
  const spare = await World.start();
  spare.close();
  return Number(new URL(spare.url).port);
}

export class World {
  modelMs = 0;
  /** A promise that answers wait for after their first piece. */
  midAnswer;
  #updates = [];
  #nextId = 1;
  #wakePoll = () => {};
  #onPoll = () => {};
  #onMessage = () => {};

  static async start() {
    const world = new World();
    world.server = createServer((request, response) => world.#serve(request, response).catch(() => response.destroy()));
    world.server.keepAliveTimeout = 600_000;
    await once(world.server.listen(0, "127.0.0.1"), "listening");
    world.url = `http://127.0.0.1:${world.server.address().port}`;
    return world;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  nextPoll() {
    return new Promise((resolve) => {
      this.#onPoll = resolve;
    });
  }

  /** One message from each of these users at once. Resolves when all are answered. */
  ask(users) {
    for (const id of users) {
      const from = { id, is_bot: false, first_name: `User ${id}` };
      const date = Math.floor(Date.now() / 1000);
      const message = { message_id: this.#nextId, date, chat: { id, type: "private" }, from, text: "A question?" };
      this.#updates.push({ update_id: this.#nextId++, message });
    }
    this.#wakePoll();
    let unanswered = users.length;
    return new Promise((resolve, reject) => {
      this.#onMessage = (text) => {
        if (text !== ANSWER.join("")) reject(new Error(`the bot said: ${text}`));
        else if (--unanswered === 0) resolve();
      };
    });
  }

  async #serve(request, response) {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    const method = request.url.split("/").at(-1);
    if (method === "completions") {
      if (this.modelMs > 0) await sleep(this.modelMs);
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const content of ANSWER) {
        response.write(event({ delta: { content } }));
        if (this.midAnswer) await this.midAnswer;
      }
      return response.end(`${event({ delta: {}, finish_reason: "stop" })}data: [DONE]\n\n`);
    }
    const result = await this.#telegram(method, body);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ ok: true, result }));
  }

  async #telegram(method, { offset = 0, timeout = 0, text, chat_id }) {
    if (method === "getMe") return BOT;
    if (method === "sendMessage") {
      this.#onMessage(text);
      return { message_id: this.#nextId++, date: 0, chat: { id: Number(chat_id), type: "private" } };
    }
    if (method !== "getUpdates") return true;
    this.#onPoll();
    this.#updates = this.#updates.filter(({ update_id }) => update_id >= offset);
    if (this.#updates.length === 0 && timeout > 0) {
      await new Promise((resolve) => {
        this.#wakePoll = resolve;
      });
    }
    return this.#updates.slice(0, 100);
  }
}
