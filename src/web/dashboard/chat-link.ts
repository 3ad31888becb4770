import { MAX_TEXT_LENGTH } from "../../contracts/message.ts";
import { mayPass, ProtocolError } from "../../contracts/protocol-client.ts";
import type { ChatLink } from "../chat/session.ts";
import { Refusal } from "../client/request.ts";
import type { Feed } from "../ui/feed.ts";

/** One chat of the channel `api`, over the dashboard's socket. */
export const ownerLink = (feed: Feed, chat: string): ChatLink => ({
  name: chat,
  maxLength: MAX_TEXT_LENGTH,
  follow({ event, lost }) {
    const stopListening = feed.listen((news) => news.type === "lost" && lost(undefined));
    const stopFollowing = feed.protocol.follow<"follow">({
      request: () => ({ type: "follow", chat }),
      hear: event,
      failed: ({ message }) => lost(new Refusal(503, message)),
    });
    return () => {
      stopListening();
      stopFollowing();
    };
  },
  send: ({ text, key }, signal) =>
    feed.protocol.call({ type: "prompt", chat, text, key }, signal).catch((error: unknown) => {
      throw error instanceof ProtocolError ? new Refusal(mayPass(error.failure) ? 503 : 400, error.message) : error;
    }),
});
