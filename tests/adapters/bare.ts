// For testing an adapter without the daemon.
import { onTestFinished } from "vitest";
import { finalMessage } from "../../src/contracts/message.ts";
import { table } from "../../src/contracts/settings.ts";
import { Network } from "../../src/kit/network.ts";

/** Loads an adapter with a context that records what it is told. `cursor` is what an earlier run stored. */
export async function bare(definition, config, cursor = undefined) {
  const stopping = new AbortController();
  const { signal } = stopping;
  const [published, logged, states, files] = [[], [], [], new Map()];
  const kept = new Map();
  const log = (line) => logged.push(line);
  const context = {
    channel: definition.type,
    signal,
    cursor,
    log: { debug: log, info: log, warn: log, error: log },
    network: new Network(),
    peers: { tell() {}, hear() {} },
    state: {
      get: async (key) => kept.get(key),
      set: async (key, value) => void (value === undefined ? kept.delete(key) : kept.set(key, value)),
    },
    files: { read: async (ref) => files.get(ref) },
    async publish(messages, next) {
      published.push(...messages.filter(({ key }) => !published.some((earlier) => earlier.key === key)));
      context.cursor = next ?? context.cursor;
    },
    health: (state, detail) => states.push({ state, detail }),
    serve: (handler) => Object.assign(context, { handler }),
    conceal: () => {},
  };
  const stop = () => {
    stopping.abort();
    return context.network.close();
  };
  onTestFinished(stop);
  const adapter = await definition.load(table(definition.settings).parse(config), context);

  let sent = 0;
  /** Renders a message and sends its parts. */
  async function send(to, markdown, { replyTo, id = `d${sent++}`, ...rest } = {}) {
    const refs = [];
    for (const [i, part] of adapter.render(finalMessage(to, markdown, rest)).entries()) {
      refs.push(await adapter.send({ id: id + i, to, replyTo, at: Date.now(), part }, signal));
    }
    return refs;
  }

  /** Stores a file, and gives the attachment that names it. */
  function stored(name, mime, content) {
    files.set(name, Buffer.from(content));
    return { ref: name, name, mime };
  }

  const download = async (attachment) =>
    Buffer.concat(await (await adapter.download(attachment, signal)).toArray()).toString();

  return { adapter, context, signal, published, logged, states, kept, send, stored, download, stop };
}
