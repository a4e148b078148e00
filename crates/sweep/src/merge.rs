//! Joins results folders into one, as if a single machine had played their runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sweepgate_core::RunTable;
use sweepgate_core::text::{count, list};
use sweepgate_gates::Schedule;
use sweepgate_measure::compare_runs;
use sweepgate_spec::{Cell, CellId, Plan};
use sweepgate_store::{SeriesId, ShardRecord, Writer, knobs_key};
use sweepgate_worker::command::{FileHistory, split_fingerprint};

use crate::counted::only_counted;
use crate::failures::{
    has_success, merge_keeping_failures, seeds_to_retry, time_limit, without_seeds,
};
use crate::record::{GameRecord, if_complete, record_of};
use crate::results::with_given;
use crate::reuse::{Reuse, plays};
use crate::{Error, Results, history};

pub struct Merged {
    /// Each cell's runs that count.
    pub runs: Vec<Arc<RunTable>>,
    /// Sentences that name the shards that are missing or did not finish, if runs are lacking.
    pub lacking: Vec<String>,
    pub fingerprints: Vec<String>,
    /// Holds the merged folder for as long as its reports are being written.
    pub store: Writer,
}

/// Joins the runs that `folders` hold for `plan`, and makes them the last sweep of `out`. The result
/// depends on `folders` alone. Nothing is written if they disagree about the game or about a run.
pub fn merge(
    out: &Path,
    plan: &Plan,
    folders: &[PathBuf],
    given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
) -> Result<Merged, Error> {
    let (mut settings, mut by_knobs, mut of_cell) = (Vec::new(), HashMap::new(), BTreeMap::new());
    for (id, cell) in plan.cells.iter().enumerate().filter(|(_, cell)| plays(plan, cell)) {
        let at = by_knobs.entry(knobs_key(&plan.setting(cell))).or_insert_with_key(|knobs| {
            settings.push(SettingParts { cell, knobs: knobs.clone(), parts: Vec::new() });
            settings.len() - 1
        });
        of_cell.insert(id, *at);
    }
    let (mut builds, mut shards) = (Builds::default(), Vec::new());
    let mut patched_files = BTreeMap::new();
    // One folder is open at a time: there may be more shards than a process may have open files.
    for dir in folders {
        let folder = Results::open(dir)?;
        patched_files = folder.patched_files(plan)?;
        builds.add(dir, &folder)?;
        read_parts(plan, dir, &folder, &mut settings)?;
        let sweep = folder.last_sweep();
        shards.extend(sweep.shard.map(|shard| (shard, sweep.finished)));
    }
    let (game, files) = builds.into_one()?;
    of_cell.retain(|_, at| !settings[*at].parts.is_empty());
    let held = settings.into_iter().enumerate().filter(|(_, setting)| !setting.parts.is_empty());
    let settings: BTreeMap<usize, Joined> =
        held.map(|(at, setting)| Ok((at, join(plan, setting)?))).collect::<Result<_, Error>>()?;
    let mut runs = with_given(plan, given);
    of_cell.iter().for_each(|(&cell, at)| runs[cell] = Arc::clone(&settings[at].runs));
    let counted = Schedule::counted(plan, &runs);

    let mut store = Writer::open(out)?;
    store.time_limit = time_limit(plan);
    let attempt = store.start_attempt("merge")?;
    let series = save(&mut store, attempt, &settings.values().collect::<Vec<_>>())?;
    let series: BTreeMap<_, _> = settings.keys().zip(series).collect();
    let series = of_cell.into_iter().map(|(cell, at)| (cell, series[&at])).collect();
    let mut record = record_of(plan, out, game, &series, if_complete(plan, &counted));
    if let Some(command) = &mut record.command {
        // The files here may have been edited since the shards were played.
        command.patched_files = patched_files;
        history::save(&mut store, &files)?;
    }
    store.set_last_sweep(&record)?;
    store.finish_attempt(attempt)?;
    let fingerprints: BTreeSet<String> = settings.into_values().map(|s| s.fingerprint).collect();
    Ok(Merged {
        runs: only_counted(plan, record.model.as_ref(), runs, &counted),
        lacking: if record.finished { Vec::new() } else { lacking_shards(&shards) },
        fingerprints: fingerprints.into_iter().collect(),
        store,
    })
}

