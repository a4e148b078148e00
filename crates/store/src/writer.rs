//! Adding to a store.
//!
//! The store uses SQLite's rollback journal, not its write-ahead log. A sweep saves only a few
//! times a second, so the log would gain nothing; without it the store is one file between saves,
//! works on network file systems, and can be read from a read-only folder.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Params, Transaction, TransactionBehavior};
use serde::Serialize;
use sweepgate_core::RunTable;
use sweepgate_core::interruption::ExitDelay;

use crate::error::Fault;
use crate::reader::milliseconds;
use crate::{Error, FILE_NAME, FolderLock, Reader, SeriesId, SweepRecord, chunk, format};

/// The one writer of a folder's store. Each method saves all that it is given, or nothing.
#[derive(Debug)]
pub struct Writer {
    reader: Reader,
    lock: FolderLock,
    /// The `timeout` under which runs are being played. It is stored with each failure.
    pub time_limit: Duration,
}

impl Writer {
    /// Locks the folder, and creates or upgrades its store.
    pub fn open(dir: &Path) -> Result<Self, Error> {
        let lock = FolderLock::take(dir)?;
        let _delay = ExitDelay::start();
        let path = dir.join(FILE_NAME);
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let connect = || {
            let reader = Reader::connect(&path, flags, lock.is_native())?;
            format::upgrade(&reader.connection)?;
            Ok(reader)
        };
        let reader = connect().map_err(|fault: Fault| fault.while_writing(&path))?;
        Ok(Self { reader, lock, time_limit: Duration::ZERO })
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Notes that the sweep or search with the digest `work` has begun, and returns its id.
    pub fn start_attempt(&mut self, work: &str) -> Result<i64, Error> {
        self.write(|connection| {
            let sql = "INSERT INTO attempts (work, finished) VALUES (?, 0)";
            Ok(connection.prepare(sql)?.insert([work])?)
        })
    }

    /// Notes the digest of an attempt's environment, unless it has one from before it was resumed.
    pub fn set_environment(&mut self, attempt: i64, digest: &str) -> Result<(), Error> {
        let sql = "UPDATE attempts SET environment = ? WHERE id = ? AND environment IS NULL";
        self.execute(sql, (digest, attempt))
    }

    /// Sets aside every series but `kept`. Their runs stay in the store, and are not found again.
    pub fn retire_all_but(&mut self, kept: &[SeriesId]) -> Result<(), Error> {
        let sql = "UPDATE series SET retired = 1 WHERE id NOT IN (SELECT value FROM json_each(?))";
        self.execute(sql, [self.json(&kept)?])
    }

    pub fn set_game_files(&mut self, part: &str, record: &impl Serialize) -> Result<(), Error> {
        let sql = "INSERT INTO game_files (part, record) VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET record = ?2 WHERE record != ?2";
        self.execute(sql, (part, self.json(record)?))
    }

    pub fn finish_attempt(&mut self, attempt: i64) -> Result<(), Error> {
        self.execute("UPDATE attempts SET finished = 1 WHERE id = ?", [attempt])
    }

    /// Starts a series for each fingerprint and [`knobs_key`](crate::knobs_key).
    pub fn start_series<'a>(
        &mut self,
        attempt: i64,
        settings: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Vec<SeriesId>, Error> {
        self.write(|connection| {
            let sql = "INSERT INTO series (fingerprint, knobs, attempt) VALUES (?, ?, ?)";
            let mut insert = connection.prepare_cached(sql)?;
            let start = |(fingerprint, knobs)| Ok(insert.insert((fingerprint, knobs, attempt))?);
            settings.into_iter().map(start).collect()
        })
    }

    /// Adds runs. Each takes the place of any earlier run of its seed in its series.
    pub fn save<'a>(
        &mut self,
        runs: impl IntoIterator<Item = (SeriesId, &'a RunTable)>,
    ) -> Result<(), Error> {
        self.write(|connection| {
            let mut add_chunk = connection
                .prepare_cached("INSERT INTO chunks (series, seeds, metrics) VALUES (?, ?, ?)")?;
            let mut add_failure = connection.prepare_cached(
                "INSERT INTO failures (series, seed, status, cause, log, time_limit_ms)
                 VALUES (?, ?, ?, ?, ?, ?)",
            )?;
            let mut has_failures =
                connection.prepare_cached("SELECT 1 FROM failures WHERE series = ?")?;
            let mut drop_failure =
                connection.prepare_cached("DELETE FROM failures WHERE series = ? AND seed = ?")?;
            for (series, table) in runs {
                if has_failures.exists([series])? {
                    for seed in table.seeds() {
                        drop_failure.execute((series, seed.cast_signed()))?;
                    }
                }
                for chunk in chunk::encode(table) {
                    add_chunk.execute((series, chunk.seeds, chunk.metrics))?;
                }
                for (seed, failure) in table.failures() {
                    let (seed, status) = (seed.cast_signed(), failure.kind.as_str());
                    let (cause, limit) = (&failure.cause, milliseconds(self.time_limit));
                    add_failure.execute((series, seed, status, cause, &failure.log, limit))?;
                }
            }
            Ok(())
        })
    }

    pub fn set_last_sweep(&mut self, record: &SweepRecord) -> Result<(), Error> {
        // A transaction that changes nothing does not wait for the disk.
        let sql = "INSERT INTO last_sweep (id, record) VALUES (1, ?1)
                   ON CONFLICT DO UPDATE SET record = ?1 WHERE record != ?1";
        self.execute(sql, [self.json(record)?])
    }

    pub(crate) fn json(&self, value: &impl Serialize) -> Result<String, Error> {
        serde_json::to_string(value).map_err(|why| Error::write(&self.reader.path, why))
    }

    fn execute(&self, sql: &str, parameters: impl Params) -> Result<(), Error> {
        self.write(|connection| Ok(connection.execute(sql, parameters).map(drop)?))
    }

    pub(crate) fn write<T>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        self.lock.check()?;
        let _delay = ExitDelay::start();
        let transact = || {
            let transaction = Transaction::new_unchecked(
                &self.reader.connection,
                TransactionBehavior::Immediate,
            )?;
            let result = change(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        transact().map_err(|fault: Fault| fault.while_writing(&self.reader.path))
    }
}
