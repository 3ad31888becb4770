import { CommandError, EXIT } from "../../contracts/errors.ts";
import { MAX_TEXT_LENGTH } from "../../contracts/message.ts";
import { bytesFor } from "../../kit/decode.ts";
import { boundedLines } from "../../kit/lines.ts";
import { readAtMost, TooLargeError } from "../../kit/response.ts";
import { abortable, deferred, MINUTE } from "../../kit/time.ts";
import { type Ending, Link } from "./link.ts";
import { fileLines, harmless, troubleWith } from "./looks.ts";

const GIVE_UP_MS = MINUTE;
const INTERRUPTED = 130;

const tooLong = (): CommandError =>
  new CommandError(`A message can have at most ${MAX_TEXT_LENGTH} characters.`, EXIT.usage);

/** Prints the replies and nothing else, as Markdown or as a line of JSON each. It fails if any message went unanswered. */
export async function chatThroughPipe(home: string, chat: string, words: string[], asJson: boolean): Promise<void> {
  const cutShort = new AbortController();
  let lastUp = Date.now();
  let wasUp = false;
  const link = new Link(home, chat, (connected) => {
    if (connected || wasUp) lastUp = Date.now();
    wasUp = connected;
    if (Date.now() - lastUp < GIVE_UP_MS) return;
    cutShort.abort(new CommandError("paw has been gone for a minute. It answers what it has taken once it is back."));
  });
  const stopped = new CommandError("Stopped.", INTERRUPTED);
  process.once("SIGINT", () => cutShort.abort(stopped));
  try {
    await abortable(converse(link, messagesFrom(words), asJson, cutShort.signal), cutShort.signal);
  } catch (error) {
    if (error === stopped) await link.abort().catch(() => {});
    throw error;
  } finally {
    link.close();
  }
}

async function converse(
  link: Link,
  messages: AsyncIterable<string>,
  asJson: boolean,
  signal: AbortSignal,
): Promise<void> {
  const endings: Promise<Ending>[] = [];
  for await (const text of messages) {
    signal.throwIfAborted();
    // The next message may be the answer that a waiting turn needs.
    const waiting = deferred();
    const ending = link.prompt(text, (progress) => {
      if (progress.type === "event" && progress.event.type === "waiting") waiting.resolve();
      if (asJson || progress.type !== "line" || !link.isNew(progress.line)) return;
      process.stdout.write(`${harmless([progress.line.text, ...fileLines(progress.line)].join("\n"))}\n`);
    });
    if (asJson) void ending.then((frame) => process.stdout.write(`${JSON.stringify({ ...frame, id: undefined })}\n`));
    endings.push(ending);
    await Promise.race([ending, waiting.promise]);
  }
  const troubles = (await Promise.all(endings)).flatMap((ending) => troubleWith(ending) ?? []);
  if (troubles.length > 0) throw new CommandError(harmless(troubles.join("\n")));
}

/** The words make one message, in which `-` stands for all of the input. Without words, each line is a message. */
async function* messagesFrom(words: string[]): AsyncIterable<string> {
  if (words.length > 0) {
    const input = words.includes("-") ? await allInput() : "";
    yield words
      .map((word) => (word === "-" ? `\n\n${input}\n\n` : word))
      .join(" ")
      .trim();
    return;
  }
  for await (const line of boundedLines(process.stdin, bytesFor(MAX_TEXT_LENGTH))) {
    if (line === undefined) throw tooLong();
    if (line.trim() !== "") yield line.trim();
  }
}

const allInput = (): Promise<string> =>
  readAtMost(process.stdin, bytesFor(MAX_TEXT_LENGTH)).then(
    (bytes) => Buffer.from(bytes).toString(),
    (error: unknown) => Promise.reject(error instanceof TooLargeError ? tooLong() : error),
  );
