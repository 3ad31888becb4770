import type { Migration } from "../../contracts/store.ts";

const tables = (serial: string): string => `
  -- The memories of one holder with one agent. The kind 'past' holds a person's conversations instead, cut into passages.
  CREATE TABLE memory_spaces (
    id ${serial},
    kind TEXT NOT NULL,
    holder TEXT NOT NULL,
    agent TEXT NOT NULL,
    size BIGINT NOT NULL,
    UNIQUE (holder, agent, kind)
  );

  -- terms is the content as it is indexed. embedded names the model that has seen it, and transcript a passage's origin.
  CREATE TABLE memories (
    id ${serial},
    space BIGINT NOT NULL,
    digest TEXT NOT NULL,
    category TEXT NOT NULL,
    importance INTEGER NOT NULL,
    source TEXT NOT NULL,
    author TEXT NOT NULL,
    untrusted INTEGER NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    transcript TEXT,
    embedded TEXT NOT NULL DEFAULT '',
    content TEXT NOT NULL,
    terms TEXT NOT NULL,
    UNIQUE (space, digest)
  );
  CREATE INDEX memories_by_space ON memories (space, id);
  CREATE INDEX memories_by_model ON memories (space, embedded, id);
  CREATE INDEX memories_by_author ON memories (author);
  CREATE INDEX memories_by_transcript ON memories (transcript) WHERE transcript IS NOT NULL;

  -- How many memories hold each term. Both engines would have to count, which takes longer the more there are.
  CREATE TABLE memory_terms (term TEXT PRIMARY KEY, memories BIGINT NOT NULL);

  -- The last entry of each transcript that has been cut into passages.
  CREATE TABLE memory_cursors (transcript TEXT PRIMARY KEY, seq BIGINT NOT NULL);

  -- Accounts with the same person share their memories.
  CREATE TABLE memory_links (account TEXT PRIMARY KEY, person TEXT NOT NULL);
  CREATE INDEX memory_links_by_person ON memory_links (person);
  CREATE TABLE memory_codes (
    account TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    address TEXT NOT NULL,
    expires_at BIGINT NOT NULL
  );`;

export const migrations: Migration[] = [
  {
    sqlite: `${tables("INTEGER PRIMARY KEY AUTOINCREMENT")}
      CREATE TABLE memory_vectors (id INTEGER PRIMARY KEY, embedding BLOB NOT NULL);
      CREATE VIRTUAL TABLE memory_index USING fts5(
        terms, content = memories, content_rowid = id, tokenize = ascii, detail = none, columnsize = 0);
      INSERT INTO memory_index (memory_index, rank) VALUES ('secure-delete', 1);
      CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
        INSERT INTO memory_index (rowid, terms) VALUES (NEW.id, NEW.terms);
      END;
      CREATE TRIGGER memory_changed AFTER UPDATE OF terms ON memories BEGIN
        INSERT INTO memory_index (memory_index, rowid, terms) VALUES ('delete', OLD.id, OLD.terms);
        INSERT INTO memory_index (rowid, terms) VALUES (NEW.id, NEW.terms);
      END;
      CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
        INSERT INTO memory_index (memory_index, rowid, terms) VALUES ('delete', OLD.id, OLD.terms);
        DELETE FROM memory_vectors WHERE id = OLD.id;
      END;`,
    // memory_vectors gets its column of vectors once pgvector is known to be there.
    postgres: `${tables("BIGSERIAL PRIMARY KEY")}
      CREATE TABLE memory_vectors (id BIGINT PRIMARY KEY REFERENCES memories ON DELETE CASCADE);
      ALTER TABLE memories ADD COLUMN lexemes tsvector
        GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED;
      CREATE INDEX memory_index ON memories USING gin (lexemes) WITH (fastupdate = off);`,
  },
];
