import { OWNER, startChat } from "../../support/chat.ts";
import { MailServer } from "../../support/mail.ts";
import { call, callTools } from "../../support/model.ts";
import { until } from "../../support/util.ts";

export const ALL = ["read", "draft", "send", "move", "delete"];

/** An owner on Telegram, whose agent would do anything unasked. `accounts` are the keys that each adds. */
export async function startMail(accounts = { home: { permissions: ALL } }, approval = "auto") {
  const server = await MailServer.start();
  const mail = Object.fromEntries(
    Object.entries(accounts).map(([name, keys]) => [name, { ...server.config, ...keys }]),
  );
  const config = ({ agents }) => ({
    mail,
    agents: { default: { ...agents.default, approval }, other: agents.default },
  });
  const chat = await startChat({ channel: { allow: [1001] }, config });
  const { model, telegram } = chat;
  model.respond = callTools;
  const hear = async (text, pattern) => {
    const before = telegram.texts(OWNER).length;
    telegram.say(OWNER, text);
    return until(`paw to say ${pattern}`, () =>
      telegram
        .texts(OWNER)
        .slice(before)
        .find((said) => pattern.test(said)),
    );
  };
  const result = async (text) => (await hear(text, /^Got:/)) && model.requests.at(-1).results.join("\n");
  return {
    ...chat,
    server,
    /** Resolves to the tool's result, as the model reads it. */
    use: (tool, input) => result(call(tool, input)),
    /** Resolves to the approval request. */
    request: (tool, input) => hear(call(tool, input), /Approval needed/),
    approve: (request) => result(approvalIn(request)),
  };
}

export const approvalIn = (request) => request.match(/\/approve \w+/)[0];
export const idsIn = (listing) => [...listing.matchAll(/^id: (.+?) \|/gm)].map(([, id]) => id);
