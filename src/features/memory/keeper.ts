import type { Reader, Tx } from "../../contracts/store.ts";
import type { Past, ToolOutput } from "../../contracts/tool.ts";
import type { Aside, Turn } from "../../contracts/turn.ts";
import { oneLine } from "../../kit/text.ts";
import { fence, Scanner, WARNING } from "../injection/api.ts";
import { Embedder } from "./embedder.ts";
import { EMBED, queueFor } from "./jobs.ts";
import { searchPast } from "./past.ts";
import { add, type Draft, find, remove } from "./records.ts";
import { queryIn, type Search, search } from "./search.ts";
import type { MemoryHost } from "./settings.ts";
import { type Space, scopeOf, spacesOf } from "./spaces.ts";
import { MAX_CONTENT_LENGTH, type Memory } from "./types.ts";

/** One memory is looked for with each so many tokens of the budget, which makes eight by default. */
const TOKENS_A_MEMORY = 75;
const MAX_RECALLED = 50;
const MAX_FOUND = 10;
const MAX_PASSAGES = 5;
/** Of a member or a group, with one agent. */
const MAX_MEMORIES = 10_000;
/** As the history is measured: three bytes are a token of Chinese, and less than one of English. */
const BYTES_A_TOKEN = 3;
const HEADING = "Memories that may bear on this message:";

/** What a turn does with memories. It reaches only those of `scopeOf(turn)`. */
export class Keeper {
  readonly embedder: Embedder | undefined;
  readonly #scanner = new Scanner();
  /** Turns that came across memories without a vector. */
  readonly #behind = new WeakSet<Turn>();
  #days: Intl.DateTimeFormat | undefined;

  constructor(private readonly host: MemoryHost) {
    const { embedding_model } = host.config.memory;
    this.embedder = embedding_model === undefined ? undefined : new Embedder(host, embedding_model);
  }

  async recall(spaces: Space[], text: string, turn: Turn, signal: AbortSignal): Promise<Aside | undefined> {
    const { recall_tokens } = this.host.config.memory;
    const limit = Math.min(MAX_RECALLED, Math.ceil(recall_tokens / TOKENS_A_MEMORY));
    const found = await this.#search(spaces, { text, limit, unasked: true }, turn, signal);
    let room = recall_tokens * BYTES_A_TOKEN - Buffer.byteLength(HEADING + fence("") + WARNING);
    const fitting = found.filter((memory) => {
      const size = Buffer.byteLength(this.line(memory)) + 1;
      const fits = size <= room;
      if (fits) room -= size;
      return fits;
    });
    if (fitting.length === 0) return undefined;
    const lines = fitting.map((memory) => this.line(memory)).join("\n");
    const recalled = `${HEADING}\n${fence(lines)}`;
    if (this.#scanner.grade(lines).grade !== "clean") return { text: `${recalled}\n${WARNING}`, distrust: "suspect" };
    return { text: recalled, distrust: distrustOf(fitting, turn) };
  }

  async look(text: string, turn: Turn, signal: AbortSignal, limit = MAX_FOUND): Promise<Memory[]> {
    return this.#search(await spacesOf(this.host.store, scopeOf(turn)), { text, limit }, turn, signal);
  }

  passages(text: string, turn: Turn): Promise<Memory[]> {
    return searchPast(this.host, turn, text, MAX_PASSAGES);
  }

  async report(text: string, turn: Turn, signal: AbortSignal): Promise<ToolOutput> {
    const [memories, passages] = [await this.look(text, turn, signal), await this.passages(text, turn)];
    const lines = memories.map((memory) => this.line(memory));
    if (passages.length > 0) lines.push("From past conversations:");
    for (const { author, created_at, content } of passages) {
      lines.push(`(${this.day(created_at)}) ${author ? "User" : "You"}: ${oneLine(content, MAX_CONTENT_LENGTH)}`);
    }
    return { text: lines.join("\n") || "Nothing was found.", distrust: distrustOf([...memories, ...passages], turn) };
  }

  /** Why this turn may store no more, if that is so. An owner's own memories have no limit. */
  async refusal(reader: Reader, turn: Turn): Promise<string | undefined> {
    if (turn.message.direct && turn.caller.role === "owner") return undefined;
    const spaces = await spacesOf(reader, scopeOf(turn));
    if (spaces.reduce((sum, { size }) => sum + size, 0) < MAX_MEMORIES) return undefined;
    const most = MAX_MEMORIES.toLocaleString("en");
    return `That was not stored: the memory here holds ${most} memories, which is the most. Make room with /forget.`;
  }

  async keep(tx: Tx, turn: Turn, draft: Draft, past?: Past): Promise<{ id: number; known: boolean } | undefined> {
    const untrusted = draft.untrusted ?? past?.readings.some(({ from, distrust }) => from === "others" || distrust);
    const own = { ...draft, content: this.host.redact(draft.content), author: turn.caller.id, untrusted };
    const [stored] = await add(tx, scopeOf(turn), [own]);
    if (this.embedder && !stored?.known) await queueFor(this.host, tx, EMBED, turn);
    this.host.changed(tx);
    return stored;
  }

  /** The memory, or why this turn may not change it. One that is not theirs reads like one that does not exist. */
  async reach(reader: Reader, turn: Turn, id: number): Promise<{ content: string } | string> {
    const [row, spaces] = [await find(reader, id), await spacesOf(reader, scopeOf(turn))];
    if (!row || !spaces.some((space) => space.id === row.space)) return `There is no memory #${id} here.`;
    const may = turn.message.direct || row.author === turn.caller.id || turn.caller.role === "owner";
    return may ? row : `Memory #${id} is someone else's. Only they or an owner can forget it.`;
  }

  async forget(tx: Tx, id: number): Promise<void> {
    await remove(tx, "id = ?", id);
    this.host.changed(tx);
  }

  async afterTurn(turn: Turn, tx: Tx): Promise<void> {
    if (this.#behind.has(turn)) await queueFor(this.host, tx, EMBED, turn);
  }

  line({ id, updated_at, content }: Memory): string {
    return `#${id} (${this.day(updated_at)}) ${oneLine(content, MAX_CONTENT_LENGTH)}`;
  }

  day(at: number): string {
    this.#days ??= new Intl.DateTimeFormat("sv", { timeZone: this.host.config.timezone });
    return this.#days.format(at);
  }

  async #search(spaces: Space[], wanted: Search, turn: Turn, signal: AbortSignal): Promise<Memory[]> {
    if (spaces.length === 0) return [];
    const meaning = await this.embedder?.meaningOf(queryIn(wanted.text), turn, signal);
    if (meaning && (await this.embedder?.isBehind(spaces))) this.#behind.add(turn);
    return search(this.host.store, spaces, { ...wanted, meaning });
  }
}

/** A model may have written a memory, so none vouches for a link in it, as "outside" would. */
function distrustOf(memories: Memory[], { caller }: Turn): Aside["distrust"] {
  const foreign = ({ kind, author }: Memory): boolean => kind === "group" && author !== "" && author !== caller.id;
  return memories.some((memory) => memory.untrusted || foreign(memory)) ? "suspect" : undefined;
}
