// The board's cards. What is read is redacted again, for a secret that became one after it was written.
import type { Author } from "../../contracts/author.ts";
import { RefusedError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { withoutSecrets } from "../../contracts/widget-data.ts";
import type { Point } from "../../kit/geometry.ts";
import { slugOf } from "../../kit/slug.ts";
import { oneLine, plural, storable } from "../../kit/text.ts";
import { contentOf, type Placing } from "./input.ts";
import { lock } from "./schema.ts";
import { type Card, type Content, MAX_TITLE_LENGTH } from "./types.ts";

interface Row extends Pick<Card, "id" | "version" | "agent" | "at"> {
  untrusted: number;
  x: number | null;
  y: number | null;
  content: string;
}

const changedSince = (version: number): RefusedError =>
  new RefusedError(`The card has changed since version ${version}. Read it again, and keep what others wrote.`, 409);

export async function checkCard(reader: Reader, id: string): Promise<void> {
  if (await reader.get("SELECT id FROM canvas_cards WHERE id = ?", storable(id))) return;
  throw new RefusedError(`There is no card "${oneLine(id, MAX_TITLE_LENGTH)}" on the board.`, 404);
}

export class Cards {
  constructor(
    private readonly host: Host,
    private readonly maxCards: number,
  ) {}

  async all(reader: Reader): Promise<Card[]> {
    return (await reader.all<Row>("SELECT * FROM canvas_cards ORDER BY seq")).map((row) => this.#card(row));
  }

  async find(reader: Reader, id: string): Promise<Card | undefined> {
    const row = await reader.get<Row>("SELECT * FROM canvas_cards WHERE id = ?", storable(id));
    return row && this.#card(row);
  }

  /** The id that was asked for, or else a free one from the title. */
  async idFor(reader: Reader, { id, title = "" }: Placing): Promise<string> {
    if (id && this.host.redact(id) !== id) throw new RefusedError("That id holds a secret. Choose another.");
    if (id) return id;
    const stem = slugOf(this.host.redact(title)) || "card";
    let free = stem;
    for (let count = 2; await this.find(reader, free); count++) free = `${stem}-${count}`;
    return free;
  }

  /** What the card would hold. Throws what `place` would. */
  async foresee(reader: Reader, author: Author, id: string, input: Placing): Promise<Content> {
    const before = await this.find(reader, id);
    if (before) checkSeen(before, author, input);
    else if (input.version) await checkCard(reader, id);
    const { type = before?.type, title = before?.title, data = before?.data } = this.#redacted(input);
    const line = oneLine(title ?? "", MAX_TITLE_LENGTH);
    if (!type || !line || !data)
      throw new RefusedError(`There is no card ${id} yet, so give a type, a title and data.`);
    if (!before) await this.#checkRoom(reader);
    return contentOf(type, line, data);
  }

  /** Adds a card, or changes what `input` names of the one that has this id. */
  async place(tx: Tx, author: Author, id: string, input: Placing): Promise<void> {
    await lock(tx);
    await this.#store(tx, author, id, await this.foresee(tx, author, id, input));
  }

  /** `text` finds the item again if others have moved it since the owner saw it at `index`. */
  async tick(
    tx: Tx,
    author: Author,
    id: string,
    wanted: { index: number; text: string; done: boolean },
  ): Promise<void> {
    await lock(tx);
    await checkCard(tx, id);
    const card = await this.find(tx, id);
    const items = card?.type === "checklist" ? card.data.items : [];
    const item = [items[wanted.index], ...items].find((each) => each?.text === wanted.text);
    if (!card || !item) throw new RefusedError("That item is no longer on the checklist.", 409);
    item.done = wanted.done;
    await this.#store(tx, author, id, { type: "checklist", title: card.title, data: { items } });
  }

  /** Cards that it does not name are laid out automatically. */
  async arrange(tx: Tx, places: (Point & { id: string })[]): Promise<void> {
    await lock(tx);
    await tx.run("UPDATE canvas_cards SET x = NULL, y = NULL");
    for (const { id, x, y } of places) await tx.run("UPDATE canvas_cards SET x = ?, y = ? WHERE id = ?", x, y, id);
    this.host.changed(tx);
  }

  async remove(tx: Tx, id: string): Promise<void> {
    await lock(tx);
    await checkCard(tx, id);
    await tx.run("DELETE FROM canvas_links WHERE source = ? OR target = ?", storable(id), storable(id));
    await tx.run("DELETE FROM canvas_cards WHERE id = ?", storable(id));
    this.host.changed(tx);
  }

  async #checkRoom(reader: Reader): Promise<void> {
    const { count = 0 } = (await reader.get<{ count: number }>("SELECT COUNT(*) AS count FROM canvas_cards")) ?? {};
    if (count < this.maxCards) return;
    const fix = "Remove some, or raise max_cards under [canvas].";
    throw new RefusedError(`The board has room for ${plural(this.maxCards, "card")}. ${fix}`, 409);
  }

  async #store(tx: Tx, { caller, agent, untrusted = false }: Author, id: string, content: Content): Promise<void> {
    await tx.run(
      `INSERT INTO canvas_cards (id, seq, version, creator, agent, untrusted, at, content)
       VALUES (?, (SELECT COALESCE(MAX(seq), 0) + 1 FROM canvas_cards), 1, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET version = canvas_cards.version + 1, agent = excluded.agent, at = excluded.at,
         untrusted = canvas_cards.untrusted | excluded.untrusted, content = excluded.content`,
      ...[id, caller, agent ?? null, Number(untrusted), Date.now(), JSON.stringify(content)],
    );
    this.host.changed(tx);
  }

  #redacted<T extends object>(data: T): T {
    return withoutSecrets(data, (text) => this.host.redact(storable(text)));
  }

  #card({ id, version, agent, at, untrusted, x, y, content }: Row): Card {
    const place = x === null || y === null ? null : { x, y };
    return {
      id,
      ...this.#redacted<Content>(JSON.parse(content)),
      version,
      agent,
      at,
      untrusted: untrusted === 1,
      place,
    };
  }
}

/** Agents may refresh their own cards unseen, but what the owner wrote or ticked must have been read first. */
function checkSeen(card: Card, { agent }: Author, { id, version }: Placing): void {
  if (!id) throw new RefusedError(`The id ${card.id} was taken just now. Try again.`, 409);
  if (version && version !== card.version) throw changedSince(version);
  if (version || !agent || card.agent) return;
  throw new RefusedError("The owner has changed this card. Read it with canvas_read, then give its version.", 409);
}
