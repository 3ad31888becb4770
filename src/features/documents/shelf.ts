// Reading documents. Their text is redacted again here, for a secret that became one after it was written.
import { RefusedError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import type { Reader } from "../../contracts/store.ts";
import { oneLine, storable } from "../../kit/text.ts";
import { MAX_TITLE_LENGTH, type Summary, type Version } from "./types.ts";

const SUMMARY = "id, version, title, agent, at, untrusted";
const CURRENT = "documents JOIN document_versions USING (id, version)";

type Row<T> = Omit<T, "untrusted"> & { untrusted: number };

/** SQLite ignores the case of ASCII letters only, so a search runs on text that was folded here. */
export const fold = (text: string): string => text.normalize("NFC").toLowerCase();

export const wordsOf = (query: string): string[] => fold(storable(query)).split(/\s+/).filter(Boolean);

export class Shelf {
  constructor(
    private readonly host: Pick<Host, "redact">,
    private readonly reader: Reader,
  ) {}

  /** Those that hold every word, the last changed first. */
  async list(query = ""): Promise<Summary[]> {
    const patterns = wordsOf(query).map((word) => `%${word.replace(/[!%_]/g, "!$&")}%`);
    const tests = ["1 = 1", ...patterns.map(() => "folded LIKE ? ESCAPE '!'")].join(" AND ");
    const sql = `SELECT ${SUMMARY} FROM ${CURRENT} WHERE ${tests} ORDER BY at DESC, id`;
    return (await this.reader.all<Row<Summary>>(sql, ...patterns)).map((row) => this.#summary(row));
  }

  async has(id: string): Promise<boolean> {
    return Boolean(await this.reader.get("SELECT id FROM documents WHERE id = ?", storable(id)));
  }

  /** The current version, unless one is named. */
  async read(id: string, version?: number): Promise<Version> {
    const source = version ? "document_versions WHERE version = ? AND" : `${CURRENT} WHERE`;
    const sql = `SELECT ${SUMMARY}, content FROM ${source} id = ?`;
    const row = await this.reader.get<Row<Version>>(sql, ...(version ? [version] : []), storable(id));
    if (row) return { ...this.#summary(row), content: this.host.redact(row.content) };
    const kept = (await this.history(id)).map((each) => each.version).join(", ");
    if (kept) throw new RefusedError(`There is no version ${version}. These are kept: ${kept}.`, 404);
    throw new RefusedError(`There is no document "${oneLine(id, MAX_TITLE_LENGTH)}". The list has their ids.`, 404);
  }

  /** The newest first. */
  async history(id: string): Promise<Summary[]> {
    const sql = `SELECT ${SUMMARY} FROM document_versions WHERE id = ? ORDER BY version DESC`;
    return (await this.reader.all<Row<Summary>>(sql, storable(id))).map((row) => this.#summary(row));
  }

  #summary(row: Row<Summary>): Summary {
    return { ...row, title: this.host.redact(row.title), untrusted: row.untrusted === 1 };
  }
}
