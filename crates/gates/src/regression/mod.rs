//! Whether each gated cell and group has moved since an earlier build, and which way.
//!
//! Each is tested one-sidedly in its gate's bad direction. Holm's correction covers all of them,
//! passing ones included, since it is the data that chose the failing ones.

mod gated;
mod tolerance;

use rayon::prelude::*;
use serde::Serialize;
use sweepgate_measure::{LEVEL, PoolCell, SIGNIFICANT, Shift};
use sweepgate_spec::{CellId, Plan};
use sweepgate_stats::holm_among;

use crate::counted::{Counted, Runs};
use crate::verdict::Verdict;
use gated::{Direction, GatedGroup};
pub use tolerance::Tolerance;

/// The chance that an unchanged game is said to have regressed.
const FALSE_ALARMS: f64 = SIGNIFICANT / 2.0;

/// One gate in one cell or group, in two builds. Its field names are a public contract.
#[derive(Clone, Debug, Serialize)]
pub struct GateChange {
    /// The check, and how it is grouped.
    pub check: String,
    /// The cell, or the cells that are pooled; empty for all of them.
    pub cell: String,
    /// Such as `weapon=bow`. Empty unless the stat is split.
    pub group: String,
    /// What `before` and `after` measure: the stat, its contrast with another cell, or a share of runs.
    pub quantity: String,
    pub before: f64,
    pub after: f64,
    pub difference: f64,
    pub ci: Option<[f64; 2]>,
    /// One-sided, in the direction that it moved.
    pub p_adjusted: f64,
    /// The gate's, in the later build.
    pub verdict: Verdict,
    pub change: Movement,
    #[serde(skip)]
    pub is_rate: bool,
}

/// Ordered from the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Movement {
    Regression,
    /// Beyond noise, but the gate still passes or does not decide.
    Worse,
    Better,
    WithinNoise,
    /// The earlier build has no run of it, or the later has none.
    Unmatched,
    Identical,
}

/// `earlier` gives a cell's runs in the earlier build. Fails if those have too many groups.
pub fn gate_changes<'a>(
    plan: &'a Plan,
    (runs, counted): (&'a Runs, &[Counted]),
    earlier: &dyn Fn(CellId) -> Option<PoolCell<'a>>,
    tolerance: Option<Tolerance>,
) -> Result<Vec<GateChange>, String> {
    let mut groups = gated::all(plan, (runs, counted), earlier)?;
    let family = groups.len();
    let [worse, better] = [Direction::Worse, Direction::Better].map(|way| adjusted(&groups, way));
    let settle = |(at, group): (usize, &mut GatedGroup)| {
        let Some(shift) = &group.shift else { return };
        let passes = group.change.verdict >= Verdict::required_by(plan);
        let is_intolerable = || tolerance.is_some_and(|it| group.exceeds(it, FALSE_ALARMS, family));
        let is_worse = worse[at] <= FALSE_ALARMS;
        let change = match shift.is_nil() {
            true => Movement::Identical,
            _ if group.decides && is_worse && (!passes || is_intolerable()) => Movement::Regression,
            _ if is_worse => Movement::Worse,
            _ if better[at] <= FALSE_ALARMS => Movement::Better,
            _ => Movement::WithinNoise,
        };
        let ([before, after], found) = (shift.values(), shift.difference(LEVEL));
        group.change = GateChange {
            before,
            after,
            difference: found.value,
            ci: found.ci,
            p_adjusted: worse[at].min(better[at]),
            change,
            ..group.change.clone()
        };
    };
    groups.par_iter_mut().enumerate().for_each(settle);
    Ok(groups.into_iter().map(|group| group.change).collect())
}

/// For each group, the corrected p-value of its having moved `way`.
fn adjusted(groups: &[GatedGroup], way: Direction) -> Vec<f64> {
    let one_sided = |group: &GatedGroup, p: &dyn Fn(&Shift) -> f64| {
        let shift = group.shift.as_ref().filter(|_| group.direction() == Some(way));
        shift.map_or(1.0, |shift| p(shift) / group.sides_spared())
    };
    let screen: Vec<f64> = groups.par_iter().map(|group| one_sided(group, &Shift::p)).collect();
    let confirm = |((group, p), corrected): ((&GatedGroup, &f64), f64)| match corrected {
        ..=FALSE_ALARMS => one_sided(group, &|shift| shift.confirmed_p(groups.len())),
        _ => *p,
    };
    let screened = groups.par_iter().zip(&screen).zip(holm_among(&screen, groups.len()));
    holm_among(&screened.map(confirm).collect::<Vec<_>>(), groups.len())
}
