//! Plays a few of a command's stored runs again before the rest are trusted.
//!
//! A fingerprint cannot cover all that a program depends on: the environment, installed libraries,
//! files elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sweepgate_core::text::list;
use sweepgate_core::{FailureKind, RunTable};
use sweepgate_measure::compare_runs;
use sweepgate_spec::{Plan, Seeds};
use sweepgate_worker::{Pool, Task};
use xxhash_rust::xxh3::xxh3_128;

use crate::Error;
use crate::failures::{merge_keeping_failures, was_ended};
use crate::setting_runs::SettingRuns;

/// How many runs are replayed in the environment that they were played in, and in another.
const SAMPLE: usize = 3;
const SAMPLE_ELSEWHERE: usize = 16;
/// How many of them are played twice more after a mismatch, to tell a change from noise.
const RETESTED: usize = 4;

/// The starts of the names of variables that describe a terminal or a job, and differ every time.
const VOLATILE_VARIABLES: &str = "PWD OLDPWD SHLVL TERM COLORTERM COLUMNS LINES WINDOWID SSH_ TMUX \
    STY XDG_SESSION DBUS_ GNOME_TERMINAL KONSOLE_ ITERM_ KITTY_ WT_SESSION VSCODE_ SLURM";

/// Stands for the environment of the runs that a Slurm task starts from. The sweep has compared
/// theirs with its own, and a node's differs from both in variables that the scheduler adds.
pub(crate) const HANDED_OUT: &str = "handed out";

/// A stored run: a position among the entries, and a seed.
pub(crate) type RunId = (usize, u64);

pub(crate) struct Verifier {
    /// False if a run cannot be had again: the game takes no seed, or is played on other machines.
    pub can_replay: bool,
    ignored: BTreeSet<String>,
}

pub(crate) enum Verification {
    /// With any replays that crashed at random, by entry.
    Trusted(Vec<(usize, RunTable)>),
    /// With the reason.
    Stale(String),
}

impl Verifier {
    pub fn new(plan: &Plan) -> Self {
        let ignored = plan.metrics.iter().filter(|metric| metric.ignore);
        Self { can_replay: plan.is_seeded(), ignored: ignored.map(|m| m.name.clone()).collect() }
    }

    /// `turn` varies the sample from one sweep to the next.
    pub fn verify(
        &self,
        entries: &[SettingRuns],
        is_same_environment: bool,
        turn: usize,
        mut replay: impl FnMut(&[RunId]) -> Result<Vec<RunTable>, Error>,
    ) -> Result<Verification, Error> {
        let unverifiable = |why: &str| {
            Verification::Stale(format!(
                "the environment variables have changed since the stored runs were played, and {why}"
            ))
        };
        if !self.can_replay {
            return Ok(match is_same_environment {
                true => Verification::Trusted(Vec::new()),
                false => unverifiable("they cannot be played again to check them"),
            });
        }
        let ids =
            sample(entries, if is_same_environment { SAMPLE } else { SAMPLE_ELSEWHERE }, turn);
        let mut first: Vec<(RunId, RunTable)> = ids.iter().copied().zip(replay(&ids)?).collect();
        let repeats = |((entry, seed), run): &(RunId, RunTable)| {
            run.failures().is_empty()
                && self.differing(&entries[*entry].runs, run, *seed).is_empty()
        };
        if first.iter().all(repeats) {
            return Ok(Verification::Trusted(Vec::new()));
        }
        first.sort_by_key(repeats);
        let (ids, first): (Vec<_>, Vec<_>) = first.into_iter().take(RETESTED).unzip();
        let passes = [first, replay(&ids)?, replay(&ids)?];

        let (mut changed, mut noisy, mut crashes) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for (at, &(entry, seed)) in ids.iter().enumerate() {
            let (failed, good): (Vec<_>, Vec<_>) =
                passes.iter().map(|pass| &pass[at]).partition(|run| !run.failures().is_empty());
            let Some(reference) = good.first() else {
                return Ok(Verification::Stale(format!("seed {seed} was stored, but now fails")));
            };
            changed.extend(self.differing(&entries[entry].runs, reference, seed));
            noisy.extend(good.iter().flat_map(|run| self.differing(reference, run, seed)));
            let is_crash = |run: &&RunTable| {
                run.failures().values().all(|f| f.kind == FailureKind::Failed && !was_ended(f))
            };
            crashes.extend(failed.into_iter().find(is_crash).map(|run| (entry, run.clone())));
        }
        let changed: Vec<_> = changed.difference(&noisy).collect();
        Ok(if !changed.is_empty() {
            Verification::Stale(format!(
                "stored runs now give another {}, so the game has changed outside its files",
                list(changed)
            ))
        } else if !noisy.is_empty() && !is_same_environment {
            unverifiable(&format!(
                "{} cannot be checked, as a seed does not repeat it",
                list(noisy)
            ))
        } else {
            Verification::Trusted(crashes)
        })
    }

    /// The metrics in which two runs of `seed` differ.
    fn differing(&self, one: &RunTable, other: &RunTable, seed: u64) -> Vec<String> {
        compare_runs(one, other, &[seed], |metric| self.ignored.contains(metric)).metrics
    }
}

/// Plays runs without storing them, and returns a table for each.
pub(crate) fn play_unstored(
    pool: &Pool,
    cancel: &AtomicBool,
    entries: &[SettingRuns],
    ids: &[RunId],
) -> Result<Vec<RunTable>, Error> {
    let task = |&(entry, seed): &RunId| Task {
        setting: Arc::clone(&entries[entry].setting),
        seeds: Seeds::consecutive(seed, 1),
    };
    let mut tables = vec![Vec::new(); ids.len()];
    let ending = pool.play(&ids.iter().map(task).collect::<Vec<_>>(), true, |played| {
        played.into_iter().for_each(|played| tables[played.task].push(played.runs));
        if cancel.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    if cancel.load(Ordering::Relaxed) {
        return Err(Error::Interrupted);
    }
    ending.map_err(Error::CouldNotWrite)?;
    Ok(tables.into_iter().map(merge_keeping_failures).collect())
}

/// One digest of all the variables that a game inherits, so that no value can be guessed from it.
pub(crate) fn environment_digest() -> String {
    let is_volatile = |name: &str| {
        name == "_" || VOLATILE_VARIABLES.split(' ').any(|start| name.starts_with(start))
    };
    let variables: BTreeMap<_, _> =
        std::env::vars_os().filter(|(name, _)| !is_volatile(&name.to_string_lossy())).collect();
    format!("{:032x}", xxh3_128(format!("{variables:?}").as_bytes()))
}

/// Up to `size` successful runs, spread evenly over the settings and over their seeds.
fn sample(entries: &[SettingRuns], size: usize, turn: usize) -> Vec<RunId> {
    let successes = |runs: &RunTable| runs.run_count() - runs.failures().len();
    let total: usize = entries.iter().map(|entry| successes(&entry.runs)).sum();
    let size = size.min(total);
    let all = entries.iter().enumerate().flat_map(|(at, entry)| {
        let good = entry.runs.runs().filter(|(_, rows)| !entry.runs.has_failed(rows.start));
        good.map(move |(seed, _)| (at, seed))
    });
    // One run from each of `size` equal stretches, at a place that differs between them.
    let pick = |index: usize| {
        let (start, end) = (index * total / size, (index + 1) * total / size);
        start + turn.wrapping_add(index).wrapping_mul(7919) % (end - start)
    };
    let picked: BTreeSet<usize> = (0..size).map(pick).collect();
    all.enumerate().filter(|(at, _)| picked.contains(at)).map(|(_, id)| id).collect()
}
