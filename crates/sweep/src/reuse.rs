//! Which stored runs a sweep may use in place of playing them.

use std::path::Path;

use sweepgate_core::{Game, KnobValues};
use sweepgate_spec::{Block, Cell, Plan, RunSource, Seeds};
use sweepgate_store::{self as store, Reader, SeedRange, SeriesId, knobs_key};
use sweepgate_worker::command::split_fingerprint;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, history};

/// How many of the plan's runs a sweep into `dir` would not have to play, counting each cell on
/// its own and every block. Prepares the game, so it also finds a spec that the game rejects.
pub fn reusable_runs(
    dir: &Path,
    plan: &Plan,
    game: Option<Game>,
    spec: &Path,
) -> Result<u64, Error> {
    if matches!(plan.player, RunSource::Data(_)) {
        return Ok(0);
    }
    let worker = history::worker_for(dir, plan, game, spec, false)?;
    let identify = |cell: &Cell| {
        let knobs = plan.setting(cell);
        let setting =
            worker.prepare(&knobs).map_err(|why| rejected(Some(&cell.name), &knobs, &why));
        Ok((setting?.fingerprint, knobs_key(&knobs)))
    };
    let settings: Vec<_> = played_cells(plan).map(identify).collect::<Result<_, Error>>()?;
    let reader = match Reader::open(dir) {
        Err(store::Error::Absent(_)) => return Ok(0),
        reader => reader?,
    };
    let work = digest(settings.iter().map(|(a, b)| (a.as_str(), b.as_str())), declared(plan));
    let reuse = match (worker.is_reusable(), interrupted_attempt(&reader, &work)?) {
        (true, _) => Reuse::Any,
        (false, Some(attempt)) => Reuse::Attempt(attempt),
        (false, None) => return Ok(0),
    };
    reader.snapshot(|| {
        let mut runs = 0;
        for (fingerprint, knobs) in &settings {
            let Some(series) = reuse.find(&reader, fingerprint, knobs)? else { continue };
            for stored in reader.successful_seeds(series)? {
                runs += declared(plan).map(|block| shared(block, seeds_of(stored))).sum::<u64>();
            }
        }
        Ok(runs)
    })
}

/// Which series of a setting may be added to, given that its fingerprint is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reuse {
    Any,
    /// Only one that this attempt started.
    Attempt(i64),
}

impl Reuse {
    pub fn find(
        self,
        reader: &Reader,
        fingerprint: &str,
        knobs: &str,
    ) -> Result<Option<SeriesId>, Error> {
        let mut series = reader.series_with(knobs)?.into_iter();
        let newest = series.find(|series| series.fingerprint == fingerprint);
        let allowed = newest.filter(|s| self == Self::Any || self == Self::Attempt(s.attempt));
        Ok(allowed.map(|series| series.id))
    }
}

/// The folder's last attempt, if it set out to do the same work and did not finish.
pub(crate) fn interrupted_attempt(reader: &Reader, work: &str) -> Result<Option<i64>, Error> {
    let last = reader.last_attempt()?;
    Ok(last.filter(|last| !last.finished && last.work == work).map(|last| last.id))
}

/// Sums up what an attempt sets out to play: fingerprints with their knobs, and seeds. Watched
/// files are left out, since two shards may differ in those that the game writes.
pub(crate) fn digest<'a>(
    settings: impl IntoIterator<Item = (&'a str, &'a str)>,
    seeds: impl IntoIterator<Item = Seeds>,
) -> String {
    let mut hasher = Xxh3::new();
    for (fingerprint, knobs) in settings {
        [split_fingerprint(fingerprint).0, knobs]
            .iter()
            .for_each(|part| hasher.update(part.as_bytes()));
    }
    for Seeds { from, count, step } in seeds {
        [from, count, step].iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    }
    format!("{:032x}", hasher.digest128())
}

/// Whether a sweep of `plan` plays `cell`.
pub(crate) fn plays(plan: &Plan, cell: &Cell) -> bool {
    cell.selected && plan.is_played(cell)
}

pub(crate) fn played_cells(plan: &Plan) -> impl Iterator<Item = &Cell> {
    plan.cells.iter().filter(|cell| plays(plan, cell))
}

pub(crate) fn declared(plan: &Plan) -> impl Iterator<Item = Seeds> {
    plan.blocks.iter().filter_map(Block::declared)
}

pub(crate) fn seeds_of(SeedRange { from, count, step }: SeedRange) -> Seeds {
    Seeds { from, count, step }
}

/// The error for a setting that the game will not take.
pub(crate) fn rejected(cell: Option<&str>, knobs: &KnobValues, why: &str) -> Error {
    Error::BadInput(match cell {
        Some(cell) => format!("cell `{cell}`: {why}"),
        None => format!("with the knobs {}: {why}", knobs_key(knobs)),
    })
}

/// How many seeds two ranges have in common.
fn shared(a: Seeds, b: Seeds) -> u64 {
    let (from, last) = (a.from.max(b.from), a.last().min(b.last()));
    if from > last {
        0
    } else if a.step == b.step {
        u64::from(a.contains(from) && b.contains(from)) * ((last - from) / a.step + 1)
    } else {
        let (few, many) = if a.count <= b.count { (a, b) } else { (b, a) };
        few.iter().filter(|&seed| many.contains(seed)).count() as u64
    }
}
