//! Carries runs between the sweep's store and a task's, so that no two machines write to one file.

use std::path::Path;
use std::sync::Arc;

use sweepgate_core::RunTable;
use sweepgate_spec::Seeds;
use sweepgate_store::{self as store, Reader, Writer};
use sweepgate_worker::command::{join_fingerprint, split_fingerprint};

use crate::counted::on_seeds;
use crate::failures::without_failures;
use crate::gaps::gaps;
use crate::reuse::Reuse;
use crate::setting_runs::EntryId;
use crate::verify::HANDED_OUT;
use crate::{Error, Event, Session, history};

/// What one shard has to play.
pub(super) struct Share {
    /// The digest that the shard's attempt must have.
    pub work: String,
    pub seeds: Vec<(EntryId, Seeds)>,
}

impl Share {
    /// How many of the share's runs the sweep does not have.
    pub fn lacking(&self, session: &Session) -> u64 {
        let gaps_of = |&(id, seeds): &(EntryId, Seeds)| {
            gaps(vec![seeds], session.settings.entries[id].runs.seeds(), 1)
        };
        self.seeds.iter().flat_map(gaps_of).map(|seeds| seeds.count).sum()
    }

    /// Gives a new task's folder the runs of its share that are known, as if it had been interrupted
    /// after playing them.
    pub fn hand_out(&self, session: &Session, dir: &Path) -> Result<(), Error> {
        let model = session.worker()?.model();
        let entries = &session.settings.entries;
        let known =
            self.by_setting().map(|(id, seeds)| (id, on_seeds(&entries[id].runs, seeds, model)));
        let known: Vec<_> = known.filter(|(_, runs)| !runs.is_empty()).collect();
        if !known.is_empty() {
            let mut store = Writer::open(dir)?;
            if let Some(files) = session.worker()?.files() {
                history::save(&mut store, &files.history())?;
            }
            let attempt = store.start_attempt(&self.work)?;
            store.set_environment(attempt, HANDED_OUT)?;
            let series =
                store.start_series(attempt, known.iter().map(|(id, _)| entries[*id].identity()))?;
            store.save(series.into_iter().zip(known.iter().map(|(_, runs)| runs)))?;
        }
        Ok(())
    }

    /// Adds a task's new runs to the sweep, and returns how many. Unless it `ended_well`, its failed
    /// runs are left out: whatever ended the task may have ended them.
    pub fn take_back(
        &self,
        session: &mut Session,
        dir: &Path,
        ended_well: bool,
    ) -> Result<u64, Error> {
        let new = match self.read(session, dir, ended_well) {
            // A node that died may leave nothing, or half a file. Its runs are played again.
            Err(Error::NoResults(_) | Error::BadInput(_)) => return Ok(0),
            new => new?,
        };
        let entries = &mut session.settings.entries;
        session.store.save(new.iter().map(|(id, runs)| (entries[*id].series, runs)))?;
        let count = new.iter().map(|(_, runs)| runs.run_count() as u64).sum();
        for (id, runs) in new {
            let entry = &mut entries[id];
            for (&seed, failure) in runs.failures() {
                let (cell, setting) = (entry.cell.as_deref(), &entry.knobs);
                (session.observer)(Event::Failed { cell, setting, seed, failure });
            }
            let known = Arc::unwrap_or_clone(std::mem::take(&mut entry.runs));
            entry.runs = Arc::new(RunTable::merge([known, runs]));
        }
        Ok(count)
    }

    fn read(
        &self,
        session: &Session,
        dir: &Path,
        with_failures: bool,
    ) -> Result<Vec<(EntryId, RunTable)>, Error> {
        let reader = Reader::open(dir)?;
        let attempt = reader.last_attempt()?.ok_or_else(|| store::Error::Absent(dir.to_owned()))?;
        let snapshot = history::equivalent_snapshot(session.worker()?, &reader)?;
        let Some(snapshot) = snapshot.filter(|_| attempt.work == self.work) else {
            return Err(Error::GameChanged(format!(
                "the task in {} played another spec or another build of the game. Leave the spec, \
                 the binary and the game's files unchanged until the sweep ends, and on a file \
                 system that every node shares",
                dir.display()
            )));
        };
        // A task starts a second attempt only on finding that the runs it was given are stale.
        if attempt.id > 1 {
            return Err(Error::GameChanged(format!(
                "the task in {} played stored runs again and got other results, so the game has \
                 changed outside its files; run again with --fresh",
                dir.display()
            )));
        }
        let model = session.worker()?.model();
        let mut new = Vec::new();
        reader.snapshot(|| {
            for (id, seeds) in self.by_setting() {
                let entry = &session.settings.entries[id];
                let fingerprint =
                    join_fingerprint(split_fingerprint(&entry.setting.fingerprint).0, &snapshot);
                let Some(series) = Reuse::Any.find(&reader, &fingerprint, &entry.key)? else {
                    continue;
                };
                let runs =
                    on_seeds(&reader.runs(series)?, gaps(seeds, entry.runs.seeds(), 1), model);
                new.push((id, if with_failures { runs } else { without_failures(runs) }));
            }
            Ok::<_, Error>(())
        })?;
        new.retain(|(_, runs)| !runs.is_empty());
        Ok(new)
    }

    fn by_setting(&self) -> impl Iterator<Item = (EntryId, Vec<Seeds>)> {
        let settings = self.seeds.chunk_by(|a, b| a.0 == b.0);
        settings.map(|blocks| (blocks[0].0, blocks.iter().map(|(_, seeds)| *seeds).collect()))
    }
}
