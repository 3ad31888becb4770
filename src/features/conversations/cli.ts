import { CommandError, HttpError } from "../../contracts/errors.ts";
import type { DeadLetter } from "../../contracts/events.ts";
import { type CliContext, type Printed, textFlag } from "../../contracts/feature.ts";
import { checked } from "../../contracts/http.ts";
import { MAX_TEXT_LENGTH } from "../../contracts/message.ts";
import { decodeText } from "../../kit/decode.ts";
import { readAtMost } from "../../kit/response.ts";
import { plural } from "../../kit/text.ts";
import { CLI } from "../audit/api.ts";
import { addressIn, requireChannel } from "./input.ts";
import { type Decision, deadLetters, decide } from "./letters.ts";
import { Post, post } from "./post.ts";
import { lettersText, traceText } from "./terminal.ts";
import { Question, trace } from "./trace.ts";
import { PATHS, type Place, type Sent } from "./types.ts";

const NOT_RUNNING = "paw is not running here, so this waits for a daemon.";

type Command = (context: CliContext) => Promise<Printed>;

const isRunning = ({ callDaemon }: CliContext): Promise<boolean> =>
  callDaemon("/api/v1/status").then(
    () => true,
    () => false,
  );

async function showTrace(context: CliContext): Promise<Printed> {
  const { args, flags } = context;
  const running = await isRunning(context);
  const question = checked(Question, { conversation: args[0], at: flags.at, limit: flags.limit });
  // Another machine's daemon may be running on the same PostgreSQL.
  const data = await trace(context, question, !running && context.store.dialect === "sqlite");
  if (!running) data.notes.push("paw is not running here.");
  return { data, text: traceText(data) };
}

async function send(context: CliContext): Promise<Printed> {
  const [to = "", ...words] = context.args;
  requireChannel(context, addressIn(to).channel);
  const text = words.length === 0 || words.join(" ") === "-" ? await readInput() : words.join(" ");
  const running = await isRunning(context);
  if (!running && context.unknownSecrets)
    throw new CommandError(`Nothing was sent, because secrets could not be redacted. ${context.unknownSecrets}`);
  // Through the daemon it also reaches the pages that have that chat open.
  const message = checked(Post, { to, text });
  const data = running
    ? ((await context.callDaemon(PATHS.send, message)) as Sent)
    : await post(context, message, CLI, 0);
  if (data.state === "sent") return { data, text: "Sent." };
  if (data.state !== "queued")
    throw new CommandError(`Not delivered: ${data.error}\nIt is the dead letter ${data.id}.`);
  const why = running
    ? `It is not delivered yet${data.error ? ` (${data.error})` : ""}, and paw keeps trying.`
    : NOT_RUNNING;
  return { data, text: `Queued. ${why}` };
}

async function readInput(): Promise<string> {
  if (process.stdin.isTTY) throw new HttpError(400, "Give the text after the chat, or pipe it in.");
  try {
    return decodeText(await readAtMost(process.stdin, 4 * MAX_TEXT_LENGTH)).trimEnd();
  } catch {
    throw new HttpError(400, `Standard input must be text of at most ${MAX_TEXT_LENGTH} characters.`);
  }
}

async function list(context: CliContext): Promise<Printed> {
  const data = await deadLetters(context, textFlag(context.flags.before));
  return { data, text: lettersText(data, context.config.timezone) };
}

async function everyId({ queues, store }: Place): Promise<string[]> {
  const ids: string[] = [];
  for (;;) {
    const page = await queues.deadLetters(store, 200, ids.at(-1));
    if (page.length === 0) return ids;
    ids.push(...page.map(({ id }) => id));
  }
}

/** Oldest first, so that retried replies keep their order among themselves. */
async function decideOn(context: CliContext, action: Decision["action"]): Promise<Printed> {
  const { args, flags } = context;
  if (args.length > 0 === Boolean(flags.all)) throw new HttpError(400, "Give ids from `paw dead list`, or else --all.");
  const [data, refusals]: [DeadLetter[], string[]] = [[], []];
  for (const id of (flags.all ? await everyId(context) : [...new Set(args)]).sort()) {
    try {
      data.push(await decide(context, id, { action, force: flags.force === true, by: CLI }));
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      refusals.push(`${id}: ${error.message}`);
    }
  }
  const text = `${action === "drop" ? "Dropped" : "Queued again:"} ${plural(data.length, "dead letter")}.`;
  if (refusals.length > 0) throw new CommandError([...(data.length > 0 ? [text] : []), ...refusals].join("\n"));
  return { data, text: action === "drop" || (await isRunning(context)) ? text : `${text} ${NOT_RUNNING}` };
}

export const commands = {
  trace: showTrace,
  send,
  list,
  retry: (context) => decideOn(context, "retry"),
  drop: (context) => decideOn(context, "drop"),
} satisfies Record<string, Command>;
