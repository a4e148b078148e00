//! Joins results folders into one, as if a single machine had played their runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sweepgate_core::RunTable;
use sweepgate_core::text::{count, list};
use sweepgate_gates::{Schedule};
use sweepgate_measure::{compare_runs};
use sweepgate_spec::{Cell, CellId, Plan};
use sweepgate_store::{SeriesId, Writer, knobs_key};

use crate::counted::only_counted;
use crate::ledger::without_failures;
use crate::record::{GameRecord, if_complete, record_of};
use crate::results::{Build, with_given};
use crate::reuse::{Reuse, plays};
use crate::{Error, Results};

pub struct Merged {
    /// Each cell's runs that count.
    pub runs: Vec<Arc<RunTable>>,
    /// Sentences that name the shards that are missing or did not finish.
    pub lacking: Vec<String>,
    pub fingerprints: Vec<String>,
    /// Holds the merged folder for as long as its reports are being written.
    _store: Writer,
}

/// Joins the runs that `folders` hold for `plan`, and makes them the last sweep of `out`. The result
/// depends on `folders` alone. Nothing is written if they disagree about the game or about a run.
pub fn merge(
    out: &Path,
    plan: &Plan,
    folders: &[Results],
    given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
) -> Result<Merged, Error> {
    let game = one_game(folders)?;
    let builds: Vec<Build> =
        folders.iter().map(|f| f.last_build(plan)).collect::<Result<_, _>>()?;
    let mut settings: Vec<Joined> = Vec::new();
    let (mut by_knobs, mut of_cell) = (HashMap::new(), BTreeMap::new());
    for (id, cell) in plan.cells.iter().enumerate().filter(|(_, cell)| plays(plan, cell)) {
        let knobs = knobs_key(&plan.setting(cell));
        if !by_knobs.contains_key(&knobs) {
            let Some(joined) = join(plan, cell, folders, &builds)? else { continue };
            by_knobs.insert(knobs.clone(), settings.len());
            settings.push(joined);
        }
        of_cell.insert(id, by_knobs[&knobs]);
    }
    let mut runs = with_given(plan, given);
    of_cell.iter().for_each(|(&cell, &at)| runs[cell] = Arc::clone(&settings[at].runs));
    let counted = Schedule::counted(plan, &runs);

    let mut store = Writer::open(out)?;
    let attempt = store.start_attempt("merge")?;
    let series = save(&mut store, attempt, &settings)?;
    let series = of_cell.into_iter().map(|(cell, at)| (cell, series[at])).collect();
    let record = record_of(plan, game, &series, if_complete(plan, &counted));
    store.set_last_sweep(&record)?;
    store.finish_attempt(attempt)?;
    let fingerprints: BTreeSet<String> = settings.into_iter().map(|s| s.fingerprint).collect();
    Ok(Merged {
        runs: only_counted(plan, record.model.as_ref(), runs, &counted),
        lacking: lacking_shards(folders),
        fingerprints: fingerprints.into_iter().collect(),
        _store: store,
    })
}

/// One setting's runs from every folder.
struct Joined {
    fingerprint: String,
    knobs: String,
    runs: Arc<RunTable>,
}

/// One setting's runs from one folder.
struct Part<'a> {
    dir: &'a PathBuf,
    runs: RunTable,
}

fn one_game(folders: &[Results]) -> Result<GameRecord, Error> {
    let game_of = |folder: &Results| {
        let sweep = folder.last_sweep();
        GameRecord {
            model: sweep.model.clone(),
            build: sweep.build.clone(),
            reusable: sweep.reusable,
        }
    };
    let first =
        folders.first().ok_or_else(|| Error::NoResults("there is nothing to merge".into()))?;
    let game = game_of(first);
    match folders.iter().find(|folder| game_of(folder) != game) {
        Some(other) => Err(other_game(&first.dir, &other.dir)),
        None => Ok(game),
    }
}

fn other_game(one: &Path, other: &Path) -> Error {
    Error::BadInput(format!(
        "{} and {} hold runs of different games, or of different builds of one. Play every shard \
         with the same binary, command and files",
        one.display(),
        other.display()
    ))
}

fn join(
    plan: &Plan,
    cell: &Cell,
    folders: &[Results],
    builds: &[Build],
) -> Result<Option<Joined>, Error> {
    let (mut identity, mut parts) = (None, Vec::new());
    for (folder, build) in folders.iter().zip(builds) {
        let Some(id) = folder.series_of(plan, cell, build)? else { continue };
        let series = folder.reader.series(id)?;
        let (first_dir, first) = identity.get_or_insert_with(|| (&folder.dir, series.clone()));
        if first.fingerprint != series.fingerprint {
            return Err(other_game(first_dir, &folder.dir));
        }
        parts.push(Part { dir: &folder.dir, runs: folder.reader.runs(id)? });
    }
    let Some((_, series)) = identity else { return Ok(None) };
    parts.sort_by_key(|part| part.runs.seeds().first().copied());
    let mut runs = RunTable::merge(parts.iter().map(|part| part.runs.clone()));
    if runs.len() < parts.iter().map(|part| part.runs.len()).sum() {
        // Some seeds were played twice. As when a failed run is tried again, a success stands.
        let successes = parts.iter().map(|part| without_failures(part.runs.clone()));
        runs = RunTable::merge([runs].into_iter().chain(successes));
        parts.iter().try_for_each(|part| check_agreement(plan, cell, part, &runs, &parts))?;
    }
    Ok(Some(Joined { fingerprint: series.fingerprint, knobs: series.knobs, runs: Arc::new(runs) }))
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
fn save(store: &mut Writer, attempt: i64, settings: &[Joined]) -> Result<Vec<SeriesId>, Error> {
    let reader = store.reader();
    let stored_already = |joined: &Joined| {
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

fn lacking_shards(folders: &[Results]) -> Vec<String> {
    // By the number of shards: whether each one that is here has finished.
    let mut splits: BTreeMap<u64, BTreeMap<u64, bool>> = BTreeMap::new();
    for sweep in folders.iter().map(Results::last_sweep) {
        if let Some(shard) = sweep.shard {
            *splits.entry(shard.count).or_default().entry(shard.index).or_default() |=
                sweep.finished;
        }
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
