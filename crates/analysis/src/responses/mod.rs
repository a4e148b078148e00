//! How stats respond to the knobs of a grid.
//!
//! Each cell's stat is split into one score a seed (`scores`). Averaging cells seed by seed
//! (`layout`) then gives each level of a knob a sample in which the seed is the unit, however many
//! cells lie behind it.

mod flags;
mod grid;
mod heat_map;
mod layout;
mod levels;
mod scores;
#[cfg(test)]
mod tests;

use rayon::prelude::*;
use sweepgate_gates::{Counted, Runs, SIGNIFICANT};
use sweepgate_spec::{Plan, Stat};
use sweepgate_stats::{Pairing, response};

use crate::report::{HeatMap, KnobReport, Verdict};
use grid::Grid;
use levels::Curve;
use scores::Scored;

/// `counted` and `verdicts` have one entry for each of the plan's cells.
pub fn responses(
    plan: &Plan,
    runs: &Runs,
    counted: &[Counted],
    verdicts: &[Option<Verdict>],
) -> (Vec<KnobReport>, Vec<HeatMap>) {
    let stats = plan.stats();
    let of_grid = |grid: &Grid| -> Vec<_> {
        let scored = scores::score(plan, grid, &stats, runs, counted);
        let respond = |(stat, cells): (&&Stat, Vec<Option<Scored>>)| {
            Response { plan, grid, stat, cells: &cells }.describe(verdicts)
        };
        stats.iter().zip(scored).map(respond).collect()
    };
    let mut by_grid: Vec<_> = Grid::all(plan, counted).par_iter().map(of_grid).collect();
    let (mut knobs, mut heat_maps) = (Vec::new(), Vec::new());
    for stat in 0..stats.len() {
        for (reports, heat_map) in by_grid.iter_mut().map(|by_stat| &mut by_stat[stat]) {
            knobs.append(reports);
            heat_maps.extend(heat_map.take());
        }
    }
    (knobs, heat_maps)
}

/// One stat over one grid.
struct Response<'a> {
    plan: &'a Plan,
    grid: &'a Grid,
    stat: &'a Stat,
    /// In the grid's order; `None` where no run has a value.
    cells: &'a [Option<Scored>],
}

impl Response<'_> {
    fn describe(&self, verdicts: &[Option<Verdict>]) -> (Vec<KnobReport>, Option<HeatMap>) {
        let curves: Vec<Curve> =
            (0..self.grid.axes.len()).filter_map(|axis| Curve::new(self, axis)).collect();
        let scores: Vec<&[Vec<f64>]> = curves.iter().map(|curve| &curve.scores[..]).collect();
        let tests = response::importance(&scores, Pairing::Paired);
        let total = curves.iter().map(Curve::variance).sum::<f64>().max(f64::MIN_POSITIVE);

        let mut ranked = Vec::new();
        for (curve, test) in curves.into_iter().zip(tests) {
            let axis = &self.grid.axes[curve.axis];
            // A quantile's scores also see its neighbours, which may move where it does not.
            let p_adjusted = if curve.range() > 0.0 { test.p_adjusted } else { 1.0 };
            let noise_level = p_adjusted > SIGNIFICANT;
            let (flags, marks) =
                if noise_level { Default::default() } else { flags::find(self, &curve) };
            let report = KnobReport {
                name: axis.knob.clone(),
                stat: self.stat.to_string(),
                arm: self.grid.arm.clone(),
                importance: curve.variance() / total,
                p_adjusted,
                noise_level,
                flags,
                levels: curve.levels,
                unit: axis.unit.clone(),
                marks,
            };
            ranked.push((curve.axis, report));
        }
        ranked.sort_by(|(_, a), (_, b)| b.importance.total_cmp(&a.importance));
        let heat_map = match ranked[..] {
            [(x, _), (y, _), ..] => Some(heat_map::over(self, x, y, verdicts)),
            _ => None,
        };
        (ranked.into_iter().map(|(_, report)| report).collect(), heat_map)
    }

    /// The cells that have a value, with their positions in the grid.
    fn scored(&self) -> impl Iterator<Item = (usize, &Scored)> {
        self.cells.iter().enumerate().filter_map(|(cell, scored)| Some((cell, scored.as_ref()?)))
    }

    fn is_rate(&self) -> bool {
        self.scored().all(|(_, cell)| cell.is_rate)
    }
}
