//! The tables, and the steps from each format to the next.

use rusqlite::Connection;

use crate::error::Fault;

/// The format that this release writes.
pub(crate) const LATEST: i64 = STEPS.len() as i64;

/// "SWGT", in SQLite's header.
const APPLICATION_ID: i64 = 0x5357_4754;

/// Step `n` turns format `n` into format `n + 1`; format 0 is an empty file. A released step never
/// changes: add another, and a fixture of the format that it leaves behind.
const STEPS: &[&str] = &[FORMAT_1, FORMAT_2];

const FORMAT_1: &str = "
    CREATE TABLE attempts (
        id       INTEGER PRIMARY KEY,
        work     TEXT NOT NULL,
        finished INTEGER NOT NULL
    ) STRICT;
    CREATE TABLE series (
        id          INTEGER PRIMARY KEY,
        fingerprint TEXT NOT NULL,
        knobs       TEXT NOT NULL,
        attempt     INTEGER NOT NULL REFERENCES attempts
    ) STRICT;
    CREATE INDEX series_by_knobs ON series (knobs);
    CREATE TABLE chunks (
        id      INTEGER PRIMARY KEY,
        series  INTEGER NOT NULL REFERENCES series,
        seeds   BLOB NOT NULL,
        metrics BLOB NOT NULL
    ) STRICT;
    CREATE INDEX chunks_by_series ON chunks (series);
    CREATE TABLE failures (
        series INTEGER NOT NULL REFERENCES series,
        seed   INTEGER NOT NULL,
        status TEXT NOT NULL,
        cause  TEXT NOT NULL,
        log    TEXT NOT NULL,
        PRIMARY KEY (series, seed)
    ) STRICT;
    CREATE TABLE last_sweep (
        id     INTEGER PRIMARY KEY CHECK (id = 1),
        record TEXT NOT NULL
    ) STRICT;
";

/// Until format 2 is released, additions to it belong here.
const FORMAT_2: &str = "
    ALTER TABLE attempts ADD COLUMN environment TEXT;
    ALTER TABLE series ADD COLUMN retired INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE failures ADD COLUMN time_limit_ms INTEGER;
    CREATE TABLE game_files (
        part   TEXT PRIMARY KEY,
        record TEXT NOT NULL
    ) STRICT;
    CREATE TABLE sweeps (
        id           INTEGER PRIMARY KEY,
        spec         TEXT,
        other_series TEXT NOT NULL DEFAULT '[]',
        summary      TEXT,
        record       TEXT
    ) STRICT;
    INSERT INTO sweeps (record) SELECT record FROM last_sweep
    WHERE json_valid(record) AND record ->> 'finished' AND record ->> 'shard' IS NULL;
";

/// The file's format, if it is ours and this release can read it.
pub(crate) fn identify(connection: &Connection) -> Result<i64, Fault> {
    let (application, format, objects): (i64, i64, i64) = connection.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match (application, format) {
        (0, 0) if objects == 0 => Ok(0),
        (APPLICATION_ID, 1..=LATEST) => Ok(format),
        (APPLICATION_ID, 1..) => Err(Fault::Newer(format)),
        _ => Err(Fault::Foreign),
    }
}

/// Brings the file to the latest format, all at once or not at all.
pub(crate) fn upgrade(connection: &Connection) -> Result<(), Fault> {
    let format = identify(connection)?;
    if format < LATEST {
        let transaction = connection.unchecked_transaction()?;
        STEPS[format as usize..].iter().try_for_each(|step| transaction.execute_batch(step))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", LATEST)?;
        transaction.commit()?;
    }
    Ok(())
}
