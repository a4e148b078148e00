//! Which stored failures stay on record, and which seeds get another try.
//!
//! A seed that crashes once and then passes shows a random crash, so the crash must count. A seed is
//! tried again only where its failure says nothing about the build.

use std::collections::HashSet;
use std::time::Duration;

use sweepgate_core::{Failure, RunTable};
use sweepgate_spec::{Plan, RunSource};
use sweepgate_store::{Reader, SeriesId};

use crate::Error;

/// A setting with this many failures and no success could not be played at all.
const UNPLAYABLE_AFTER: usize = 3;

/// The seeds among a series' `runs` to try again. `game_works` says that some setting has a success.
pub(crate) fn seeds_to_retry(
    reader: &Reader,
    series: SeriesId,
    runs: &RunTable,
    time_limit: Duration,
    game_works: bool,
) -> Result<Vec<u64>, Error> {
    if runs.failures().is_empty() {
        return Ok(Vec::new());
    }
    let is_unplayable = !has_success(runs) && (!game_works || runs.len() >= UNPLAYABLE_AFTER);
    let outdated: HashSet<u64> =
        reader.outdated_failures(series, time_limit)?.into_iter().collect();
    let failures = runs.failures().iter();
    let retried = failures
        .filter(|(seed, failure)| is_unplayable || outdated.contains(seed) || was_ended(failure));
    Ok(retried.map(|(&seed, _)| seed).collect())
}

/// Whether a person or a scheduler ended the run. Signal 1 is SIGHUP.
pub(crate) fn was_ended(failure: &Failure) -> bool {
    let signal = failure.cause.strip_prefix("ended by ").unwrap_or_default();
    let name = signal.split([':', ',', ';', '(']).next().unwrap_or_default();
    ["SIGTERM", "SIGINT", "SIGHUP", "signal 1"].contains(&name.trim())
}

pub(crate) fn has_success(runs: &RunTable) -> bool {
    runs.len() > runs.failures().len()
}

/// `runs`, less those on the ascending `seeds`.
pub(crate) fn without_seeds(runs: &RunTable, seeds: &[u64]) -> RunTable {
    let kept = (0..runs.len()).filter(|&row| seeds.binary_search(&runs.seeds()[row]).is_err());
    runs.select(&kept.collect::<Vec<_>>())
}

pub(crate) fn without_failures(runs: RunTable) -> RunTable {
    if runs.failures().is_empty() { runs } else { runs.select(&runs.successful_rows()) }
}

/// Merges runs of one setting. Of two runs of one seed, the failure stands.
pub(crate) fn merge_keeping_failures(mut tables: Vec<RunTable>) -> RunTable {
    let failures: std::collections::BTreeMap<_, _> =
        tables.iter().flat_map(|table| table.failures().clone()).collect();
    // Tables that are in order are only appended, and their rows need no sorting.
    tables.sort_by_key(|table| table.seeds().first().copied());
    let merged = RunTable::merge(tables);
    if merged.failures().len() == failures.len() {
        return merged;
    }
    let mut failed = RunTable::default();
    failures.into_iter().for_each(|(seed, failure)| failed.push_failure(seed, failure));
    RunTable::merge([merged, failed])
}

/// The plan's `timeout`. A model has none.
pub(crate) fn time_limit(plan: &Plan) -> Duration {
    if let RunSource::Command(command) = &plan.player { command.timeout } else { Duration::ZERO }
}