/// One setting's runs from every folder.
struct Joined {
    fingerprint: String,
    knobs: String,
    runs: Arc<RunTable>,
}

struct SettingParts<'a> {
    /// The first cell that has the setting.
    cell: &'a Cell,
    knobs: String,
    parts: Vec<Part<'a>>,
}

/// One setting's runs from one folder.
struct Part<'a> {
    dir: &'a Path,
    fingerprint: String,
    runs: RunTable,
    /// Failed seeds for which another folder's success may stand.
    retried: Vec<u64>,
}

/// The builds that the folders hold. They are one if they differ only in files that the game writes.
#[derive(Default)]
struct Builds<'a> {
    game: Option<(&'a Path, GameRecord)>,
    /// Each distinct snapshot, and the files that any folder has seen the game write.
    files: FileHistory,
    /// A folder for each of those snapshots.
    dirs: Vec<&'a Path>,
}

impl<'a> Builds<'a> {
    fn add(&mut self, dir: &'a Path, folder: &Results) -> Result<(), Error> {
        let sweep = folder.last_sweep().clone();
        let game = GameRecord { model: sweep.model, build: sweep.build, reusable: sweep.reusable };
        let (first_dir, first) = self.game.get_or_insert_with(|| (dir, game.clone()));
        if *first != game {
            return Err(other_game(first_dir, dir, None));
        }
        let FileHistory { snapshots, written, .. } = history::load(&folder.reader)?;
        self.files.written.extend(written);
        for fingerprint in folder.fingerprints()? {
            let digest = split_fingerprint(&fingerprint).1;
            if self.files.snapshots.iter().all(|known| known.digest != digest) {
                let snapshot = snapshots.iter().find(|snapshot| snapshot.digest == digest);
                let mut snapshot = snapshot.cloned().unwrap_or_default();
                snapshot.digest = digest.to_owned();
                self.files.snapshots.push(snapshot);
                self.dirs.push(dir);
            }
        }
        Ok(())
    }

    fn into_one(mut self) -> Result<(GameRecord, FileHistory), Error> {
        let (_, game) =
            self.game.ok_or_else(|| Error::NoResults("there is nothing to merge".into()))?;
        let FileHistory { snapshots, written, .. } = &self.files;
        for (other, dir) in snapshots.iter().zip(&self.dirs).skip(1) {
            let file = snapshots[0].differences(other, written).next();
            // Two digests without files are those of snapshots that are no longer stored.
            if file.is_some() || (snapshots[0].files.is_empty() && other.files.is_empty()) {
                return Err(other_game(self.dirs[0], dir, file));
            }
        }
        self.files.snapshots.truncate(1);
        Ok((game, self.files))
    }
}

fn other_game(one: &Path, other: &Path, file: Option<&String>) -> Error {
    let advice = file.map(|file| {
        format!("; they differ in {file}, which a `!` under `command.inputs` would leave out")
    });
    Error::BadInput(format!(
        "{} and {} hold runs of different games, or of different builds of one. Play every shard \
         with the same binary, command and files{}",
        one.display(),
        other.display(),
        advice.unwrap_or_default()
    ))
}

fn read_parts<'a>(
    plan: &Plan,
    dir: &'a Path,
    folder: &Results,
    settings: &mut [SettingParts<'a>],
) -> Result<(), Error> {
    let (reader, build, mut found) = (&folder.reader, folder.last_build(plan)?, Vec::new());
    for setting in settings {
        if let Some(series) = folder.series_of(plan, setting.cell, &build)? {
            found.push((setting, reader.series(series)?, reader.runs(series)?));
        }
    }
    let works = found.iter().any(|(_, _, runs)| has_success(runs));
    for (setting, series, runs) in found {
        let retried = seeds_to_retry(reader, series.id, &runs, time_limit(plan), works)?;
        setting.parts.push(Part { dir, fingerprint: series.fingerprint, runs, retried });
    }
    Ok(())
}

