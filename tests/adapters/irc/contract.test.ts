import { describe } from "vitest";
import { until } from "../../support/util.ts";
import { adapterContract } from "../contract.ts";
import { Ircd, PASSWORD } from "./double.ts";
import { noNgircd, SERVER_PASSWORD, startNgircd } from "./ngircd.ts";

let people = 0;
const WRONG = "canary-wrong-password";
const login = { wrongCredentials: { password: WRONG }, at: (port) => ({ port }) };

function chatOn(ircd, room = undefined) {
  const nick = `user${people++}`;
  ircd.users.set(nick, `account-${nick}`);
  return {
    say: (text) => ircd.say(nick, room ?? "paw", room ? `paw: ${text}` : text),
    chatter: (text) => ircd.say(nick, room, text),
    seen: () => ircd.heardBy(room ?? nick),
    redeliver: (message) => ircd.relay(message),
    echo: (text) => ircd.say("paw", nick, text),
  };
}

describe("with accounts and history", () =>
  adapterContract({
    type: "irc",
    limit: 512,
    can: ["groups", "replay", "redelivery", "echo", "refusal", "link", "login"],
    async open() {
      const ircd = await Ircd.listen();
      return {
        ...login,
        config: ircd.config,
        secrets: [PASSWORD, WRONG],
        close: ircd.close,
        async direct() {
          // The double serves one client, and a probe is that client until its socket has closed.
          await until("the probe to leave", () => ircd.client?.rooms.size !== 0);
          return chatOn(ircd);
        },
        group: () => chatOn(ircd, "#room"),
        refuseNextSend: () => ircd.refusals.push("439"),
        connections: () => ircd.connections,
        dropLink: () => ircd.client.socket.destroy(),
      };
    },
  }));

describe.skipIf(noNgircd)("on ngircd", () =>
  adapterContract({
    type: "irc",
    limit: 512,
    can: ["groups", "login"],
    async open() {
      const { config, person, close } = await startNgircd();
      async function chat(room = undefined) {
        const { send, heard } = await person(`user${people++}`, room);
        return {
          say: (text) => send(room ? `PRIVMSG ${room} :paw: ${text}` : `PRIVMSG paw :${text}`),
          chatter: (text) => send(`PRIVMSG ${room} :${text}`),
          seen: heard,
        };
      }
      return { ...login, config, close, secrets: [SERVER_PASSWORD, WRONG], direct: chat, group: () => chat("#room") };
    },
  }),
);
