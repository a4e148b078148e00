//! Two builds' runs, seed for seed.
//!
//! Serialising [`Diff`] gives the JSON of `diff`, whose field names are a public contract.

mod against;
mod cell;
mod effects;
mod questions;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use sweepgate_core::text::list;
use sweepgate_core::{KnobValues, RunTable, Value};
use sweepgate_measure::{ChangeTest, SIGNIFICANT, spread_like};
use sweepgate_spec::metric_name::{is_pattern, key_in};
use sweepgate_spec::{Cell, DataSpec, Earlier, Plan};
use sweepgate_stats::holm_among;

use crate::report::{Ci, FORMAT};
pub use against::BuildComparison;
pub use questions::AskedStats;

/// The runs of one results folder.
#[derive(Clone, Debug)]
pub struct Build {
    pub cells: Vec<BuildCell>,
    /// Metrics to leave out, such as wall-clock times.
    pub ignored: BTreeSet<String>,
    /// Whether a seed decides a run's luck.
    pub seeded: bool,
}

#[derive(Clone, Debug)]
pub struct BuildCell {
    pub name: String,
    pub knobs: KnobValues,
    pub table: Arc<RunTable>,
}

/// Ordered from the least change to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Identical,
    /// Not identical, and no effect is beyond noise.
    WithinNoise,
    Changed,
}

/// What a stat is to the spec, the most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StatRole {
    Gated,
    Shown,
    Other,
}

/// Something of each build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Both<T> {
    pub before: T,
    pub after: T,
}

#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    pub format: u32,
    pub outcome: Change,
    /// How many effects the p-values are corrected for.
    pub tests: usize,
    pub ignored: BTreeSet<String>,
    pub unmatched_cells: Both<Vec<String>>,
    pub unmatched_metrics: Both<Vec<String>>,
    /// The cells that both have, in the later build's order.
    pub cells: Vec<CellDiff>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CellDiff {
    pub name: String,
    pub outcome: Change,
    /// False where the two share too few seeds, or the game takes none.
    pub paired: bool,
    /// Seeds that both played without failing.
    pub compared: usize,
    /// Empty for a game that takes no seed.
    pub differing_seeds: Vec<u64>,
    pub differing_metrics: Vec<String>,
    pub unmatched_seeds: Both<Vec<u64>>,
    pub failed_seeds: Both<Vec<u64>>,
    pub changed_knobs: Vec<ValueChange>,
    /// Only those that are not the same on every seed, in order of their role.
    pub effects: Vec<Effect>,
    /// What differs on the first of `differing_seeds`.
    #[serde(skip)]
    pub example: Vec<ValueChange>,
}

/// A knob or a metric with two values. `None` is no value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ValueChange {
    pub name: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// How far one stat of a cell moved.
#[derive(Clone, Debug, Serialize)]
pub struct Effect {
    /// `mean(gold)`, `spread(gold)`, `rate(won)`, `rate(end == "boss")`, `missing(gold)` or
    /// `failed runs`.
    pub stat: String,
    pub role: StatRole,
    /// For a stat that pools this cell with others, the pool's name; empty if it has all cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<String>,
    pub before: f64,
    pub after: f64,
    /// `after - before`.
    pub difference: f64,
    pub ci: Ci,
    /// Corrected for [`Diff::tests`], by Holm's method.
    pub p_adjusted: f64,
    pub noise_level: bool,
    #[serde(skip)]
    pub is_rate: bool,
    /// Present while the p-value is only a screen.
    #[serde(skip)]
    to_shuffle: Option<ChangeTest>,
}

