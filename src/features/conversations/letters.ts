import type { Mandate } from "../../contracts/errand.ts";
import type { DeadLetter } from "../../contracts/events.ts";
import type { Tx } from "../../contracts/store.ts";
import type { Retry } from "../../contracts/trace.ts";
import { oneLine } from "../../kit/text.ts";
import { renewMandate } from "../access/api.ts";
import { record } from "../audit/api.ts";
import type { DeadLetterPage, Place } from "./types.ts";

const PAGE = 50;
const MAX_SHOWN_LENGTH = 500;

function shown({ redact }: Place, letter: DeadLetter): DeadLetter {
  const line = (text: string): string => oneLine(redact(text), MAX_SHOWN_LENGTH);
  return { ...letter, conversation: line(letter.conversation), text: line(letter.text), error: line(letter.error) };
}

export async function deadLetters(place: Place, before?: string): Promise<DeadLetterPage> {
  const found = await place.queues.deadLetters(place.store, PAGE + 1, before);
  const letters = found.slice(0, PAGE).map((letter) => shown(place, letter));
  return { letters, next: found.length > PAGE ? letters.at(-1)?.id : undefined };
}

export interface Decision {
  action: "retry" | "drop";
  force: boolean;
  by: string;
}

export function decide(place: Place, id: string, { action, force, by }: Decision): Promise<DeadLetter> {
  const { queues, store } = place;
  return store.write(async (tx) => {
    const change =
      action === "drop" ? queues.drop(tx, id, by) : queues.retry(tx, id, { by, force, callerNow: renewal(place, tx) });
    const letter = shown(place, await change);
    const { kind, conversation, in_doubt } = letter;
    const detail = `a dead ${kind}${in_doubt ? " that may have arrived" : ""}`;
    await record(tx, {
      kind: "delivery",
      action: action === "drop" ? "dropped" : "retried",
      subject: id,
      actor: by,
      conversation,
      detail,
    });
    return letter;
  });
}

const renewal =
  ({ config }: Place, tx: Tx): Retry["callerNow"] =>
  async (caller, from) => {
    const asked: Mandate = {
      caller,
      from,
      direct: false,
      agents: [],
      conversations: [],
      readOnly: false,
      tainted: false,
    };
    return (await renewMandate(tx, config, asked))?.caller;
  };
