//! Reads a results folder without the game that made it. Nothing here creates or changes a file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use sweepgate_core::text::{did_you_mean, list};
use sweepgate_core::{Game, GameInfo, RunTable};
use sweepgate_gates::Schedule;
use sweepgate_spec::{Cell, CellId, Plan, RunSource, Seeds, UntilDecided};
use sweepgate_store::{
    CellRecord, CommandRecord, Reader, Series, SeriesId, SweepRecord, UntilDecidedRecord, knobs_key,
};
use sweepgate_worker::Worker;
use sweepgate_worker::command::Seen;

use crate::counted::{on_seeds, only_counted};
use crate::record::command_record;
use crate::reuse::{played_cells, plays, rejected, seeds_of};
use crate::{Error, history};

/// A folder that a sweep has been run in.
#[derive(Debug)]
pub struct Results {
    pub(crate) dir: PathBuf,
    pub(crate) reader: Reader,
    record: SweepRecord,
}

impl Results {
    /// Fails with [`Error::NoResults`] if no sweep has been run in `dir`.
    pub fn open(dir: &Path) -> Result<Self, Error> {
        let reader = Reader::open(dir)?;
        let record = reader.last_sweep()?.ok_or_else(|| {
            Error::NoResults(format!("no sweep has been run in {}", dir.display()))
        })?;
        Ok(Self { dir: dir.to_owned(), reader, record })
    }

    /// The folder as if `sweep`, one of its earlier ones, were its last.
    pub fn at(self, sweep: SweepRecord) -> Self {
        Self { record: sweep, ..self }
    }

    pub fn last_sweep(&self) -> &SweepRecord {
        &self.record
    }

    /// How the last sweep's cells stopped, if they played until decided.
    pub fn until_decided(&self) -> Option<UntilDecided> {
        let UntilDecidedRecord { max_seeds, is_timed } = self.record.until_decided?;
        Some(UntilDecided { max_seeds, is_timed })
    }

    /// The model as it was in the last sweep; `None` for a command.
    pub fn model(&self) -> Option<&GameInfo> {
        self.record.model.as_ref()
    }

    /// The runs that counted for one of the last sweep's cells, as the game gave them.
    pub fn counted_runs(&self, cell: &CellRecord) -> Result<RunTable, Error> {
        let blocks = self.record.blocks.iter().zip(&cell.counted);
        let seeds = blocks.map(|(block, &count)| seeds_of(block.seeds).slice(0, count));
        Ok(on_seeds(&self.reader.runs(cell.series)?, seeds, self.model()))
    }

    /// The last sweep's cells that an arm with `results:` means: the cell or arm that `cell` names.
    /// Without that, the one named like the arm, or else the only arm.
    pub fn cells_for_arm(&self, arm: &str, cell: Option<&str>) -> Result<Vec<&CellRecord>, Error> {
        let cells = &self.record.cells;
        let name = cell.unwrap_or(arm);
        let is_named = |cell: &&CellRecord| cell.name == name || cell.arm.as_deref() == Some(name);
        let named: Vec<_> = cells.iter().filter(is_named).collect();
        let of_one_arm = cells.first().is_some_and(|a| cells.iter().all(|b| a.arm == b.arm));
        if !named.is_empty() {
            Ok(named)
        } else if cell.is_none() && of_one_arm {
            Ok(cells.iter().collect())
        } else {
            let arms = cells.iter().map(|cell| cell.arm.as_ref().unwrap_or(&cell.name));
            let mut names: Vec<_> = arms.collect();
            names.dedup();
            let hint =
                did_you_mean(name, names.iter().copied().chain(cells.iter().map(|c| &c.name)))
                    .unwrap_or_else(|| format!("set `cell` to one of {}", list(names)));
            Err(Error::BadInput(format!("{} has no cell `{name}`; {hint}", self.dir.display())))
        }
    }

