-- Copies of the records that could not be read. `source` is the table that each was in.
CREATE TABLE set_aside (
    at     INTEGER NOT NULL DEFAULT (unixepoch()),
    source TEXT NOT NULL,
    key    TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (source, key, record)
) STRICT;
