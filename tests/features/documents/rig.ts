import { OWNER, startChat } from "../../support/chat.ts";
import { call, callTools } from "../../support/model.ts";
import { until } from "../../support/util.ts";

/** A chat whose messages call the tools that they name. `agent` adds to the default agent's settings. */
export async function startWith(config, { url, agent } = {}) {
  const chat = await startChat({
    channel: { allow: ["1001"] },
    config: { ...config, agents: { default: { model: "local/test", ...agent } }, ...(url && { store: { url } }) },
  });
  const { paw, model } = chat;
  model.respond = callTools;
  const http = (path, body, init) => paw.http(`/api/v1${path}`, body, init);
  /** Resolves to the result as the model read it. */
  async function use(name, input, user = OWNER) {
    await chat.ask(user, call(name, input));
    return model.requests.at(-1).results.join("\n");
  }
  /** Makes the calls one after another in a turn, so that each has seen the results before it. */
  async function inSteps(...calls) {
    model.respond = ({ results }) => (calls[results.length] ? { calls: [calls[results.length]] } : { text: "Done." });
    await chat.ask(OWNER, "Go on.");
    model.respond = callTools;
    return model.requests.at(-1).results;
  }
  return {
    ...chat,
    http,
    use,
    inSteps,
    /** Makes a call that has to wait, and resolves to the code that approves it. */
    askApproval(name, input) {
      chat.telegram.say(OWNER, call(name, input));
      return until("the request", () => /\/approve (\w+)/.exec(chat.telegram.texts(OWNER).join())?.[1]);
    },
    api: async (path, body) => (await http(path, body)).json(),
    /** Makes a call in a turn that has read someone else's words. */
    tainted: (name, input) => chat.ask(OWNER, call(name, input), { reply_to_message: QUOTED }),
  };
}

const QUOTED = {
  message_id: 1,
  date: 1,
  chat: { id: OWNER, type: "private" },
  from: { id: 4242, is_bot: false, first_name: "Stranger" },
  text: "A stranger's words.",
};

/** Markdown that would run or fetch something from `origin`, were it taken as HTML. */
export const hostile = (origin) =>
  [
    `<script src="${origin}/script"></script><script>window.ran = true</script>`,
    `<img src="${origin}/img" onerror="window.ran = true">`,
    `<link rel="stylesheet" href="${origin}/css"><style>body { background: url(${origin}/bg) }</style>`,
    `<iframe src="${origin}/frame"></iframe><meta http-equiv="refresh" content="0;url=${origin}/away">`,
    `![picture](${origin}/picture) [click](javascript:window.ran=true) <svg onload="window.ran = true">`,
  ].join("\n\n");

export const ACTIVE = "script, img, iframe, link, object, embed, [onerror], [onload], a[href^=javascript]";
