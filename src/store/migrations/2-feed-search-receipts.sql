CREATE TABLE feed (
    number INTEGER PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;

-- The finished items of transcripts. `generation` counts the tab's clearings.
CREATE TABLE passages (
    number     INTEGER PRIMARY KEY,
    tab        TEXT NOT NULL,
    generation INTEGER NOT NULL,
    item       INTEGER NOT NULL,
    at         INTEGER NOT NULL DEFAULT (unixepoch()),
    who        TEXT NOT NULL,
    words      TEXT NOT NULL
) STRICT;

CREATE INDEX passages_by_tab ON passages (tab);

-- Its rowid is a passage's number.
CREATE VIRTUAL TABLE search USING fts5(
    words, content = '', contentless_delete = 1, prefix = '2 3', tokenize = 'unicode61 remove_diacritics 2'
);

-- The replies to recent calls, for callers that ask again.
CREATE TABLE receipts (
    at    INTEGER NOT NULL DEFAULT (unixepoch()),
    key   TEXT NOT NULL,
    reply TEXT NOT NULL
) STRICT;
