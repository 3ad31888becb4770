// What `/remember`, `/recall` and `/forget` do.
import type { Act, CommandCall } from "../../contracts/command.ts";
import { escapeMarkdown, oneLine, plural } from "../../kit/text.ts";
import * as field from "./fields.ts";
import type { Keeper } from "./keeper.ts";
import { newest, removeGradually } from "./records.ts";
import { search } from "./search.ts";
import type { MemoryHost } from "./settings.ts";
import { scopeOf, spacesOf } from "./spaces.ts";
import { MAX_CONTENT_LENGTH, type Memory } from "./types.ts";
import { wordsIn } from "./words.ts";

const LISTED = 10;
const SHOWN_LENGTH = 300;
/** What someone takes the trouble to type matters more than what a model picks up. */
const TYPED_IMPORTANCE = 4;

export type Prepare = (
  desk: { host: MemoryHost; keeper: Keeper },
  call: CommandCall,
  signal: AbortSignal,
) => Promise<Act>;

const say =
  (reply: string): Act =>
  async () =>
    reply;
const shown = (content: string): string => escapeMarkdown(oneLine(content, SHOWN_LENGTH));
const list = (memories: Memory[]): string =>
  memories.map(({ id, content }) => `- **#${id}** ${shown(content)}`).join("\n");

export const remember: Prepare = async ({ keeper }, { argument, turn }) => {
  if (argument === "") return say("Add what to remember, as in /remember I am allergic to nuts");
  const { data: content } = field.content.safeParse(argument);
  if (!content) return say(`A memory holds up to ${MAX_CONTENT_LENGTH} characters. Split it into several.`);
  return async (_call, tx) => {
    const refusal = await keeper.refusal(tx, turn);
    if (refusal) return refusal;
    const stored = await keeper.keep(tx, turn, { content, source: "command", importance: TYPED_IMPORTANCE });
    const where = turn.message.direct ? "" : " for this group";
    return stored?.known ? `That is memory #${stored.id} already.` : `Remembered${where} as #${stored?.id}.`;
  };
};

export const recall: Prepare = async ({ host: { store }, keeper }, { argument, turn }, signal) => {
  if (argument === "") {
    const spaces = await spacesOf(store, scopeOf(turn));
    const total = spaces.reduce((sum, { size }) => sum + size, 0);
    if (total === 0) return say("Nothing is remembered here yet. Start with /remember.");
    const more = total > LISTED ? `\n\nThese are the newest of ${total}. /recall WORDS searches them all.` : "";
    return say(list(await newest(store, spaces, LISTED)) + more);
  }
  const sections = [list(await keeper.look(argument, turn, signal))];
  const passages = (await keeper.passages(argument, turn)).map(
    ({ created_at, author, content }) => `- ${keeper.day(created_at)}, ${author ? "you" : "I"} said: ${shown(content)}`,
  );
  if (passages.length > 0) sections.push(`From past conversations:\n${passages.join("\n")}`);
  return say(sections.join("\n\n").trim() || "Nothing that is remembered here matches that.");
};

export const forget: Prepare = async (desk, call, signal) => {
  const { argument, turn } = call;
  const { host, keeper } = desk;
  if (argument === "") return say("Add a number from /recall, some of its words, or all.");
  if (/^(all|everything)( confirm)?$/i.test(argument)) return forgetAll(desk, call, signal);
  let id = field.idIn(argument);
  if (id === undefined) {
    // Only a memory that holds every word goes without a second look.
    const found = await search(host.store, await spacesOf(host.store, scopeOf(turn)), {
      text: argument,
      limit: LISTED,
    });
    const wanted = wordsIn(argument);
    const exact = found.filter(({ content }) => {
      const held = new Set(wordsIn(content));
      return wanted.every((word) => held.has(word));
    });
    if (found.length === 0) return say("Nothing that is remembered here matches that.");
    id = exact.length === 1 ? exact[0]?.id : undefined;
    if (id === undefined) return say(`${list(exact.length > 0 ? exact : found)}\n\nWhich one? Send /forget NUMBER.`);
  }
  const chosen = id;
  return async (_call, tx) => {
    const found = await keeper.reach(tx, turn, chosen);
    if (typeof found === "string") return found;
    await keeper.forget(tx, chosen);
    return `Forgot #${chosen}: ${shown(found.content)}`;
  };
};

const forgetAll: Prepare = async ({ host: { store, changed } }, { argument, turn }) => {
  if (!turn.message.direct && turn.caller.role !== "owner") return say("Only an owner can empty a group's memory.");
  const spaces = await spacesOf(store, scopeOf(turn));
  const total = spaces.reduce((sum, { size }) => sum + size, 0);
  const things = plural(total, "thing");
  if (total === 0) return say("Nothing is remembered here.");
  if (!/confirm$/i.test(argument)) return say(`That forgets ${things} for good. To go on, send /forget all confirm`);
  for (const { id } of spaces) await removeGradually(store, "space = ?", id);
  return async (_call, tx) => {
    changed(tx);
    return `Forgot ${things}.`;
  };
};