/// There is at least one part.
fn join(
    plan: &Plan,
    SettingParts { cell, knobs, mut parts }: SettingParts,
) -> Result<Joined, Error> {
    let (first_dir, fingerprint) = (parts[0].dir, parts[0].fingerprint.clone());
    let pinned = split_fingerprint(&fingerprint).0;
    if let Some(other) = parts.iter().find(|part| split_fingerprint(&part.fingerprint).0 != pinned)
    {
        return Err(other_game(first_dir, other.dir, None));
    }
    parts.sort_by_key(|part| part.runs.seeds().first().copied());
    let mut runs = RunTable::merge(parts.iter().map(|part| part.runs.clone()));
    if runs.len() < parts.iter().map(|part| part.runs.len()).sum() {
        // Some seeds were played twice.
        let standing = parts.iter().map(|part| without_seeds(&part.runs, &part.retried));
        runs = RunTable::merge([runs, merge_keeping_failures(standing.collect())]);
        parts.iter().try_for_each(|part| check_agreement(plan, cell, part, &runs, &parts))?;
    }
    Ok(Joined { fingerprint, knobs, runs: Arc::new(runs) })
}

/// Fails if a run of `part` is not the one that `joined` has for its seed.
fn check_agreement(
    plan: &Plan,
    cell: &Cell,
    part: &Part,
    joined: &RunTable,
    parts: &[Part],
) -> Result<(), Error> {
    let ignore = |name: &str| plan.ignores(name);
    let compare = |other: &RunTable, seeds: &[u64]| compare_runs(&part.runs, other, seeds, ignore);
    let Some(&seed) = compare(joined, part.runs.seeds()).differing.first() else { return Ok(()) };
    let conflicts = parts.iter().map(|other| (other.dir, compare(&other.runs, &[seed]).metrics));
    let (other, metrics) =
        conflicts.max_by_key(|(_, metrics)| metrics.len()).unwrap_or((part.dir, Vec::new()));
    Err(Error::BadInput(format!(
        "{} and {} both played cell `{}` on seed {seed}, and disagree on {}. Leave one out; or, for \
         a metric that is not meant to repeat, set `ignore: true`",
        part.dir.display(),
        other.display(),
        cell.name,
        list(metrics)
    )))
}

/// Stores each setting's runs as a new series, unless the newest one holds just those runs.
fn save(store: &mut Writer, attempt: i64, settings: &[&Joined]) -> Result<Vec<SeriesId>, Error> {
    let reader = store.reader();
    let stored_already = |joined: &&Joined| {
        let Some(series) = Reuse::Any.find(reader, &joined.fingerprint, &joined.knobs)? else {
            return Ok(None);
        };
        let stored = reader.runs(series)?;
        let is_same = stored.seeds() == joined.runs.seeds()
            && stored.failures() == joined.runs.failures()
            && compare_runs(&stored, &joined.runs, stored.seeds(), |_| false).differing.is_empty();
        Ok(is_same.then_some(series))
    };
    let known: Vec<_> =
        reader.snapshot(|| settings.iter().map(stored_already).collect::<Result<_, Error>>())?;
    let new =
        || settings.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(new, _)| new);
    let started =
        store.start_series(attempt, new().map(|s| (s.fingerprint.as_str(), s.knobs.as_str())))?;
    store.save(started.iter().copied().zip(new().map(|joined| &*joined.runs)))?;
    let mut started = started.into_iter();
    Ok(known.iter().filter_map(|known| known.or_else(|| started.next())).collect())
}

/// `shards` has each shard that is here, and whether it has finished.
fn lacking_shards(shards: &[(ShardRecord, bool)]) -> Vec<String> {
    // By the number of shards: whether each one that is here has finished.
    let mut splits: BTreeMap<u64, BTreeMap<u64, bool>> = BTreeMap::new();
    for (shard, finished) in shards {
        *splits.entry(shard.count).or_default().entry(shard.index).or_default() |= finished;
    }
    let mut sentences = Vec::new();
    for (shards, here) in splits {
        for (state, words) in [(None, "missing"), (Some(&false), "unfinished")] {
            let lacking =
                (1..=shards.min(crate::Shard::MOST)).filter(|index| here.get(index) == state);
            let names: Vec<String> = lacking.map(|index| format!("{index}/{shards}")).collect();
            if !names.is_empty() {
                sentences.push(format!("{} {words}: {}", count(names.len(), "shard"), list(names)));
            }
        }
    }
    sentences
}
