CREATE TABLE projects (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;

CREATE TABLE tabs (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;

-- A tab's transcript is the fold of its events in the order of `number`.
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    tab    TEXT NOT NULL,
    at     INTEGER NOT NULL DEFAULT (unixepoch()),
    event  TEXT NOT NULL
) STRICT;

CREATE INDEX events_by_tab ON events (tab, number);

CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
