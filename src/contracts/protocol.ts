// What clients and the daemon say to each other over `/ws` and `paw rpc`: one JSON object a line.
// The browser imports only this file's types, so the schemas stay out of its bundle.
import * as z from "zod";
import { type Approval, DECISIONS } from "./approval.ts";
import type { TimedEvent } from "./events.ts";
import type { ConversationPage, HistoryPage } from "./history.ts";
import { type ChatUpdate, chatName, Post, type TurnResult } from "./mailbox.ts";
import { parseAddress } from "./message.ts";

export const MAX_LINE_BYTES = 1024 * 1024;
export const LINE_TOO_LONG = "The line is longer than 1 MiB.";

/** The client's own. Every frame that answers a request repeats it. */
export const RequestId = z.union([z.number(), z.string().max(200)]);

const chat = chatName.default("default");
const conversation = z
  .string()
  .max(1000)
  .refine((id) => parseAddress(id) !== undefined, "must be CHANNEL:CHAT, such as telegram:1001");
/** Either names any conversation, or a chat of the channel `api`. */
const place = { chat, conversation: conversation.optional() };
const limit = z.int().min(1).max(200).default(50);

const request = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), id: RequestId.optional(), ...shape });

export const ProtocolRequest = z.discriminatedUnion("type", [
  request("ping", {}),
  request("prompt", { chat, text: Post.shape.text, key: Post.shape.key }),
  request("abort", place),
  request("follow", { chat }),
  request("activity", { after: z.string().max(100).optional(), recent: z.boolean().optional() }),
  request("cancel", { request: RequestId }),
  request("approvals", {}),
  request("decide", { code: chatName, decision: z.enum(DECISIONS), note: z.string().max(1000).optional() }),
  request("conversations", { limit, before: z.string().max(100).optional(), search: chatName.optional() }),
  request("history", { ...place, limit, before: z.int32().optional(), transcript: z.int32().optional() }),
  request("end", {}),
]);

export type RequestId = z.infer<typeof RequestId>;
export type RequestType = z.infer<typeof ProtocolRequest>["type"];
/** As a client writes it. */
export type Asking<Type extends RequestType = RequestType> = z.input<typeof ProtocolRequest> & { type: Type };
/** As the daemon has read it. */
export type Asked<Type extends RequestType = RequestType> = z.output<typeof ProtocolRequest> & { type: Type };

type Update<Type> = Extract<ChatUpdate, { type: Type }>;

/** The frames that answer each request. Any request may get a `Failure` instead, which is its last. */
export interface Answers {
  ping: { type: "pong" };
  prompt:
    | { type: "accepted"; turn: string; conversation: string }
    | Update<"draft" | "line">
    | { type: "event"; event: TimedEvent }
    | ({ type: "done"; turn: string } & TurnResult);
  abort: { type: "aborted"; stopped: boolean };
  follow: ChatUpdate;
  /** `cursor` is what to send as `after` next time. `missed`: there were events since `after` that cannot be replayed. */
  activity:
    | { type: "activity"; cursor: string; missed: boolean }
    | { type: "event"; cursor: string; event: TimedEvent };
  cancel: { type: "cancelled" };
  approvals: { type: "approvals"; pending: Approval[] };
  decide: { type: "decided"; result: string };
  conversations: { type: "conversations" } & ConversationPage;
  history: { type: "history" } & HistoryPage;
  end: never;
}

export interface Failure {
  type: "error";
  /** Only "unavailable" and "internal" may pass by themselves. */
  code: "invalid" | "not_found" | "conflict" | "limit" | "unavailable" | "internal";
  message: string;
}

export type Frame = (Answers[RequestType] | Failure) & { id?: RequestId };
