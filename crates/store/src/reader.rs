//! Finding and reading stored runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, ffi};
use serde::de::DeserializeOwned;
use sweepgate_core::interruption::TemporaryPath;
use sweepgate_core::{Failure, FailureKind, RunTable};
use tempfile::TempDir;

use crate::error::Fault;
use crate::{Error, FILE_NAME, SeedRange, SeriesId, SweepRecord, chunk, format, lock};

/// The runs of one setting of one build of a game. Playing afresh starts another series beside the
/// old one, so no run is ever overwritten.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Series {
    pub id: SeriesId,
    pub fingerprint: String,
    /// From [`knobs_key`](crate::knobs_key).
    pub knobs: String,
    /// The attempt that started it.
    pub attempt: i64,
}

/// A sweep or a search, over all the times that it was interrupted and resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub id: i64,
    /// A digest of what it set out to play.
    pub work: String,
    pub finished: bool,
}

/// A store that is open for reading. It changes nothing in the folder, and a sweep may be running.
#[derive(Debug)]
pub struct Reader {
    pub(crate) connection: Connection,
    pub(crate) path: PathBuf,
    /// Holds the file that `connection` reads, when that is a copy.
    copy: Option<(TempDir, TemporaryPath)>,
}

impl Reader {
    pub fn open(dir: &Path) -> Result<Self, Error> {
        let path = dir.join(FILE_NAME);
        if !path.try_exists().unwrap_or(dir.is_dir()) {
            return Err(Error::Absent(dir.to_owned()));
        }
        let reader = match lock::is_supported(&path) {
            true => Self::connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY, true)
                .map_err(|fault| fault.while_reading(&path))?,
            false => Self::open_copy(&path)?,
        };
        let reader = match format::identify(&reader.connection) {
            Ok(format::LATEST) => return Ok(reader),
            Ok(0) => return Err(Error::Absent(dir.to_owned())),
            Ok(_) if reader.copy.is_some() => reader,
            Ok(_) => Self::open_copy(&path)?,
            Err(fault) if needs_rollback(&fault) => Self::open_copy(&path)?,
            Err(fault) => return Err(fault.while_reading(&path)),
        };
        reader.read(format::upgrade)?;
        Ok(reader)
    }

    /// Runs `reads` against one state of the store, which is also faster. A sweep in the folder
    /// cannot save until they end.
    pub fn snapshot<T, E: From<Error>>(
        &self,
        reads: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.connection.unchecked_transaction();
        let _transaction = transaction.map_err(|e| Fault::from(e).while_reading(&self.path))?;
        reads()
    }

    pub fn last_sweep(&self) -> Result<Option<SweepRecord>, Error> {
        self.read(|connection| {
            let json = connection.query_row("SELECT record FROM last_sweep", [], |row| row.get(0));
            json.optional()?.map(|json: String| parse_record(&json)).transpose()
        })
    }

    pub fn last_attempt(&self) -> Result<Option<Attempt>, Error> {
        self.read(|connection| {
            let sql = "SELECT id, work, finished FROM attempts ORDER BY id DESC LIMIT 1";
            let attempt = |row: &Row| {
                Ok(Attempt { id: row.get(0)?, work: row.get(1)?, finished: row.get(2)? })
            };
            Ok(connection.query_row(sql, [], attempt).optional()?)
        })
    }

    /// The digest of the environment in which a series was started, if that is known.
    pub fn environment_of(&self, series: SeriesId) -> Result<Option<String>, Error> {
        self.read(|connection| {
            let sql = "SELECT environment FROM series JOIN attempts ON attempt = attempts.id
                       WHERE series.id = ?";
            Ok(connection.prepare_cached(sql)?.query_row([series], |row| row.get(0))?)
        })
    }

    /// A part of what is known of the game's files. Nothing is lost with it, so a part that is
    /// absent or unreadable is empty.
    pub fn game_files<T: DeserializeOwned + Default>(&self, part: &str) -> Result<T, Error> {
        self.read(|connection| {
            let sql = "SELECT record FROM game_files WHERE part = ?";
            let json: Option<String> =
                connection.query_row(sql, [part], |r| r.get(0)).optional()?;
            Ok(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
        })
    }

    /// The failed seeds of a series that ran out of less time than `limit`, or come from format 1,
    /// which also stored the machine's faults as failed runs.
    pub fn outdated_failures(&self, series: SeriesId, limit: Duration) -> Result<Vec<u64>, Error> {
        self.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT seed FROM failures WHERE series = ?
                 AND (time_limit_ms IS NULL OR (status = 'timeout' AND time_limit_ms < ?))",
            )?;
            let seed = |row: &Row| row.get(0).map(i64::cast_unsigned);
            Ok(select.query_map([series, milliseconds(limit)], seed)?.collect::<Result<_, _>>()?)
        })
    }

    /// Every series of a setting that is not retired, newest first.
    pub fn series_with(&self, knobs: &str) -> Result<Vec<Series>, Error> {
        self.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT id, fingerprint, knobs, attempt FROM series \
                 WHERE knobs = ? AND NOT retired ORDER BY id DESC",
            )?;
            Ok(select.query_map([knobs], series_from)?.collect::<Result<_, _>>()?)
        })
    }

    pub fn series(&self, id: SeriesId) -> Result<Series, Error> {
        self.read(|connection| {
            let sql = "SELECT id, fingerprint, knobs, attempt FROM series WHERE id = ?";
            Ok(connection.prepare_cached(sql)?.query_row([id], series_from)?)
        })
    }

    /// All the runs of a series. Of two runs of one seed, the one saved last stands.
    pub fn runs(&self, series: SeriesId) -> Result<RunTable, Error> {
        self.read(|connection| {
            let mut select = connection
                .prepare_cached("SELECT seeds, metrics FROM chunks WHERE series = ? ORDER BY id")?;
            let mut rows = select.query([series])?;
            let mut chunks = Vec::new();
            while let Some(row) = rows.next()? {
                chunks.push(chunk::decode(blob(row, 0)?, blob(row, 1)?)?);
            }
            let mut failed = RunTable::default();
            for (seed, failure) in failures(connection, series)? {
                failed.push_failure(seed, failure);
            }
            Ok(RunTable::merge(chunks.into_iter().chain([failed])))
        })
    }

    /// The seeds of a series that succeeded, ascending, without reading their metrics.
    pub fn successful_seeds(&self, series: SeriesId) -> Result<Vec<SeedRange>, Error> {
        self.read(|connection| {
            let mut select =
                connection.prepare_cached("SELECT seeds FROM chunks WHERE series = ?")?;
            let mut rows = select.query([series])?;
            let mut ranges = Vec::new();
            while let Some(row) = rows.next()? {
                ranges.extend(chunk::decode_seeds(blob(row, 0)?)?);
            }
            ranges.sort_unstable_by_key(|range| range.from);
            let failed = failures(connection, series)?;
            if failed.is_empty() && ranges.windows(2).all(|pair| pair[0].last() < pair[1].from) {
                return Ok(ranges);
            }
            let mut seeds: Vec<u64> = ranges.into_iter().flat_map(SeedRange::iter).collect();
            seeds.retain(|seed| !failed.contains_key(seed));
            seeds.sort_unstable();
            seeds.dedup();
            Ok(SeedRange::covering(&seeds))
        })
    }

    pub(crate) fn connect(path: &Path, flags: OpenFlags, has_locks: bool) -> Result<Self, Fault> {
        // SQLite would take a relative path that starts with `file:` for a URI.
        let plain = Path::new(".").join(path);
        let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let lockless = if cfg!(windows) { "win32-none" } else { "unix-none" };
        let connection = match has_locks {
            true => Connection::open_with_flags(plain, flags)?,
            false => Connection::open_with_flags_and_vfs(plain, flags, lockless)?,
        };
        connection.busy_timeout(Duration::from_secs(60))?;
        Ok(Self { connection, path: path.to_owned(), copy: None })
    }

    /// A store in an older format, or one whose sweep was killed in the middle of a save, must be
    /// written to before it can be read. That is done to a copy, since the folder may be read-only.
    /// A copy also stands in for a read lock, on a file system that has none.
    fn open_copy(path: &Path) -> Result<Self, Error> {
        let copy_files = || {
            let folder = TempDir::new()?;
            let listed = TemporaryPath::new(folder.path());
            for name in [format!("{FILE_NAME}-journal"), FILE_NAME.to_owned()] {
                // Not `fs::copy`, which would carry over a read-only mode.
                if let Ok(mut from) = fs::File::open(path.with_file_name(&name)) {
                    std::io::copy(&mut from, &mut fs::File::create(folder.path().join(name))?)?;
                }
            }
            Ok((folder, listed))
        };
        let folder = copy_files().map_err(|why: std::io::Error| Error::Read {
            path: path.to_owned(),
            why: format!("it needs a temporary copy: {why}"),
        })?;
        let reader = Self::connect(
            &folder.0.path().join(FILE_NAME),
            OpenFlags::SQLITE_OPEN_READ_WRITE,
            false,
        );
        let mut reader = reader.map_err(|fault| fault.while_reading(path))?;
        (reader.path, reader.copy) = (path.to_owned(), Some(folder));
        Ok(reader)
    }

    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        query(&self.connection).map_err(|fault| fault.while_reading(&self.path))
    }
}