    /// Each cell's stored runs that count, of the game as it was in the last sweep. `given` has the
    /// tables of the cells that are not played.
    pub fn runs(
        &self,
        plan: &Plan,
        given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
    ) -> Result<Vec<Arc<RunTable>>, Error> {
        self.check_command(plan)?;
        let mut runs = with_given(plan, given);
        self.reader.snapshot(|| {
            let build = self.last_build(plan)?;
            let mut loaded: HashMap<SeriesId, Arc<RunTable>> = HashMap::new();
            for (cell, runs) in plan.cells.iter().zip(&mut runs).filter(|(c, _)| plays(plan, c)) {
                let Some(series) = self.series_of(plan, cell, &build)? else { continue };
                *runs = match loaded.get(&series) {
                    Some(table) => Arc::clone(table),
                    None => Arc::new(self.reader.runs(series)?),
                };
                loaded.insert(series, Arc::clone(runs));
            }
            Ok::<_, Error>(())
        })?;
        let counted = Schedule::counted(plan, &runs);
        Ok(only_counted(plan, self.model(), runs, &counted))
    }

    /// Whether the command's files, if they are there at all, differ from those of the last sweep.
    /// Fails if they also lie in another folder: that is another game, not a later build.
    pub fn game_has_changed(&self, plan: &Plan, spec: &Path) -> Result<bool, Error> {
        let (Some(then), Some(now)) = (&self.record.command, command_record(plan, &self.dir))
        else {
            return Ok(false);
        };
        let Ok(worker) = history::worker_for(&self.dir, plan, None, spec, false) else {
            return Ok(false);
        };
        let (build, mut differs) = (self.last_build(plan)?, false);
        for setting in played_cells(plan).map(|cell| plan.setting(cell)) {
            if build.by_knobs.contains_key(&knobs_key(&setting)) {
                let prepared = worker.prepare(&setting);
                differs |= prepared.is_ok_and(|it| !build.fingerprints.contains(&it.fingerprint));
            }
        }
        differs &= worker.files().is_some_and(|files| files.is_present());
        if differs && !is_same_place(then, &now) {
            return Err(Error::BadInput(format!(
                "{} holds runs of another game, that of a spec in {}; `run` this spec, or name its \
                 own folder with --out",
                self.dir.display(),
                then.spec_dir
            )));
        }
        Ok(differs)
    }

    /// Digests of the files that knobs lie in, as they were in the last sweep, which must have played
    /// the plan's command.
    pub fn patched_files(&self, plan: &Plan) -> Result<BTreeMap<String, String>, Error> {
        self.check_command(plan)?;
        Ok(self.record.command.as_ref().map(|it| it.patched_files.clone()).unwrap_or_default())
    }

    /// Whether any run of `cell` is stored for the last sweep's build.
    pub fn has_runs_of(&self, plan: &Plan, cell: &Cell) -> Result<bool, Error> {
        let series = self.series_of(plan, cell, &self.last_build(plan)?)?;
        Ok(series
            .map(|series| self.reader.runs(series))
            .transpose()?
            .is_some_and(|it| !it.is_empty()))
    }

    /// Fails if the last sweep played another command than the plan's.
    pub(crate) fn check_command(&self, plan: &Plan) -> Result<(), Error> {
        match (&self.record.command, command_record(plan, &self.dir)) {
            (Some(then), Some(now)) if then.digest != now.digest => Err(Error::BadInput(format!(
                "{} holds runs of another command: the spec's `command` section has changed since, \
                 or another spec played there; `run` this spec",
                self.dir.display()
            ))),
            _ => Ok(()),
        }
    }

    /// One stored run, as a table of one row, whether it counts or not.
    pub fn run(&self, plan: &Plan, cell: &Cell, seed: u64) -> Result<Option<RunTable>, Error> {
        self.runs_on(plan, cell, Seeds::consecutive(seed, 1))
    }

