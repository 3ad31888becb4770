import { adapterContract } from "../contract.ts";
import { CAPABILITIES } from "../platform.ts";
import { BOT, Slack } from "./double.ts";
import { ApiError, shown } from "./rules.ts";

let nextId = 1000;

function chatIn(slack, channel, user, thread_ts = undefined) {
  const direct = channel.startsWith("D");
  // In a channel, each answer hangs under its question.
  const places = [thread_ts];
  const posts = () => slack.posts(channel).filter((post) => places.includes(post.thread_ts));
  return {
    say(text) {
      const said = slack.say(channel, user, direct ? text : `<@${BOT}> ${text}`, { thread_ts });
      if (!direct && !thread_ts) places.push(said.ts);
      return said;
    },
    chatter: (text) => slack.say(channel, user, text, { thread_ts }),
    thread: () => chatIn(slack, channel, user, slack.say(channel, user, "a topic").ts),
    seen: () => posts().map(({ text }) => shown(text)),
    previewed: () => slack.calls.flatMap(({ params }) => (params.channel === channel ? params.text : [])).join("\n"),
    redeliver: (said) => slack.deliver(said),
    echo: (text) => slack.say(channel, BOT, text),
    press: (value) => slack.press(channel, user, posts().at(-1), value),
    sendFile: (name, content, caption) =>
      slack.say(channel, user, caption, { subtype: "file_share", files: [slack.addFile(name, content)] }),
  };
}

adapterContract({
  type: "slack",
  limit: 4000,
  can: CAPABILITIES,
  async open() {
    const slack = await Slack.listen();
    return {
      config: slack.config,
      secrets: [slack.botToken, slack.appToken, "xoxb-canary-wrong"],
      wrongCredentials: { bot_token: "xoxb-canary-wrong" },
      at: (port) => ({ api_url: `http://127.0.0.1:${port}` }),
      close: slack.close,
      direct: (id = nextId++) => chatIn(slack, `D${id}`, `U${id}`),
      group: () => chatIn(slack, `C${nextId++}`, `U${nextId++}`),
      refuseNextSend: () => slack.failNext("chat.postMessage", new ApiError("service_unavailable")),
      connections: () => slack.link.connections,
      dropLink: () => slack.link.drop(),
    };
  },
});