impl Build {
    /// The runs in a table, without the metrics that a spec derived, and the notices of reading it.
    pub fn of_table(file: &Path) -> Result<(Self, Vec<String>), String> {
        let data = crate::data::read(&DataSpec { file: file.to_owned(), ..DataSpec::default() })?;
        let declared = data.shape.declared;
        let derived: BTreeSet<&str> =
            declared.iter().filter(|m| m.expr.is_some()).map(|m| &*m.name).collect();
        let recorded = |table: RunTable| {
            let columns = table.columns().iter().filter(|c| !derived.contains(&*c.name)).cloned();
            RunTable::from_parts(table.seeds().into(), columns.collect(), table.failures().clone())
                .unwrap_or(table)
        };
        let cells = (data.shape.cells.into_iter().zip(data.tables)).map(|(cell, table)| {
            BuildCell { name: cell.name, knobs: cell.knobs, table: recorded(table).into() }
        });
        let build = Self {
            cells: cells.collect(),
            ignored: declared.iter().filter(|m| m.ignore).map(|m| m.name.clone()).collect(),
            seeded: !data.shape.unpaired,
        };
        Ok((build, data.notices))
    }

    /// With a column for each item of those lists that `other` holds that way.
    fn with_lists_like(&self, other: &Self) -> Self {
        let theirs: HashMap<&str, &BuildCell> = other.cell_names().zip(&other.cells).collect();
        let mut build = self.clone();
        for cell in &mut build.cells {
            let spread =
                theirs.get(&*cell.name).and_then(|other| spread_like(&cell.table, &other.table));
            cell.table = spread.map_or(Arc::clone(&cell.table), Arc::new);
        }
        build
    }

    fn metrics(&self) -> BTreeSet<&str> {
        self.cells.iter().flat_map(|cell| cell.table.columns()).map(|c| c.name.as_str()).collect()
    }

    fn cell_names(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.name.as_str())
    }
}

impl BuildCell {
    /// The plan's `cell` with the knob values of this build, which expressions and caps may use.
    fn as_cell(&self, plan: &Plan, cell: &Cell) -> Cell {
        let mut set = plan.knobs_of(cell);
        set.extend(self.knobs.clone());
        Cell { set, earlier: Some(Earlier { results: PathBuf::new(), cell: None }), ..cell.clone() }
    }
}

impl<T> Both<T> {
    pub fn as_ref(&self) -> Both<&T> {
        Both { before: &self.before, after: &self.after }
    }

    pub fn map<U>(self, each: impl Fn(T) -> U) -> Both<U> {
        Both { before: each(self.before), after: each(self.after) }
    }

    /// `each` of one side and the other.
    fn against<U>(&self, each: impl Fn(&T, &T) -> U) -> Both<U> {
        Both { before: each(&self.before, &self.after), after: each(&self.after, &self.before) }
    }
}

impl<T> Both<Vec<T>> {
    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }
}

/// Matches cells by name and compares their runs. A metric that either build ignores is left out.
///
/// Fails if the builds have no cell or no metric in common, since nothing could then be compared.
pub fn diff(before: &Build, after: &Build) -> Result<Diff, String> {
    diff_with(before, after, None)
}

