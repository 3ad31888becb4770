import * as z from "zod";
import { defineFeature } from "../../contracts/feature.ts";
import type { Host } from "../../contracts/host.ts";
import { type Address, conversationId, finalMessage, parseAddress } from "../../contracts/message.ts";
import { suggestion } from "../../contracts/settings.ts";
import { defineTool, type Tool } from "../../contracts/tool.ts";
import type { Turn } from "../../contracts/turn.ts";
import { escapeMarkdown } from "../../kit/text.ts";
import { duration, HOUR } from "../../kit/time.ts";
import { checkSends } from "./api.ts";

const MAX_MESSAGE_LENGTH = 20_000;
const ANSWER_WITHIN_MS = HOUR;
const MAX_CHOICE_BYTES = 64;

/** Lets an agent write before its answer is ready: to send a message, or to ask a question. */
export const talk = defineFeature({
  name: "talk",
  toolNames: ["send_message", "ask_user"],
  setup: (host) => ({
    tools: [sendMessage(host), askUser(host)],
    forbids: ({ name }, { conversation, message }) =>
      name === "ask_user" && conversation !== conversationId(message.from) ? "Nobody can answer here." : undefined,
  }),
});

/** `undefined` for the turn's own conversation. */
function elsewhere({ config }: Host, to: string | undefined, turn: Turn): Address | undefined {
  if (!to) return undefined;
  const address = parseAddress(to);
  if (!address) throw new Error("`to` must be CHANNEL:CHAT, such as telegram:1001.");
  const channels = Object.keys(config.channels);
  if (!channels.includes(address.channel))
    throw new Error(`There is no such channel. ${suggestion(address.channel, channels)}`);
  return conversationId(address) === conversationId(turn.message.from) ? undefined : address;
}

const sendMessage = (host: Host): Tool =>
  defineTool({
    name: "send_message",
    description: "Send a chat message now: an update here, or to another chat. Your answer is sent without this.",
    input: z.object({
      text: z.string().trim().min(1).max(MAX_MESSAGE_LENGTH),
      to: z.string().max(400).optional().describe("CHANNEL:CHAT or CHANNEL:CHAT/THREAD. Default: here"),
    }),
    risk: "read",
    speaks: true,
    // The message is queued in the result's own transaction.
    onCrash: "rerun",
    assess({ to }, context) {
      checkSends(context);
      return elsewhere(host, to, context.turn) ? { risk: "external", outward: true, scope: to } : {};
    },
    async run({ text, to }, { turn, past }) {
      const other = elsewhere(host, to, turn);
      const said = other ? undefined : text;
      if (said && past.calls.some((call) => call.said === said)) return { text: "That was sent already.", said };
      const message = other ? finalMessage(other, text) : finalMessage(turn.message.from, text, { turn: turn.id });
      return { text: "Queued for delivery.", said, sends: true, commit: (tx) => host.send(tx, message) };
    },
  });

const askUser = (host: Host): Tool =>
  defineTool({
    name: "ask_user",
    description: "Ask the user a question and wait for the answer. Options show as buttons.",
    input: z.object({
      question: z.string().trim().min(1).max(MAX_MESSAGE_LENGTH),
      options: z.array(z.string().trim().min(1).max(200)).max(10).optional(),
    }),
    risk: "read",
    profile: "minimal",
    speaks: true,
    onCrash: "rerun",
    async run({ question, options = [] }, { turn: { id, caller, message } }) {
      // A press counts as the user's own words, so a button must not be able to hold a command.
      const pressable = options.every(
        (option) => Buffer.byteLength(option) <= MAX_CHOICE_BYTES && !option.startsWith("/"),
      );
      const choices = pressable ? options.map((option) => ({ label: option, value: option })) : [];
      const list = options.map((option) => `\n- ${escapeMarkdown(option)}`).join("");
      const asking = finalMessage(message.from, `${question}\n${list}`.trim(), {
        turn: id,
        replyTo: message.ref,
        choices,
      });
      return {
        wait: {
          timeoutMs: ANSWER_WITHIN_MS,
          expired: `There was no answer within ${duration(ANSWER_WITHIN_MS)}.`,
          notice: `That has to wait until ${escapeMarkdown(caller.name)} answers my question in words, or sends /stop.`,
          respondent: caller.id,
          commit: (tx) => host.send(tx, asking),
        },
      };
    },
  });