    /// A cell's runs on `seeds`, if all of them are stored.
    pub fn runs_on(
        &self,
        plan: &Plan,
        cell: &Cell,
        seeds: Seeds,
    ) -> Result<Option<RunTable>, Error> {
        let Some(series) = self.series_of(plan, cell, &self.last_build(plan)?)? else {
            return Ok(None);
        };
        let runs = on_seeds(&self.reader.runs(series)?, [seeds], self.model());
        Ok(Some(runs).filter(|runs| runs.run_count() as u64 == seeds.count))
    }

    /// The fingerprints of the last sweep, sorted.
    pub fn fingerprints(&self) -> Result<Vec<String>, Error> {
        let mut all: Vec<_> = self.last_series()?.into_iter().map(|s| s.fingerprint).collect();
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    /// The series of each of the last sweep's cells.
    pub(crate) fn last_series(&self) -> Result<Vec<Series>, Error> {
        self.record.cells.iter().map(|cell| Ok(self.reader.series(cell.series)?)).collect()
    }

    pub(crate) fn last_build(&self, plan: &Plan) -> Result<LastBuild, Error> {
        let named = |model: Option<&str>| model.map_or("a command".into(), |m| format!("`{m}`"));
        let stored = self.model().map(|model| model.name.as_str());
        let wanted =
            if let RunSource::Model(name) = &plan.player { Some(name.as_str()) } else { None };
        if stored != wanted {
            let (dir, stored, wanted) = (self.dir.display(), named(stored), named(wanted));
            return Err(Error::BadInput(format!("{dir} holds runs of {stored}, not of {wanted}")));
        }
        let series = self.last_series()?;
        Ok(LastBuild {
            fingerprints: series.iter().map(|series| series.fingerprint.clone()).collect(),
            by_knobs: series.into_iter().map(|series| (series.knobs, series.id)).collect(),
        })
    }

    pub(crate) fn series_of(
        &self,
        plan: &Plan,
        cell: &Cell,
        build: &LastBuild,
    ) -> Result<Option<SeriesId>, Error> {
        let knobs = knobs_key(&plan.setting(cell));
        let swept = build.by_knobs.get(&knobs).copied();
        if swept.is_some() || !self.record.reusable {
            return Ok(swept);
        }
        let mut earlier = self.reader.series_with(&knobs)?.into_iter();
        Ok(earlier.find(|series| build.fingerprints.contains(&series.fingerprint)).map(|s| s.id))
    }
}

/// Plays one run on this thread, storing nothing. Returns it with the lines that a model traced; a
/// command's line and output go to `watcher` as they come.
pub fn replay(
    plan: &Plan,
    game: Option<Game>,
    cell: &Cell,
    seed: u64,
    cancel: &AtomicBool,
    watcher: &mut dyn FnMut(Seen),
) -> Result<(RunTable, Vec<String>), Error> {
    let worker = Worker::new(plan, game).map_err(Error::BadInput)?;
    let knobs = plan.setting(cell);
    let setting = worker.prepare(&knobs).map_err(|why| rejected(Some(&cell.name), &knobs, &why))?;
    let (run, trace) = setting.replay(seed, cancel, watcher);
    if run.is_empty() { Err(Error::Interrupted) } else { Ok((run, trace)) }
}

/// Whether the spec lies where it did, or has moved together with the results folder.
fn is_same_place(then: &CommandRecord, now: &CommandRecord) -> bool {
    let route = |record: &CommandRecord| {
        let (from, to) = (Path::new(&record.results_dir), Path::new(&record.spec_dir));
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        (from.iter().count() - shared, to.iter().skip(shared).collect::<PathBuf>())
    };
    then.spec_dir == now.spec_dir || route(then) == route(now)
}

/// A table for each cell: the given ones, and otherwise an empty one.
pub(crate) fn with_given(
    plan: &Plan,
    given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
) -> Vec<Arc<RunTable>> {
    let mut runs = vec![Arc::default(); plan.cells.len()];
    given.into_iter().for_each(|(cell, table)| runs[cell] = table);
    runs
}

/// The game as it was in the last sweep.
pub(crate) struct LastBuild {
    fingerprints: HashSet<String>,
    by_knobs: HashMap<String, SeriesId>,
}
