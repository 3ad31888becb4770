import * as z from "zod";
import { namedModels, resolveModel } from "../../contracts/backend.ts";
import { HttpError } from "../../contracts/errors.ts";
import type { HistoryPage } from "../../contracts/history.ts";
import type { Host } from "../../contracts/host.ts";
import { suggestion } from "../../contracts/settings.ts";
import type { Tx } from "../../contracts/store.ts";
import { type Preferences, THINK_LEVELS } from "../../contracts/turn.ts";
import { oneLine } from "../../kit/text.ts";
import { API_OWNER } from "../access/api.ts";
import { record } from "../audit/api.ts";
import { conversationName as conversation } from "./input.ts";
import type { ConversationView } from "./types.ts";

const LINES = 100;
const TRANSCRIPTS = 100;
const HIGHEST_NUMBER = 999_999_999;
const MAX_TITLE_LENGTH = 80;

const number = z.coerce.number().int().min(1).max(HIGHEST_NUMBER);
const name = z.string().regex(/^\S{1,200}$/, "must be a name without spaces");

export const Reading = z.object({ conversation, transcript: number.optional(), before: number.optional() });

export async function view(
  { conversations, store, config, redact }: Host,
  { conversation: id, ...page }: z.output<typeof Reading>,
): Promise<ConversationView> {
  const transcripts = await conversations.transcripts(store, id, HIGHEST_NUMBER, TRANSCRIPTS);
  return {
    history: await conversations.history(store, id, { ...page, limit: LINES }),
    transcripts: transcripts.map(({ number, title, opening }) => ({
      number,
      title: oneLine(redact(title ?? opening ?? ""), MAX_TITLE_LENGTH),
    })),
    unfinished: (await conversations.unfinished(store, id)).length,
    agents: Object.keys(config.agents),
    models: namedModels(config),
  };
}

export const Change = z.discriminatedUnion("action", [
  z.object({ conversation, action: z.enum(["stop", "new"]) }),
  z.object({ conversation, action: z.enum(["resume", "erase"]), transcript: number }),
  z.object({
    conversation,
    action: z.literal("rename"),
    transcript: number,
    title: z.string().regex(/\S/, "must not be empty"),
  }),
  z.object({
    conversation,
    action: z.literal("set"),
    preferences: z.strictObject({
      agent: name.optional(),
      model: name.optional(),
      think: z.enum(THINK_LEVELS).optional(),
      mode: z.enum(["ask", "plan"]).optional(),
    }),
  }),
]);
type Change = z.output<typeof Change>;

const DONE = {
  stop: "stopped",
  new: "restarted",
  resume: "resumed",
  erase: "erased",
  rename: "renamed",
  set: "changed",
};

export function change(host: Host, wanted: Change): Promise<void> {
  const { conversation: id, action } = wanted;
  return host.store.write(async (tx) => {
    if (action !== "stop") await edit(host, tx, wanted);
    else if ((await host.stopTurn(tx, id, () => true)) !== "stopped")
      throw new HttpError(409, "Nothing is running here.");
    const detail =
      "preferences" in wanted
        ? host.redact(JSON.stringify(wanted.preferences))
        : "transcript" in wanted
          ? `transcript ${wanted.transcript}`
          : "";
    await record(tx, {
      kind: "conversation",
      action: DONE[action],
      subject: id,
      actor: API_OWNER.user,
      conversation: id,
      detail,
    });
  });
}

async function edit(host: Host, tx: Tx, wanted: Change): Promise<void> {
  const { conversations } = host;
  const id = wanted.conversation;
  const transcript = await transcriptFor(host, tx, wanted);
  if (wanted.action === "rename")
    return conversations.rename(tx, transcript.id, oneLine(wanted.title, MAX_TITLE_LENGTH));
  // A turn that resumes reads its agent and its transcript again, and with others would repeat its tools.
  if ((await conversations.unfinished(tx, id)).length > 0) {
    throw new HttpError(409, "A message is being handled here. Stop it, or wait, and try again.");
  }
  if (wanted.action === "set") return conversations.setPreferences(tx, id, valid(host, wanted.preferences));
  if (wanted.action === "resume") return conversations.resume(tx, id, transcript.id);
  if (transcript.current) await conversations.startAfresh(tx, id);
  if (wanted.action === "erase") await conversations.erase(tx, id, transcript.id);
}

async function transcriptFor({ conversations }: Host, tx: Tx, wanted: Change): Promise<HistoryPage["transcript"]> {
  const transcript = "transcript" in wanted ? wanted.transcript : undefined;
  const found = await conversations.history(tx, wanted.conversation, { transcript, limit: 1 });
  if (!found) throw new HttpError(404, "There is no such conversation or transcript.");
  return found.transcript;
}

function valid({ config }: Host, preferences: Preferences): Preferences {
  const { agent, model } = preferences;
  if (agent && !Object.hasOwn(config.agents, agent)) {
    throw new HttpError(400, `There is no agent named ${agent}. ${suggestion(agent, Object.keys(config.agents))}`);
  }
  if (model && !resolveModel(config, model)) {
    const providers = Object.keys(config.providers).join(", ") || "none";
    throw new HttpError(400, `Name the model as PROVIDER/MODEL. The providers that are set up: ${providers}.`);
  }
  return preferences;
}
