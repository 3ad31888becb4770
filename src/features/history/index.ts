import type { Act, ChatCommand, CommandCall } from "../../contracts/command.ts";
import { defineFeature } from "../../contracts/feature.ts";
import type { Host, Transcript } from "../../contracts/host.ts";
import type { Tx } from "../../contracts/store.ts";
import { escapeMarkdown, oneLine } from "../../kit/text.ts";
import { ago } from "../../kit/time.ts";

const PAGE = 20;
const MAX_TITLE_LENGTH = 80;
const HIGHEST_NUMBER = 999_999_999;

/** A group's history is nobody's own, so there it takes an owner. */
const OWN_HISTORY = { role: "member", groupRole: "owner" } as const;

/** Lets people compact, list, rename, resume and delete the conversations that they have had in a chat. */
export const history = defineFeature({
  name: "history",
  setup(host) {
    const command = (name: string, description: string, inTurn: Act): ChatCommand => ({
      ...OWN_HISTORY,
      name,
      description,
      inTurn,
    });
    return {
      commands: [
        {
          ...OWN_HISTORY,
          name: "compact",
          description: "Summarise this conversation to make room",
          async prepare({ turn }, signal) {
            const store = await host.summarise(turn, signal);
            return async (_call, tx) => {
              await store?.(tx);
              return store ? "Compacted. From here on the model reads a summary." : "There is nothing to compact.";
            };
          },
        },
        command("conversations", "List your conversations here", (call, tx) => list(host, call, tx)),
        command("rename", "Give this conversation a title", (call, tx) => rename(host, call, tx)),
        command("resume", "Go back to an earlier conversation", numbered(host, "resume", resume)),
        command("delete", "Delete a conversation for good", numbered(host, "delete", erase)),
      ],
    };
  },
});

const numberIn = (argument: string): number | undefined => {
  const digits = argument.match(/^#?(\d{1,9})\.?$/)?.[1];
  return digits === undefined ? undefined : Number(digits);
};

const label = ({ number, title, opening }: Transcript): string =>
  `**${number}** ${escapeMarkdown(title ?? (oneLine(opening ?? "", MAX_TITLE_LENGTH) || "(empty)"))}`;

async function list({ conversations }: Host, { turn, argument }: CommandCall, tx: Tx): Promise<string> {
  const found = await conversations.transcripts(tx, turn.conversation, numberIn(argument) ?? HIGHEST_NUMBER, PAGE + 1);
  const lines = found.slice(0, PAGE).map((transcript) => {
    const when = transcript.id === turn.transcript ? "current" : ago(transcript.createdAt);
    return `- ${label(transcript)} (${when})`;
  });
  const older = found[PAGE] ? ` /conversations ${found[PAGE].number} shows older ones.` : "";
  return `${lines.join("\n")}\n\nUse /resume NUMBER, /delete NUMBER, or /rename TITLE for the current one.${older}`;
}

async function rename({ conversations }: Host, { turn, argument }: CommandCall, tx: Tx): Promise<string> {
  const title = oneLine(argument, MAX_TITLE_LENGTH);
  if (title === "") return "Add a title, as in /rename Holiday plans";
  await conversations.rename(tx, turn.transcript, title);
  return `This conversation is now called ${escapeMarkdown(title)}.`;
}

type Change = (host: Host, transcript: Transcript, call: CommandCall, tx: Tx) => Promise<string>;

/** Numbers are looked up within the chat, so nobody can reach another's conversations. */
function numbered(host: Host, name: string, change: Change): Act {
  return async (call, tx) => {
    const number = numberIn(call.argument);
    if (number === undefined) return `Add a number from /conversations, as in /${name} 2`;
    const [found] = await host.conversations.transcripts(tx, call.turn.conversation, number, 1);
    if (found?.number !== number) return `There is no conversation ${number} here. /conversations lists them.`;
    return change(host, found, call, tx);
  };
}

const resume: Change = async ({ conversations }, transcript, { turn }, tx) => {
  await conversations.resume(tx, turn.conversation, transcript.id);
  return `Resumed ${label(transcript)}`;
};

const erase: Change = async ({ conversations }, { id, number }, { turn }, tx) => {
  const current = id === turn.transcript;
  if (current) await conversations.startAfresh(tx, turn.conversation);
  await conversations.erase(tx, turn.conversation, id);
  return `Deleted conversation ${number}${current ? ", and started a new one" : ""}.`;
};
