// The requests that have one answer.
import type { Host } from "../../contracts/host.ts";
import { conversationId } from "../../contracts/message.ts";
import type { Answers, Asked, Failure } from "../../contracts/protocol.ts";
import { API_OWNER } from "../access/api.ts";
import { decide, listApprovals } from "../approvals/api.ts";

type Simple = "ping" | "abort" | "approvals" | "decide" | "conversations" | "history";

export class Refused extends Error {
  constructor(
    readonly code: Failure["code"],
    message: string,
  ) {
    super(message);
  }
}

export const conversationOf = ({ chat, conversation }: { chat: string; conversation?: string }): string =>
  conversation ?? conversationId({ channel: API_OWNER.channel, chat });

export async function answer(host: Host, request: Asked<Simple>): Promise<Answers[Simple]> {
  const { store, conversations } = host;
  switch (request.type) {
    case "ping":
      return { type: "pong" };
    case "abort": {
      const result = await store.write((tx) => host.stopTurn(tx, conversationOf(request), () => true));
      return { type: "aborted", stopped: result === "stopped" };
    }
    case "approvals":
      return { type: "approvals", pending: (await listApprovals(host, store)).pending };
    case "decide": {
      const ruling = { by: API_OWNER.user, code: request.code, note: request.note };
      const { done, text } = await store.write((tx) => decide(host, tx, request.decision, ruling));
      if (!done) throw new Refused("conflict", text);
      return { type: "decided", result: text };
    }
    case "conversations":
      return { type: "conversations", ...(await conversations.list(store, request)) };
    case "history": {
      const page = await conversations.history(store, conversationOf(request), request);
      if (!page) throw new Refused("not_found", `There is no such history in ${conversationOf(request)}.`);
      return { type: "history", ...page };
    }
  }
}
