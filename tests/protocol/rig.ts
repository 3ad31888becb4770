import { once } from "node:events";
import { afterAll, beforeAll, beforeEach, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { callTools, Model } from "../support/model.ts";
import { Paw, TOKEN } from "../support/paw.ts";
import { until } from "../support/util.ts";

/** One daemon and model for a file's tests. Every write needs an approval. */
export function useDaemon() {
  const shared = {};
  const undos = [];
  beforeAll(async () => {
    shared.model = await Model.listen();
    undos.push(shared.model.close);
    shared.config = { ...shared.model.config, agents: { default: { model: "local/test", approval: "ask" } } };
    shared.paw = await Paw.create(shared.config, (undo) => undos.push(undo));
    await shared.paw.start();
  });
  beforeEach(() => {
    shared.model.respond = callTools;
  });
  afterAll(async () => {
    for (const undo of undos.reverse()) await undo();
  });
  return shared;
}

/** Rejects with the status when the upgrade is refused. */
export async function connect(paw, headers = { authorization: `Bearer ${TOKEN}` }, protocols = []) {
  const socket = new WebSocket(`${paw.url.replace("http", "ws")}/ws`, protocols, { headers });
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on("message", (data) => frames.push(JSON.parse(data)));
  const closed = new Promise((resolve) => socket.on("close", resolve));
  await once(socket, "open");
  socket.on("error", () => {});
  let count = 0;
  const of = (id) => frames.filter((frame) => frame.id === id);
  const send = (request) => {
    socket.send(JSON.stringify({ id: ++count, ...request }));
    return count;
  };
  const hears = (id, type, test = () => true) =>
    until(`a frame "${type}"`, () => of(id).find((frame) => frame.type === type && test(frame)));
  const ask = (request) => {
    const id = send(request);
    return until(`an answer to ${request.type}`, () => of(id)[0]);
  };
  return { socket, frames, closed, of, send, hears, ask };
}
