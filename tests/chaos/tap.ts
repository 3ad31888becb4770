// Sits in front of a double's HTTP server: records all that paw sends, and makes calls and links fail.
import { json, sleep } from "../support/util.ts";

export class Tap {
  /** `{ at, text, unanswered }` for each request. */
  calls = [];
  /** Faults that wait for a call. Each has `strike(exchange)`, and with `anyCall` does not wait for a send. */
  armed = [];
  #sockets = new Set();

  /** `sends` matches the method and path of a call that posts or edits a message. */
  constructor(server, sends) {
    const [handle] = server.listeners("request");
    server.removeAllListeners("request");
    server.on("connection", (socket) => this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket))));
    server.on("request", async (request, response) => {
      const chunks = await request.toArray().catch(() => undefined);
      if (!chunks) return;
      const body = Buffer.concat(chunks).toString();
      const isForm = request.headers["content-type"]?.includes("urlencoded");
      const call = { at: Date.now(), text: isForm ? decodeURIComponent(body) : body };
      this.calls.push(call);
      const pass = () => handle(Object.assign(request, { toArray: async () => chunks }), response);
      const isSend = sends.test(`${request.method} ${request.url}`);
      const next = this.armed.findIndex(({ anyCall }) => isSend || anyCall);
      if (next < 0) return pass();
      await this.armed.splice(next, 1)[0].strike({
        refuse: (status, value, headers) => json(response, status, value, headers),
        /** The connection stays silent until `meanwhile` is done, and then breaks. */
        async withhold(takesEffect, meanwhile = () => {}) {
          call.unanswered = true;
          if (takesEffect) {
            const answered = new Promise((resolve) => Object.assign(response, { end: resolve }));
            await Promise.all([pass(), answered]);
          }
          await meanwhile();
          response.destroy();
        },
      });
    });
  }

  /** Nothing that the platform writes gets through, and then every connection breaks. */
  async stall(ms) {
    const stalled = [...this.#sockets];
    for (const socket of stalled) socket.cork();
    await sleep(ms);
    for (const socket of stalled) socket.destroy();
  }
}
