/** The core's migrations. One that has been released never changes: add another. */
export const coreMigrations = [
  `
  -- An ordered queue. Items 1..tail exist and 1..done are finished; owner is '' while no worker holds it.
  CREATE TABLE lanes (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    tail BIGINT NOT NULL,
    done BIGINT NOT NULL DEFAULT 0,
    due_at BIGINT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    owner TEXT NOT NULL DEFAULT '',
    epoch BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, id)
  );
  CREATE INDEX lanes_unfinished ON lanes (kind, owner, due_at) WHERE done < tail;

  -- In inbox and outbox, seq is the row's place in its lane, and NULL once it is finished.
  CREATE TABLE inbox (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    key TEXT NOT NULL,
    seq BIGINT,
    message TEXT NOT NULL,
    caller TEXT,
    errand TEXT,
    received_at BIGINT NOT NULL,
    finished_at BIGINT,
    outcome TEXT,
    reason TEXT,
    steps TEXT NOT NULL DEFAULT '',
    UNIQUE (conversation, key)
  );
  CREATE INDEX inbox_by_conversation ON inbox (conversation, id);
  CREATE UNIQUE INDEX inbox_queued ON inbox (conversation, seq) WHERE seq IS NOT NULL;
  CREATE INDEX inbox_errands ON inbox (id) WHERE seq IS NOT NULL AND errand IS NOT NULL;

  CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    seq BIGINT,
    turn TEXT,
    message TEXT NOT NULL,
    state TEXT NOT NULL,
    parts TEXT,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    sending_at BIGINT,
    repeats INTEGER NOT NULL DEFAULT 0,
    repeated_part INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    steps TEXT NOT NULL DEFAULT '[]',
    queued_at BIGINT NOT NULL,
    finished_at BIGINT
  );
  CREATE INDEX outbox_by_conversation ON outbox (conversation, id);
  CREATE INDEX outbox_by_turn ON outbox (turn, conversation, id);
  CREATE UNIQUE INDEX outbox_queued ON outbox (conversation, seq) WHERE seq IS NOT NULL;
  CREATE INDEX outbox_dead ON outbox (id) WHERE state = 'dead';

  -- The platform message that shows a turn's draft, for the final reply to replace.
  CREATE TABLE previews (turn TEXT PRIMARY KEY, ref TEXT NOT NULL);

  CREATE TABLE jobs (
    lane TEXT NOT NULL,
    seq BIGINT NOT NULL,
    name TEXT NOT NULL,
    payload TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (lane, seq)
  );

  -- The dead letters that are not replies: a message, by its id in the inbox, or a job.
  CREATE TABLE given_up (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    lane TEXT NOT NULL,
    job TEXT,
    payload TEXT,
    error TEXT NOT NULL,
    at BIGINT NOT NULL
  );

  CREATE TABLE channel_spells (
    id TEXT PRIMARY KEY,
    channel TEXT NOT NULL,
    state TEXT NOT NULL,
    detail TEXT NOT NULL,
    since BIGINT NOT NULL,
    seen_at BIGINT NOT NULL
  );
  CREATE INDEX channel_spells_by_time ON channel_spells (channel, since);

  CREATE TABLE waits (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    turn TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    notice TEXT,
    respondent TEXT,
    answer TEXT
  );
  CREATE INDEX waits_by_conversation ON waits (conversation);

  -- person is the CHANNEL:USER whose private conversation it is, and NULL for a group's.
  CREATE TABLE conversations (id TEXT PRIMARY KEY, transcript TEXT NOT NULL, preferences TEXT NOT NULL, person TEXT);
  CREATE INDEX conversations_by_person ON conversations (person);

  -- People name one by its number. Entries up to summarised are covered by a summary entry that follows them.
  CREATE TABLE transcripts (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    number INTEGER NOT NULL,
    title TEXT,
    summarised BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
  );
  CREATE UNIQUE INDEX transcripts_by_conversation ON transcripts (conversation, number);

  CREATE TABLE entries (
    transcript TEXT NOT NULL,
    seq BIGINT NOT NULL,
    turn TEXT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (transcript, seq)
  );

  CREATE TABLE state (scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (scope, key));

  CREATE TABLE files (id TEXT PRIMARY KEY, base64 TEXT NOT NULL);

  -- The daemons that share a PostgreSQL, and what each has the sole right to. On SQLite both stay empty.
  CREATE TABLE nodes (id TEXT PRIMARY KEY, name TEXT NOT NULL, backend INTEGER NOT NULL, expires_at BIGINT NOT NULL);
  CREATE TABLE holds (name TEXT PRIMARY KEY, node TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE, note TEXT NOT NULL);
  `,
];