/// Like [`diff`], and also compares the stats and groups that are `asked` for.
pub fn diff_with(
    before: &Build,
    after: &Build,
    asked: Option<&AskedStats>,
) -> Result<Diff, String> {
    let (before, after) = (&before.with_lists_like(after), &after.with_lists_like(before));
    let builds = Both { before, after };
    let ignored: BTreeSet<String> = before.ignored.union(&after.ignored).cloned().collect();
    let mut metrics = builds.map(Build::metrics);
    let patterns: Vec<&String> = ignored.iter().filter(|name| is_pattern(name)).collect();
    let counts = |name: &&str| {
        !ignored.contains(*name) && patterns.iter().all(|pattern| key_in(pattern, name).is_none())
    };
    metrics.before.retain(counts);
    metrics.after.retain(counts);
    let earlier: HashMap<&str, &BuildCell> = before.cell_names().zip(&before.cells).collect();
    let pairs: Vec<Both<&BuildCell>> = (after.cells.iter())
        .filter_map(|after| Some(Both { before: *earlier.get(after.name.as_str())?, after }))
        .collect();
    if pairs.is_empty() {
        let names = builds.map(|build| list(build.cell_names()));
        return Err(nothing_shared("cell", &names));
    }
    // A build whose every run failed has no metrics, and that is a change.
    if metrics.before.is_disjoint(&metrics.after)
        && !metrics.before.is_empty()
        && !metrics.after.is_empty()
    {
        return Err(nothing_shared("metric", &metrics.map(list)));
    }
    let seeded = before.seeded && after.seeded;
    let named = asked.filter(|asked| !asked.only.is_empty());
    if let Some(named) = named {
        let used = named.metrics_among(builds.map(Build::metrics))?;
        metrics = builds.map(|build| &build.metrics() & &used);
    }
    let tested = named.is_none().then(|| cell::worth_testing(before, &metrics.before));
    // A new metric is no change to the game, but one that no run has any more may well be.
    let (mut cells, tests): (Vec<CellDiff>, Vec<usize>) = pairs
        .par_iter()
        .map(|pair| cell::compare(pair, &metrics.before, seeded, tested.as_deref()))
        .unzip();
    let (found, more) = asked
        .map(|asked| questions::effects(asked, &pairs, &ignored))
        .transpose()?
        .unwrap_or_default();
    let mut tests = tests.into_iter().sum::<usize>() + more;
    for (cell, effect) in found {
        // Equal runs without shared seeds would show a difference of zero.
        if cells[cell].outcome == Change::Identical && effect.pool.is_none() {
            continue;
        }
        let effects = &mut cells[cell].effects;
        let is_same = |old: &mut Effect| {
            old.role == StatRole::Other && effect.pool.is_none() && old.stat == effect.stat
        };
        tests -= effects.extract_if(.., is_same).count();
        effects.push(effect);
    }
    cells.iter_mut().for_each(|cell| cell.effects.sort_by_key(|effect| effect.role));
    correct(&mut cells, tests);

    let only = |own: &BTreeSet<&str>, other: &BTreeSet<&str>| -> Vec<String> {
        own.difference(other).map(|&name| name.to_owned()).collect()
    };
    let unmatched_cells = builds.map(|build| build.cell_names().collect()).against(only);
    let unmatched_metrics = metrics.against(only);
    let all_matched = unmatched_cells.is_empty() && unmatched_metrics.is_empty();
    let least = if all_matched { Change::Identical } else { Change::WithinNoise };
    let outcome = cells.iter().map(|cell| cell.outcome).fold(least, Change::max);
    Ok(Diff { format: FORMAT, outcome, tests, ignored, unmatched_cells, unmatched_metrics, cells })
}

fn nothing_shared(noun: &str, names: &Both<String>) -> String {
    let Both { before, after } = names;
    format!("the two have no {noun} in common: the first has {before}, and the second {after}")
}

/// Tests of what is the same on every seed are not listed, and count with a p of 1.
fn correct(cells: &mut [CellDiff], tests: usize) {
    let mut effects: Vec<&mut Effect> =
        cells.iter_mut().flat_map(|cell| &mut cell.effects).collect();
    let adjust = |effects: &[&mut Effect]| {
        holm_among(&effects.iter().map(|effect| effect.p_adjusted).collect::<Vec<_>>(), tests)
    };
    let screened = adjust(&effects);
    effects.par_iter_mut().zip(screened).for_each(|(effect, p)| {
        if let Some(test) = effect.to_shuffle.take().filter(|_| p <= SIGNIFICANT) {
            effect.p_adjusted = test.shuffled_p(tests);
        }
    });
    let mut adjusted = adjust(&effects).into_iter();
    for cell in cells {
        for (effect, p) in cell.effects.iter_mut().zip(&mut adjusted) {
            (effect.p_adjusted, effect.noise_level) = (p, p > SIGNIFICANT);
        }
        if cell.effects.iter().any(|effect| !effect.noise_level) {
            cell.outcome = Change::Changed;
        }
    }
}
