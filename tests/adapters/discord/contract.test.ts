import { adapterContract } from "../contract.ts";
import { CAPABILITIES } from "../platform.ts";
import { Discord, person } from "./double.ts";
import { unavailable } from "./rules.ts";

function chatIn(discord, channel, author = channel.user ?? person()) {
  return {
    say: (text) => (channel.user ? discord.say(channel, text) : discord.mention(channel, text, { author })),
    chatter: (text) => discord.say(channel, text, { author }),
    thread: () => chatIn(discord, discord.thread(channel), author),
    seen: () => discord.texts(channel),
    previewed: () => discord.calls.flatMap(({ ids, body }) => (ids[0] === channel.id && body.content) || []).join("\n"),
    redeliver: (message) => discord.deliver(message),
    echo: (text) => discord.say(channel, text, { author: { ...discord.bot } }),
    press: (custom_id) => discord.interact(channel, 3, { component_type: 2, custom_id }),
    sendFile: (name, bytes, caption) =>
      discord.say(channel, caption, { attachments: [discord.attachment(name, bytes)] }),
  };
}

adapterContract({
  type: "discord",
  limit: 2000,
  can: CAPABILITIES,
  async open() {
    const discord = await Discord.listen();
    return {
      config: discord.config,
      secrets: [discord.token, "canary-wrong-token"],
      wrongCredentials: { token: "canary-wrong-token" },
      at: (port) => ({ api_url: `http://127.0.0.1:${port}` }),
      close: discord.close,
      direct: () => chatIn(discord, discord.dm()),
      group: () => chatIn(discord, discord.channel()),
      refuseNextSend: () => discord.failNext("POST /channels/:id/messages", unavailable()),
      connections: () => discord.gateway.connections,
      dropLink: () => discord.gateway.drop(),
    };
  },
});
