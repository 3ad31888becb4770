// The requests that have many answers.
import type { ChatLine, ChatUpdate } from "../../contracts/mailbox.ts";
import type { Answers, Asked, RequestType } from "../../contracts/protocol.ts";
import { onAbort } from "../../kit/time.ts";
import { API_OWNER } from "../access/api.ts";
import type { Marked } from "./activity.ts";
import { conversationOf, Refused } from "./answers.ts";
import { type Hub, OWNER } from "./hub.ts";

export interface Stream<Type extends RequestType> {
  /** Aborts when the stream is over, whoever ended it. */
  signal: AbortSignal;
  send(frame: Answers[Type]): void;
  end(): void;
  fail(error: unknown): void;
}

export function streamActivity(
  { activity }: Hub,
  { after, recent }: Asked<"activity">,
  { signal, send }: Stream<"activity">,
): void {
  const resumed = after === undefined ? undefined : activity.since(after);
  const missed = after !== undefined && !resumed;
  const replay = resumed ?? (recent ? activity.recent() : []);
  const forward = (marked: Marked): void => send({ type: "event", ...marked });
  // A client that is cut off during the replay must not think that it has had all of it.
  send({ type: "activity", cursor: replay.length === 0 ? activity.cursor : (after ?? ""), missed });
  for (const marked of replay) forward(marked);
  onAbort(signal, activity.listen(forward));
}

export function streamChat({ host }: Hub, { chat }: Asked<"follow">, { signal, send, fail }: Stream<"follow">): void {
  onAbort(signal, host.mailbox(API_OWNER.channel).watch(chat, { send, failed: fail }));
}

/** The end is read from the store, so a prompt that is repeated with its key gets it from any node, at any time. */
export async function streamPrompt(hub: Hub, request: Asked<"prompt">, stream: Stream<"prompt">): Promise<void> {
  const { chat } = request;
  const { signal, send, end, fail } = stream;
  const mailbox = hub.host.mailbox(API_OWNER.channel);
  const before = hub.activity.cursor;
  const turn = await mailbox.submit(request, OWNER);
  send({ type: "accepted", turn, conversation: conversationOf(request) });

  const forward = ({ event }: Marked): void => {
    if ("turn" in event && event.turn === turn) send({ type: "event", event });
  };
  for (const marked of hub.activity.since(before) ?? []) forward(marked);
  onAbort(signal, hub.activity.listen(forward));

  const said = new Set<string>();
  const say = (line: ChatLine): void => {
    if (line.turn !== turn || said.has(line.id)) return;
    said.add(line.id);
    send({ type: "line", line });
  };
  const finish = async (): Promise<void> => {
    const result = await mailbox.result(chat, turn);
    if (!result) throw new Refused("not_found", "That message has been erased.");
    send({ type: "done", turn, ...result });
    end();
  };
  const hear = (update: ChatUpdate): void => {
    if (update.type === "snapshot") {
      for (const line of update.lines) say(line);
      if (!update.pending.includes(turn)) finish().catch(fail);
    } else if (update.type === "line") say(update.line);
    else if (update.turn !== turn) return;
    else if (update.type === "draft") send(update);
    else finish().catch(fail);
  };
  onAbort(signal, mailbox.watch(chat, { send: hear, failed: fail }));
}
