import { ApiError } from "../../adapters/telegram/rules.ts";
import { OWNER, startChat } from "../../support/chat.ts";
import { callTools } from "../../support/model.ts";
import { until } from "../../support/util.ts";

export const CHAT = `telegram:${OWNER}`;
export const blocked = () => new ApiError(403, "Forbidden: bot was blocked by the user");

export async function startTraced(config = {}) {
  const chat = await startChat({
    channel: { access: "allowlist" },
    config: ({ agents }) => ({
      timezone: "Asia/Kolkata",
      agents: {
        default: { ...agents.default, fallback: ["local/spare"], approval: "ask" },
        ops: { model: "local/big" },
      },
      ...config,
    }),
  });
  const { paw, model } = chat;
  model.respond = callTools;
  const json = async (...args) => JSON.parse((await paw.cli(...args, "--json")).stdout);
  const get = async (path) => (await paw.http(`/api/v1/${path}`)).json();
  return {
    ...chat,
    json,
    get,
    /** Resolves to the chat's traced messages once `ready` holds for them. */
    traced: (ready) =>
      until("the trace", async () => {
        const { messages } = await get(`trace?conversation=${CHAT}`);
        return ready(messages) && messages;
      }),
    audited: async (kind) =>
      (await get(`audit?kind=${kind}`)).entries.map(({ action, actor }) => `${action} ${actor}`).reverse(),
  };
}

export const story = ({ steps }) => steps.map(({ type, text }) => `${type}: ${text}`);
