// Every change adds a version, so that it can be taken back.
import type { Author } from "../../contracts/author.ts";
import { RefusedError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import type { Tx } from "../../contracts/store.ts";
import { slugOf } from "../../kit/slug.ts";
import { oneLine, plural, storable } from "../../kit/text.ts";
import { type Change, withUnixLines } from "./changes.ts";
import { lock } from "./schema.ts";
import { fold, Shelf } from "./shelf.ts";
import { MAX_CONTENT_LENGTH, MAX_TITLE_LENGTH, type Text, type Version } from "./types.ts";

/** Three allowances, so that neither one busy turn nor many turns push out what came before them. */
const KEPT = { latest: 10, endsOfTurns: 20, owners: 20 };

type Next = Pick<Version, "id" | "version" | "title" | "content" | "untrusted">;

export class Writer {
  constructor(
    private readonly host: Host,
    private readonly maxDocuments: number,
  ) {}

  /** The id that a new document of this title would get. */
  async idFor(title: string, shelf: Shelf): Promise<string> {
    const stem = slugOf(this.host.redact(title)) || "document";
    let id = stem;
    for (let count = 2; await shelf.has(id); count++) id = `${stem}-${count}`;
    return id;
  }

  async create(tx: Tx, author: Author, text: Text, promisedId?: string): Promise<string> {
    await lock(tx);
    const shelf = new Shelf(this.host, tx);
    const { count = 0 } = (await tx.get<{ count: number }>("SELECT COUNT(*) AS count FROM documents")) ?? {};
    if (count >= this.maxDocuments) {
      const fix = "The owner can delete some, or raise max_documents under [documents].";
      throw new RefusedError(`There is room for ${plural(this.maxDocuments, "document")}. ${fix}`, 409);
    }
    const id = promisedId ?? (await this.idFor(text.title, shelf));
    if (await shelf.has(id)) throw new RefusedError(`The id ${id} was taken just now. Try again.`, 409);
    await tx.run("INSERT INTO documents (id, version, creator, folded) VALUES (?, 0, ?, '')", id, author.caller);
    await this.#store(tx, author, { id, version: 1, ...this.#clean(text), untrusted: Boolean(author.untrusted) });
    return id;
  }

  /** The version that a change would make, if it changes anything. Throws what `change` would. */
  async foresee(shelf: Shelf, author: Author, id: string, change: Change): Promise<Next | undefined> {
    const current = await shelf.read(id);
    const wanted = await change(current, shelf);
    const text = this.#clean({ title: wanted.title ?? current.title, content: wanted.content ?? current.content });
    if (text.title === current.title && text.content === current.content) return undefined;
    const untrusted = wanted.untrusted ?? (current.untrusted || Boolean(author.untrusted));
    return { id: current.id, version: current.version + 1, ...text, untrusted };
  }

  async change(tx: Tx, author: Author, id: string, change: Change): Promise<void> {
    await lock(tx);
    const next = await this.foresee(new Shelf(this.host, tx), author, id, change);
    if (!next) return;
    await this.#store(tx, author, next);
    await thin(tx, next.id);
  }

  async remove(tx: Tx, id: string): Promise<void> {
    await lock(tx);
    const found = await new Shelf(this.host, tx).read(id);
    await tx.run("DELETE FROM document_versions WHERE id = ?", found.id);
    await tx.run("DELETE FROM documents WHERE id = ?", found.id);
    this.host.changed(tx);
  }

  /** The whole text is redacted, since a secret may be put together by two changes. */
  #clean(text: Text): Text {
    const title = oneLine(this.host.redact(storable(text.title)), MAX_TITLE_LENGTH);
    const content = this.host.redact(withUnixLines(storable(text.content)));
    if (!title) throw new RefusedError("A document needs a title.");
    if (content.length <= MAX_CONTENT_LENGTH) return { title, content };
    const sizes = `It would have ${content.length} characters, and the most is ${MAX_CONTENT_LENGTH}.`;
    throw new RefusedError(`${sizes} Go on in another document.`);
  }

  async #store(tx: Tx, author: Author, { id, version, title, content, untrusted }: Next): Promise<void> {
    await tx.run(
      "UPDATE documents SET version = ?, folded = ? WHERE id = ?",
      version,
      fold(`${title}\n${content}`),
      id,
    );
    await tx.run(
      `INSERT INTO document_versions (id, version, title, content, agent, turn, caller, untrusted, at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, version, title, content],
      ...[author.agent ?? null, author.turn ?? null, author.caller, Number(untrusted), Date.now()],
    );
    this.host.changed(tx);
  }
}

async function thin(tx: Tx, id: string): Promise<void> {
  const all = await tx.all<{ version: number; turn: string | null }>(
    "SELECT version, turn FROM document_versions WHERE id = ? ORDER BY version DESC",
    id,
  );
  const kept = new Set([
    ...all.slice(0, KEPT.latest),
    ...all.filter(({ turn }, at) => turn && turn !== all[at - 1]?.turn).slice(0, KEPT.endsOfTurns),
    ...all.filter(({ turn }) => !turn).slice(0, KEPT.owners),
  ]);
  for (const { version } of all.filter((each) => !kept.has(each)))
    await tx.run("DELETE FROM document_versions WHERE id = ? AND version = ?", id, version);
}