pub(crate) fn milliseconds(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}

fn needs_rollback(fault: &Fault) -> bool {
    let Fault::Sqlite(error) = fault else { return false };
    error.sqlite_error().map(|error| error.extended_code.get())
        == Some(ffi::SQLITE_READONLY_ROLLBACK)
}

pub(crate) fn parse_record(json: &str) -> Result<SweepRecord, Fault> {
    let damaged = |why| Fault::Damaged(format!("the record of a sweep: {why}"));
    let record: SweepRecord = serde_json::from_str(json).map_err(|e| damaged(e.to_string()))?;
    let is_valid = record.blocks.iter().all(|block| block.seeds.is_valid())
        && record.shard.is_none_or(|shard| (1..=shard.count).contains(&shard.index));
    is_valid.then_some(record).ok_or_else(|| damaged("a number is out of range".to_owned()))
}

fn series_from(row: &Row) -> rusqlite::Result<Series> {
    let (id, fingerprint, knobs, attempt) = row.try_into()?;
    Ok(Series { id, fingerprint, knobs, attempt })
}

fn blob<'a>(row: &'a Row, column: usize) -> rusqlite::Result<&'a [u8]> {
    Ok(row.get_ref(column)?.as_blob()?)
}

fn failures(connection: &Connection, series: SeriesId) -> Result<BTreeMap<u64, Failure>, Fault> {
    let mut select = connection
        .prepare_cached("SELECT seed, status, cause, log FROM failures WHERE series = ?")?;
    let failure = |row: &Row| {
        let (seed, status, cause, log): (i64, String, _, _) = row.try_into()?;
        let kind = if status == "timeout" { FailureKind::Timeout } else { FailureKind::Failed };
        Ok((seed.cast_unsigned(), Failure { kind, cause, log }))
    };
    Ok(select.query_map([series], failure)?.collect::<Result<_, _>>()?)
}
