import { adapterContract } from "../contract.ts";
import { CAPABILITIES } from "../platform.ts";
import { ApiError, inTopic, Telegram } from "./double.ts";

let nextId = 1000;

function chatIn(telegram, chat, user, thread = undefined) {
  const fields = thread ? inTopic(thread) : {};
  const messages = () => telegram.in(chat).filter((message) => message.thread === thread);
  return {
    say: (text) => (chat === user ? telegram.say(user, text) : telegram.mention(chat, user, text, fields)),
    chatter: (text) => telegram.sayIn(chat, user, text, fields),
    thread: () => chatIn(telegram, chat, user, nextId++),
    seen: () => messages().map(({ text }) => text),
    previewed: () => telegram.calls.flatMap(({ params }) => (params.chat_id === chat ? params.text : [])).join("\n"),
    redeliver: (update) => telegram.push(update),
    echo: (text) => telegram.sayIn(chat, user, text, { from: telegram.bot }),
    press: (value) => telegram.press(user, messages().at(-1), value),
    sendFile(file_name, content, caption) {
      const file_id = `file${nextId++}`;
      telegram.files.set(file_id, Buffer.from(content));
      telegram.say(user, undefined, { caption, document: { file_id, file_name, mime_type: "text/plain" } });
    },
  };
}

adapterContract({
  type: "telegram",
  limit: 4096,
  can: CAPABILITIES,
  async open() {
    const telegram = await Telegram.listen(nextId++);
    return {
      config: telegram.config,
      secrets: [telegram.token.split(":")[1], "canary-wrong-token"],
      wrongCredentials: { token: "1:canary-wrong-token" },
      at: (port) => ({ api_url: `http://127.0.0.1:${port}` }),
      close: telegram.close,
      direct: (user = nextId++) => chatIn(telegram, user, user),
      group: () => chatIn(telegram, -nextId++, nextId++),
      refuseNextSend: () => telegram.failNext("sendMessage", new ApiError(502, "Bad Gateway")),
      // Only the first poll of a run does not wait.
      connections: () => telegram.callsOf("getUpdates").filter(({ params }) => params.timeout === 0).length,
      dropLink: () => telegram.server.closeAllConnections(),
    };
  },
});
