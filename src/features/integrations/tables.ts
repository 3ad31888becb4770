// Every row belongs to a skill's id, which paw assigns, and never to a name that a manifest chose.
export const migrations = [
  `CREATE TABLE skill_grants (
     skill TEXT NOT NULL,
     credential TEXT NOT NULL,
     secret TEXT NOT NULL REFERENCES secrets (name) ON DELETE CASCADE,
     kind TEXT NOT NULL,
     powers TEXT NOT NULL,
     PRIMARY KEY (skill, credential)
   );
   CREATE TABLE skill_edits (skill TEXT PRIMARY KEY, instructions TEXT NOT NULL);
   CREATE TABLE skill_widgets (skill TEXT PRIMARY KEY, output TEXT NOT NULL, updated_at BIGINT NOT NULL);
   -- due_at is null while it is paused. errand is the turn that is under way, and filled whether it has shown anything.
   CREATE TABLE skill_refreshes (
     skill TEXT PRIMARY KEY,
     agent TEXT NOT NULL,
     every_ms BIGINT NOT NULL,
     due_at BIGINT,
     errand TEXT,
     filled INTEGER NOT NULL DEFAULT 0,
     failures INTEGER NOT NULL DEFAULT 0,
     problem TEXT
   );
   CREATE TABLE skill_records (
     skill TEXT NOT NULL,
     collection TEXT NOT NULL,
     id TEXT NOT NULL,
     data TEXT NOT NULL,
     bytes INTEGER NOT NULL,
     distrust TEXT,
     updated_at BIGINT NOT NULL,
     PRIMARY KEY (skill, collection, id)
   );`,
];
