//! The finished sweeps of a folder, and the removal of runs that only old ones use.

use rusqlite::OptionalExtension;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sweepgate_core::interruption::ExitDelay;

use crate::error::Fault;
use crate::reader::parse_record;
use crate::{Error, Reader, SeriesId, SweepRecord, Writer};

/// Selects the latest entry, if it is of the folder's last sweep and of the spec `?1`.
const CURRENT_ENTRY: &str = "id = (SELECT max(id) FROM sweeps) AND coalesce(spec, ?1) = ?1
                             AND record = (SELECT record FROM last_sweep)";

/// An entry of the `sweeps` table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SweepEntry {
    /// From 1, in order of time.
    pub id: i64,
    /// A digest of the spec; `None` for a sweep of format 1.
    pub spec: Option<String>,
    /// False once it has been pruned.
    pub has_runs: bool,
}

/// What [`Writer::prune`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Pruned {
    pub kept_sweeps: u32,
    pub pruned_sweeps: u32,
    /// The store's size.
    pub bytes_before: i64,
    pub bytes_after: i64,
    pub bytes_freed: i64,
}

impl Reader {
    /// Oldest first.
    pub fn sweeps(&self) -> Result<Vec<SweepEntry>, Error> {
        self.read(|connection| {
            let sql = "SELECT id, spec, record IS NOT NULL FROM sweeps ORDER BY id";
            let mut select = connection.prepare(sql)?;
            let entries = select.query_map([], |row| {
                Ok(SweepEntry { id: row.get(0)?, spec: row.get(1)?, has_runs: row.get(2)? })
            })?;
            Ok(entries.collect::<Result<_, _>>()?)
        })
    }

    /// `None` once the sweep has been pruned.
    pub fn sweep_record(&self, id: i64) -> Result<Option<SweepRecord>, Error> {
        self.read(|connection| {
            let sql = "SELECT record FROM sweeps WHERE id = ?";
            let json: Option<String> = connection.query_row(sql, [id], |row| row.get(0))?;
            json.as_deref().map(parse_record).transpose()
        })
    }

    /// What was given to [`Writer::add_sweep`]; `None` for a sweep of format 1.
    pub fn sweep_summary<T: DeserializeOwned>(&self, id: i64) -> Result<Option<T>, Error> {
        self.read(|connection| {
            let sql = "SELECT summary FROM sweeps WHERE id = ?";
            let json: Option<String> = connection.query_row(sql, [id], |row| row.get(0))?;
            let summary = json.map(|json| serde_json::from_str(&json)).transpose();
            summary.map_err(|why| Fault::Damaged(format!("the summary of sweep {id}: {why}")))
        })
    }

    /// The latest entry, if the folder's last sweep only repeats it under the same `spec`.
    pub fn repeated_sweep(&self, spec: &str) -> Result<Option<i64>, Error> {
        self.read(|connection| {
            let sql = format!("SELECT id FROM sweeps WHERE {CURRENT_ENTRY}");
            Ok(connection.query_row(&sql, [spec], |row| row.get(0)).optional()?)
        })
    }
}

impl Writer {
    /// Enters the folder's last sweep, or updates the entry that it repeats. `series` are those that
    /// it uses besides its cells' own.
    pub fn add_sweep(
        &mut self,
        spec: &str,
        series: &[SeriesId],
        summary: &impl Serialize,
    ) -> Result<(), Error> {
        let (series, summary) = (self.json(&series)?, self.json(summary)?);
        let repeated = self.reader().repeated_sweep(spec)?;
        self.write(|connection| {
            let all_series = "(SELECT json_group_array(DISTINCT value) FROM (
                SELECT value FROM json_each(other_series) UNION SELECT value FROM json_each(?2)))";
            match repeated {
                // A transaction that changes nothing does not wait for the disk.
                Some(id) => connection.execute(
                    &format!(
                        "UPDATE sweeps SET spec = ?1, other_series = {all_series}, summary = ?3
                         WHERE id = ?4 AND (summary IS NOT ?3 OR other_series != {all_series})"
                    ),
                    (spec, series, summary, id),
                )?,
                None => connection.execute(
                    "INSERT INTO sweeps (spec, other_series, summary, record)
                     SELECT ?, ?, ?, record FROM last_sweep",
                    (spec, series, summary),
                )?,
            };
            Ok(())
        })
    }

    /// Deletes every series that none of the last `keep` sweeps uses, all at once or not at all.
    /// Those of a sweep or search that is still to be resumed stay too.
    pub fn prune(&mut self, keep: u32) -> Result<Pruned, Error> {
        let bytes_before = self.size()?;
        let (kept_sweeps, pruned_sweeps) = self.write(|connection| {
            let pruned = connection.execute(
                "UPDATE sweeps SET record = NULL, other_series = '[]' WHERE record IS NOT NULL
                 AND id NOT IN (SELECT id FROM sweeps ORDER BY id DESC LIMIT ?)",
                [keep],
            )?;
            connection.execute_batch(
                "CREATE TEMP TABLE unused AS SELECT id FROM series WHERE attempt NOT IN (
                     SELECT id FROM attempts WHERE id = (SELECT max(id) FROM attempts) AND NOT finished)
                 EXCEPT SELECT cell.value ->> 'series' FROM sweeps, json_each(record, '$.cells') cell
                 EXCEPT SELECT cell.value ->> 'series' FROM last_sweep, json_each(record, '$.cells') cell
                 EXCEPT SELECT other.value FROM sweeps, json_each(other_series) other;
                 DELETE FROM chunks WHERE series IN unused;
                 DELETE FROM failures WHERE series IN unused;
                 DELETE FROM series WHERE id IN unused;
                 DROP TABLE unused;",
            )?;
            let kept = connection.query_row("SELECT count(record) FROM sweeps", [], |r| r.get(0))?;
            Ok((kept, pruned as u32))
        })?;
        // SQLite journals this too. If it is cut short, the next one returns the space.
        let _delay = ExitDelay::start();
        let Reader { connection, path, .. } = self.reader();
        connection.execute_batch("VACUUM").map_err(|why| Fault::from(why).while_writing(path))?;
        let bytes_after = self.size()?;
        let bytes_freed = (bytes_before - bytes_after).max(0);
        Ok(Pruned { kept_sweeps, pruned_sweeps, bytes_before, bytes_after, bytes_freed })
    }

    fn size(&self) -> Result<i64, Error> {
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        self.reader().read(|connection| Ok(connection.query_row(sql, [], |row| row.get(0))?))
    }
}
