import { Daemon, range, residentMiB, talkingTo, timed } from "./daemon.mjs";
import { ANSWER, World } from "./world.mjs";

/** Each visitor comes from an address of their own, as a proxy would report it, and has one stream open. */
async function arrive({ url }, n) {
  const hook = `${url}/hooks/webchat`;
  const headers = { "x-forwarded-for": `198.18.${n >> 8}.${n & 255}`, "content-type": "application/json" };
  const call = async (path, init) => {
    const response = await fetch(hook + path, { headers, ...init });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response;
  };
  headers.authorization = `Bearer ${(await (await call("/visitors", { method: "POST" })).json()).token}`;
  const stream = (await call("/chat")).body.pipeThrough(new TextDecoderStream()).getReader();
  let heard = "";
  return {
    say: async () =>
      (await call("/messages", { method: "POST", body: JSON.stringify({ text: "Hello", key: `k${n}` }) })).text(),
    async hears(text) {
      while (!heard.includes(text)) {
        const { done, value } = await stream.read();
        if (done) throw new Error("a stream was closed");
        heard += value;
      }
    },
    leave: () => stream.cancel(),
  };
}

/** No answer may end until every visitor has seen the start of theirs, so all of them stream at once. */
export async function openWidgets(count) {
  const world = await World.start();
  const config = {
    ...talkingTo(world, []),
    server: { public_url: "https://paw.example" },
    channels: { webchat: {} },
    limits: { concurrent_turns: count, guest_daily_tokens: 1_000_000_000 },
  };
  await Daemon.with(config, async (paw) => {
    const visitors = [];
    for (const n of range(count)) visitors.push(await arrive(paw, n));
    const everyone = (action) => Promise.all(visitors.map(action));
    let finish;
    world.midAnswer = new Promise((resolve) => {
      finish = resolve;
    });
    const ms = await timed(() => everyone((visitor) => visitor.say().then(() => visitor.hears(ANSWER[0].trim()))));
    const mib = residentMiB(paw.pid);
    finish();
    await everyone((visitor) => visitor.hears('"type":"done"'));
    await everyone((visitor) => visitor.leave());
    console.log(
      `\n${count} widgets wrote at once, and all were streaming after ${ms.toFixed(0)} ms, in ${mib.toFixed(0)} MiB.`,
    );
  }).finally(() => world.close());
}
