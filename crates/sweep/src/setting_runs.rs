//! The settings that a session has met, each with its series in the store and its runs so far.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use sweepgate_core::{KnobValues, RunTable};
use sweepgate_spec::CellId;
use sweepgate_store::{SeriesId, Writer, knobs_key};
use sweepgate_worker::{Pool, Setting, Worker};

use crate::Error;
use crate::failures::{has_success, seeds_to_retry, without_seeds};
use crate::reuse::{Reuse, rejected};

/// A position in [`RunsBySetting::entries`].
pub(crate) type EntryId = usize;

/// The entry of each played cell.
pub(crate) type CellEntries = BTreeMap<CellId, EntryId>;

#[derive(Default)]
pub(crate) struct RunsBySetting {
    pub entries: Vec<SettingRuns>,
    by_key: HashMap<Arc<str>, EntryId>,
    /// Entries before this one have been looked up in the store.
    pub loaded: usize,
}

pub(crate) struct SettingRuns {
    /// The first cell that has this setting.
    pub cell: Option<String>,
    pub knobs: KnobValues,
    pub key: Arc<str>,
    pub setting: Arc<Setting>,
    /// Meaningful once [`RunsBySetting::load`] has run.
    pub series: SeriesId,
    pub runs: Arc<RunTable>,
    /// Seeds that failed in an earlier session and get another try. They are left out of `runs`.
    pub failed_before: Vec<u64>,
}

impl SettingRuns {
    pub fn identity(&self) -> (&str, &str) {
        (&self.setting.fingerprint, &self.key)
    }
}

impl RunsBySetting {
    /// Finds the entry of each setting, preparing the game for those that are new. A setting may
    /// come with the name of its cell.
    pub fn enter<'a>(
        &mut self,
        settings: impl IntoIterator<Item = (Option<&'a str>, KnobValues)>,
        worker: &Worker,
        pool: &Pool,
    ) -> Result<Vec<EntryId>, Error> {
        let (mut new, mut new_ids, mut ids) = (Vec::new(), HashMap::new(), Vec::new());
        for (cell, knobs) in settings {
            let key: Arc<str> = knobs_key(&knobs).into();
            ids.push(self.by_key.get(&key).copied().unwrap_or_else(|| {
                *new_ids.entry(Arc::clone(&key)).or_insert_with(|| {
                    new.push((cell, knobs, key));
                    self.entries.len() + new.len() - 1
                })
            }));
        }
        let prepared = pool.map(&new, |(_, knobs, _)| worker.prepare(knobs));
        for ((cell, knobs, key), setting) in new.into_iter().zip(prepared) {
            let setting = Arc::new(setting.map_err(|why| rejected(cell, &knobs, &why))?);
            self.by_key.insert(Arc::clone(&key), self.entries.len());
            self.entries.push(SettingRuns {
                cell: cell.map(str::to_owned),
                knobs,
                key,
                setting,
                series: 0,
                runs: Arc::default(),
                failed_before: Vec::new(),
            });
        }
        Ok(ids)
    }

    /// Gives every new entry its stored runs, or else a new series.
    pub fn load(&mut self, store: &mut Writer, reuse: Reuse, attempt: i64) -> Result<(), Error> {
        let reader = store.reader();
        let mut unknown: Vec<&mut SettingRuns> = Vec::new();
        let worked_before = self.entries[..self.loaded].iter().any(|e| has_success(&e.runs));
        reader.snapshot(|| {
            let mut known = Vec::new();
            for entry in &mut self.entries[self.loaded..] {
                let Some(series) = reuse.find(reader, &entry.setting.fingerprint, &entry.key)?
                else {
                    (entry.runs, entry.failed_before) = Default::default();
                    unknown.push(entry);
                    continue;
                };
                (entry.series, entry.runs) = (series, Arc::new(reader.runs(series)?));
                known.push(entry);
            }
            let works = worked_before || known.iter().any(|entry| has_success(&entry.runs));
            for entry in known {
                entry.failed_before =
                    seeds_to_retry(reader, entry.series, &entry.runs, store.time_limit, works)?;
                if !entry.failed_before.is_empty() {
                    entry.runs = Arc::new(without_seeds(&entry.runs, &entry.failed_before));
                }
            }
            Ok::<_, Error>(())
        })?;
        if !unknown.is_empty() {
            let started = store.start_series(attempt, unknown.iter().map(|e| e.identity()))?;
            unknown.into_iter().zip(started).for_each(|(entry, series)| entry.series = series);
        }
        self.loaded = self.entries.len();
        Ok(())
    }
}
