// The routes that scripts may rely on. Each schema is held to the type that its handler answers with.
import * as z from "zod";
import type { ChannelHealth, DeadLetter, Status } from "../../contracts/events.ts";
import { type ChatLine, type ChatUpdate, chatName, Post, type TurnResult } from "../../contracts/mailbox.ts";
import { type Attachment, ROLES } from "../../contracts/message.ts";
import { ProtocolRequest } from "../../contracts/protocol.ts";

export interface Answer {
  description: string;
  /** Default: JSON where there is a schema, else plain text. */
  media?: string;
  /** Of the body, or in an event stream of each event's data. */
  schema?: z.ZodType;
}

export interface Described {
  id: string;
  summary: string;
  /** Those that the path names are in it, and the others in the query. */
  parameters?: Record<string, z.ZodType>;
  headers?: Record<string, z.ZodType>;
  /** JSON, or optional plain text. */
  body?: z.ZodType | "text";
  /** It checks a bearer token of its own. */
  ownToken?: true;
  answers: Record<number, Answer>;
}

const time = z.int().describe("Milliseconds since 1970");

export const Problem = z.object({ error: z.string().describe("What went wrong, and what to do") });

const AttachmentSchema = z.object({
  ref: z.string().describe("For /api/v1/attachments/{ref}"),
  name: z.string(),
  mime: z.string(),
  size: z.int().optional(),
  voice: z.literal(true).optional().describe("It is a voice note"),
  seconds: z.number().optional().describe("How long a recording plays"),
  stored: z.literal(true).optional().describe("It was uploaded to paw"),
}) satisfies z.ZodType<Attachment>;

const ChannelSchema = z.object({
  state: z.enum(["connecting", "connected", "degraded", "failed", "stopped"]),
  detail: z.string().describe("Who paw is connected as, or the cause of the trouble and its fix"),
}) satisfies z.ZodType<ChannelHealth>;

const DeadLetterSchema = z.object({
  id: z.string(),
  kind: z.enum(["reply", "message", "job"]),
  conversation: z.string(),
  error: z.string(),
  in_doubt: z.boolean().describe("The reply may have arrived all the same"),
  at: time,
}) satisfies z.ZodType<Omit<DeadLetter, "text">>;

const StatusSchema = z.object({
  version: z.string(),
  started_at: time,
  config_problem: z.string().nullable().describe("Why the last reload failed"),
  store: z.object({ state: z.enum(["ok", "failing"]), detail: z.string() }),
  channels: z.record(z.string(), ChannelSchema),
  agents: z.record(z.string(), z.object({ backend: z.string(), model: z.string().optional() })),
  nodes: z
    .array(z.object({ id: z.string(), name: z.string(), self: z.boolean(), holds: z.array(z.string()) }))
    .describe("The daemons that share the store. Empty on SQLite"),
  queues: z.object({ inbound: z.int(), outbound: z.int(), dead: z.int() }),
  dead_letters: z.array(DeadLetterSchema).describe("The newest few"),
}) satisfies z.ZodType<Status>;

const Accepted = z.object({ id: z.string().describe("The turn's id, which its events and lines have as turn") });

const Answered = Accepted.extend({
  outcome: z.enum(["answered", "ignored", "failed"]),
  reason: z.string().optional(),
  reply: z.string().describe("All that the turn said in its chat, as Markdown"),
  attachments: z.array(AttachmentSchema).optional(),
}) satisfies z.ZodType<TurnResult>;

const Line = z.object({
  id: z.string(),
  author: z.enum(["user", "agent"]),
  text: z.string(),
  at: time,
  key: z.string().optional(),
  turn: z.string().optional(),
  attachments: z.array(AttachmentSchema).optional(),
}) satisfies z.ZodType<ChatLine>;

const Update = z.discriminatedUnion("type", [
  z.object({ type: z.literal("snapshot"), lines: z.array(Line), pending: z.array(z.string()) }),
  z.object({ type: z.literal("line"), line: Line }),
  z.object({ type: z.literal("draft"), turn: z.string(), text: z.string() }),
  z.object({ type: z.literal("done"), turn: z.string() }),
]) satisfies z.ZodType<ChatUpdate>;

