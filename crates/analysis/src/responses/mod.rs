//! How stats respond to the knobs of a grid.
//!
//! Each cell's stat is split into one score a seed (`scores`). Averaging cells seed by seed
//! (`marginals`) then gives each level of a knob a sample in which the seed is the unit, however many
//! cells lie behind it.

mod flags;
mod grid;
mod heat_map;
mod levels;
mod marginals;
mod scores;
mod stat_on_grid;
#[cfg(test)]
mod tests;

use rayon::prelude::*;
use sweepgate_gates::{Counted, Runs};
use sweepgate_measure::SIGNIFICANT;
use sweepgate_spec::{Plan, Stat};
use sweepgate_stats::{Pairing, response};

use crate::report::{HeatMap, KnobReport, Verdict};
use grid::ArmGrid;
use levels::MarginalCurve;
use scores::CellScores;
use stat_on_grid::StatOnGrid;

/// `counted` and `verdicts` have one entry for each of the plan's cells.
pub fn responses(
    plan: &Plan,
    runs: &Runs,
    counted: &[Counted],
    verdicts: &[Option<Verdict>],
) -> (Vec<KnobReport>, Vec<HeatMap>) {
    let stats = plan.stats();
    let of_grid = |grid: &ArmGrid| -> Vec<_> {
        let scored = scores::score(plan, grid, &stats, runs, counted);
        let respond = |(stat, cells): (&&Stat, Vec<Option<CellScores>>)| {
            describe(&StatOnGrid { plan, grid, stat, cells: &cells }, verdicts)
        };
        stats.iter().zip(scored).map(respond).collect()
    };
    let mut by_grid: Vec<_> = ArmGrid::all(plan, counted).par_iter().map(of_grid).collect();
    let (mut knobs, mut heat_maps) = (Vec::new(), Vec::new());
    for stat in 0..stats.len() {
        for (reports, heat_map) in by_grid.iter_mut().map(|by_stat| &mut by_stat[stat]) {
            knobs.append(reports);
            heat_maps.extend(heat_map.take());
        }
    }
    (knobs, heat_maps)
}

fn describe(
    response: &StatOnGrid,
    verdicts: &[Option<Verdict>],
) -> (Vec<KnobReport>, Option<HeatMap>) {
    let curves: Vec<MarginalCurve> = (0..response.grid.axes.len())
        .filter_map(|axis| MarginalCurve::new(response, axis))
        .collect();
    let scores: Vec<&[Vec<f64>]> = curves.iter().map(|curve| &curve.scores[..]).collect();
    let tests = response::importance(&scores, Pairing::Paired);
    let total = curves.iter().map(MarginalCurve::variance).sum::<f64>().max(f64::MIN_POSITIVE);

    let mut ranked = Vec::new();
    for (curve, test) in curves.into_iter().zip(tests) {
        let axis = &response.grid.axes[curve.axis];
        // A quantile's scores depend on nearby values too, so they can differ where it does not.
        let p_adjusted = if curve.range() > 0.0 { test.p_adjusted } else { 1.0 };
        let noise_level = p_adjusted > SIGNIFICANT;
        let (flags, marks) =
            if noise_level { Default::default() } else { flags::find(response, &curve) };
        let report = KnobReport {
            name: axis.knob.clone(),
            stat: response.stat.to_string(),
            arm: response.grid.arm.clone(),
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
        [(x, _), (y, _), ..] => Some(heat_map::over(response, x, y, verdicts)),
        _ => None,
    };
    (ranked.into_iter().map(|(_, report)| report).collect(), heat_map)
}
