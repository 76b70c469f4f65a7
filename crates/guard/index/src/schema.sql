-- How far each of the journal's files has been read. Times are microseconds since the Unix epoch.
CREATE TABLE IF NOT EXISTS days (day INTEGER PRIMARY KEY, inode INTEGER NOT NULL, offset INTEGER NOT NULL);

CREATE TABLE IF NOT EXISTS shapes (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE);

-- `risk` is null until the session's agent has done something.
CREATE TABLE IF NOT EXISTS sessions (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, short_name TEXT NOT NULL,
    host TEXT NOT NULL DEFAULT '', directory TEXT NOT NULL DEFAULT '', title TEXT, risk INTEGER,
    first_time INTEGER NOT NULL, last_time INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS sessions_by_short_name ON sessions (short_name);
CREATE INDEX IF NOT EXISTS sessions_by_time ON sessions (last_time, risk);
CREATE INDEX IF NOT EXISTS sessions_by_risk ON sessions (risk, last_time);

-- Only numbers, so that a scan of all of it is quick. The record itself stays in the journal.
CREATE TABLE IF NOT EXISTS records (
    number INTEGER PRIMARY KEY AUTOINCREMENT, shape INTEGER NOT NULL, time INTEGER NOT NULL, session INTEGER,
    day INTEGER NOT NULL, start INTEGER NOT NULL, length INTEGER NOT NULL, prior_risk INTEGER
);
CREATE INDEX IF NOT EXISTS records_by_shape ON records (shape, time, session);
CREATE INDEX IF NOT EXISTS records_by_session ON records (session, number, shape, time);

CREATE TABLE IF NOT EXISTS tallies (
    session INTEGER, shape INTEGER, day INTEGER, count INTEGER NOT NULL, last_time INTEGER NOT NULL,
    PRIMARY KEY (session, shape, day)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS texts (number INTEGER PRIMARY KEY, text BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS sieves (block INTEGER PRIMARY KEY, bits BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS alerts (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, severity INTEGER NOT NULL, time INTEGER NOT NULL,
    acknowledged_at INTEGER, acknowledged_by TEXT
);
CREATE INDEX IF NOT EXISTS alerts_by_id ON alerts (id);
CREATE INDEX IF NOT EXISTS open_alerts ON alerts (number) WHERE acknowledged_at IS NULL;
