import type { Adapter, AdapterContext, HookCall } from "../../src/contracts/adapter.ts";
import { HttpError, SendError } from "../../src/contracts/errors.ts";
import { bearerToken } from "../../src/contracts/http.ts";
import type { Sender } from "../../src/contracts/message.ts";
import type { Secret } from "../../src/kit/secret.ts";
import { DAY, untilAborted } from "../../src/kit/time.ts";
import { callBack, type Part, READY } from "./callback.ts";
import { Callers } from "./callers.ts";

/** Whoever holds the token can name any chat, so no name proves an owner. */
const senderIn = (chat: string): Sender => ({ id: chat, name: chat, isBot: false, maxRole: "member" });

export function createWebhook(token: Secret, replyUrl: Secret | undefined, context: AdapterContext): Adapter<Part> {
  const callers = new Callers(context.peers);

  async function answer({ request, path }: HookCall): Promise<Response> {
    if (!token.matches(bearerToken(request))) {
      throw new HttpError(401, "Send this channel's token in the header Authorization: Bearer TOKEN.");
    }
    if (path !== "" && path !== "/") throw new HttpError(404, `Post to /hooks/${context.channel}.`);
    if (request.method !== "POST") {
      return Response.json({ error: "Send a message with POST." }, { status: 405, headers: { allow: "POST" } });
    }
    // The mailbox asks for the sender once it has read the body, which is when the chat is known.
    const response: Promise<Response> = context.mailbox.post(request, (chat) => {
      if (replyUrl) callers.watch(chat, response, request.signal);
      return senderIn(chat);
    });
    return response;
  }

  context.serve(answer);
  return {
    limits: { pace: [], resendSafeMs: DAY },
    run() {
      context.health("connected", READY);
      return untilAborted(context.signal);
    },
    render: ({ turn, markdown, choices, attachments }) => [{ turn, markdown, choices, attachments }],
    async send(delivery, signal) {
      const { id, to, part } = delivery;
      if (!replyUrl) {
        // An answer stays in the store, for a request that waits for it. Nobody can ask for any other message.
        if (part.turn === undefined) throw new SendError("rejected", "this webhook has no reply_url to send it to");
      } else if (part.attachments.length > 0 || !(await callers.received(to.chat, part.turn))) {
        await callBack(replyUrl, delivery, context, signal);
      }
      return id;
    },
  };
}
