import { MAX_VISITOR_TEXT_LENGTH } from "../../contracts/webchat.ts";
import type { ChatLink } from "../chat/session.ts";
import { type Client, hasStatus, json, request } from "../client/request.ts";
import { saved } from "../client/saved.ts";
import { follow } from "../client/stream.ts";

/** This browser's chat on the webchat channel served at `hook`. */
export function visitorLink(hook: string): ChatLink {
  const stored = saved<string>("localStorage", `paw:visitor:${hook}`);
  let token: Promise<string> | undefined;

  async function obtainToken(): Promise<string> {
    if (!stored.get()) {
      const issued = await json<{ token: string }>(request, `${hook}/visitors`, { body: {} });
      // Another tab may have been quicker.
      if (!stored.get()) stored.set(issued.token);
    }
    return stored.get() ?? "";
  }

  const client: Client = async (path, call) => {
    token ??= obtainToken();
    const used = await token.catch((error: unknown) => {
      token = undefined;
      throw error;
    });
    return request(hook + path, call, used).catch((error: unknown) => {
      // paw's data was reset. The caller's next try starts a new conversation.
      if (hasStatus(error, 401)) {
        if (stored.get() === used) stored.set(undefined);
        token = undefined;
      }
      throw error;
    });
  };

  return {
    name: hook,
    maxLength: MAX_VISITOR_TEXT_LENGTH,
    follow: (follower) => follow(client, "/chat", follower),
    send: (body, signal) => json(client, "/messages", { body, signal }),
  };
}
