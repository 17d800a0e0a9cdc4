-- Paths are bytes. A state is a `State`, whose hash starts at its fourth byte.

CREATE TABLE blobs (hash BLOB NOT NULL UNIQUE, packed BLOB NOT NULL);

-- What was last seen on disk, shared by all tabs.
CREATE TABLE roots (path BLOB PRIMARY KEY, scanned INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE listings (folder BLOB PRIMARY KEY, fingerprint INTEGER) WITHOUT ROWID;
CREATE TABLE entries (
    folder BLOB NOT NULL, name BLOB NOT NULL, stamp INTEGER, state BLOB NOT NULL,
    PRIMARY KEY (folder, name)
) WITHOUT ROWID;

-- Every change that was seen, whoever made it.
CREATE TABLE history (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL, old BLOB NOT NULL, new BLOB NOT NULL
);
CREATE INDEX history_by_path ON history (path, seq);

CREATE TABLE tabs (
    tab TEXT PRIMARY KEY, points INTEGER NOT NULL DEFAULT 0, turns INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE points (
    tab TEXT NOT NULL, number INTEGER NOT NULL, kind TEXT NOT NULL, label TEXT NOT NULL,
    at INTEGER NOT NULL, seq INTEGER NOT NULL, turn INTEGER NOT NULL,
    UNIQUE (tab, number)
);
CREATE TABLE windows (
    tab TEXT NOT NULL, id INTEGER NOT NULL, label TEXT, at INTEGER NOT NULL, seq INTEGER NOT NULL, paths BLOB,
    UNIQUE (tab, id)
);
-- Whose a change is. A rewind's belong to no turn.
CREATE TABLE claims (
    tab TEXT NOT NULL, seq INTEGER NOT NULL, named INTEGER NOT NULL, turn INTEGER,
    PRIMARY KEY (tab, seq)
) WITHOUT ROWID;
CREATE INDEX claims_by_seq ON claims (seq);
-- The files that a tab's edits have named.
CREATE TABLE tracked (tab TEXT NOT NULL, path BLOB NOT NULL, PRIMARY KEY (tab, path)) WITHOUT ROWID;
CREATE INDEX tracked_by_path ON tracked (path);