const Event = z.looseObject({
  type: z.string().describe("Ignore those that you do not know. The other fields depend on it"),
  at: time,
  conversation: z.string().optional(),
  turn: z.string().optional(),
  node: z.string().optional().describe("Set when it happened on another daemon of the cluster"),
});

const Tool = z.object({
  name: z.string(),
  description: z.string(),
  parameters: z.record(z.string(), z.unknown()).describe("A JSON Schema"),
  risk: z.enum(["read", "own", "write", "external", "exec"]),
  role: z.enum(ROLES).describe("The least role that may use it"),
  profile: z.string().describe("The smallest profile that holds it"),
});

const Run = z.object({ run: z.string(), repeated: z.boolean() });

const STREAM = "text/event-stream";

/** By `METHOD PATH`. A route that is not here is internal. */
export const described: Record<string, Described> = {
  "GET /healthz": { id: "health", summary: "Whether the daemon serves", answers: { 200: { description: "It does" } } },
  "GET /readyz": {
    id: "readiness",
    summary: "Whether the store works and every channel is connected",
    answers: { 200: { description: "Ready" }, 503: { description: "Not ready" } },
  },
  "GET /metrics": {
    id: "metrics",
    summary: "Counters and gauges whose names start with paw_",
    answers: { 200: { description: "Prometheus text" } },
  },
  "GET /widget.js": {
    id: "widget",
    summary: "The webchat, to embed in a page",
    answers: { 200: { description: "A script", media: "text/javascript" } },
  },
  "GET /api/v1/status": {
    id: "status",
    summary: "Health and queues",
    answers: { 200: { description: "The status", schema: StatusSchema } },
  },
  "POST /api/v1/messages": {
    id: "sendMessage",
    summary: "Write to the agent as an owner. A repeated key starts no second turn",
    body: Post,
    answers: {
      200: { description: "With wait: the turn is over", schema: Answered },
      202: { description: "The message is stored. With wait: ten minutes have passed", schema: Accepted },
      503: { description: "Nothing was stored. Try again after Retry-After", schema: Problem },
    },
  },
  "GET /api/v1/chats/:chat": {
    id: "followChat",
    summary: "Follow one chat: a snapshot, then lines and drafts",
    parameters: { chat: chatName },
    answers: { 200: { description: "Server-sent updates", media: STREAM, schema: Update } },
  },
  "GET /api/v1/events": {
    id: "followEvents",
    summary: "Follow what paw is doing",
    parameters: { recent: z.boolean().describe("Start with the last 100 events") },
    answers: { 200: { description: "Server-sent events", media: STREAM, schema: Event } },
  },
  "GET /api/v1/attachments/:ref": {
    id: "downloadAttachment",
    summary: "A file that came with a reply",
    answers: {
      200: { description: "Its bytes", media: "application/octet-stream" },
      404: { description: "It is no longer kept", schema: Problem },
    },
  },
  "GET /api/v1/tools": {
    id: "listTools",
    summary: "Every tool, whoever may use it",
    answers: { 200: { description: "The tools", schema: z.object({ tools: z.array(Tool) }) } },
  },
  "GET /api/v1/openapi.json": {
    id: "describeApi",
    summary: "This document",
    answers: { 200: { description: "OpenAPI 3.1", schema: z.looseObject({ openapi: z.string() }) } },
  },
  "POST /hooks/schedules/:id": {
    id: "triggerSchedule",
    summary: "Start a run of a webhook schedule",
    headers: { "Idempotency-Key": z.string().min(1).max(200) },
    body: "text",
    ownToken: true,
    answers: {
      200: { description: "That key has started a run before", schema: Run },
      202: { description: "The run is stored", schema: Run },
      401: { description: "The token or the id is wrong", schema: Problem },
      409: { description: "The schedule is paused", schema: Problem },
      413: { description: "The body is larger than 64 KiB", schema: Problem },
      429: { description: "Nothing is queued. Try again after Retry-After", schema: Problem },
    },
  },
  "GET /ws": {
    id: "openSocket",
    summary: "The NDJSON protocol, over a WebSocket",
    answers: {
      101: {
        description: "Each line sent must fit this schema",
        media: "application/x-ndjson",
        schema: ProtocolRequest,
      },
      426: { description: "The request was not an upgrade", schema: Problem },
      429: { description: "Too many sockets are open", schema: Problem },
    },
  },
};
