//! A stat at each level of one knob, with its interval.

use sweepgate_measure::LEVEL;
use sweepgate_stats::{one_sample_t, rate_interval};

use super::marginals::Marginals;
use super::scores::CellScores;
use super::stat_on_grid::StatOnGrid;
use crate::report::{Ci, Level, StatValue};

/// Differences below this share of a value are the rounding of sums.
const ROUNDING: f64 = 1e-12;

pub(super) struct MarginalCurve {
    /// A position in the grid's axes.
    pub axis: usize,
    pub levels: Vec<Level>,
    /// For each level, its position along the axis.
    pub places: Vec<usize>,
    /// For each level, one score a seed.
    pub scores: Vec<Vec<f64>>,
}

impl MarginalCurve {
    /// `None` for a knob that never varies with the other knobs held fixed.
    pub fn new(response: &StatOnGrid, axis: usize) -> Option<Self> {
        let marginals = Marginals::new(response, &[axis]);
        if marginals.levels.len() < 2 {
            return None;
        }
        let (values, mut scores) =
            (marginals.values(response), marginals.average(response, |cell| &cell.scores));
        let mut order: Vec<usize> = (0..marginals.levels.len()).collect();
        order.sort_by_key(|&level| marginals.levels[level].place[0]);

        let is_rate = response.is_rate();
        let mut curve = Self { axis, levels: Vec::new(), places: Vec::new(), scores: Vec::new() };
        for level in order {
            let (placed, scores) = (&marginals.levels[level], std::mem::take(&mut scores[level]));
            let cells: Vec<&CellScores> =
                placed.cells.iter().filter_map(|&cell| response.cells[cell].as_ref()).collect();
            let mut estimate = cells[0].estimate;
            if response.grid.axes.len() > 1 {
                estimate = averaged(values[level], &scores, &cells, is_rate);
                estimate.ci = estimate.ci.filter(|_| !response.stat.is_extreme());
            }
            let value = response.grid.axes[axis].values[placed.place[0]].clone();
            curve.levels.push(Level { value, estimate });
            curve.places.push(placed.place[0]);
            curve.scores.push(scores);
        }
        Some(curve)
    }

    /// How much higher the stat is at level `to` than at level `from`.
    pub fn change(&self, from: usize, to: usize) -> f64 {
        let [from, to] = [from, to].map(|level| self.levels[level].estimate.value);
        if (to - from).abs() > ROUNDING * from.abs() { to - from } else { 0.0 }
    }

    pub fn range(&self) -> f64 {
        let (lowest, highest) =
            self.changes().fold((0.0, 0.0), |(low, high), by| (by.min(low), by.max(high)));
        highest - lowest
    }

    pub fn variance(&self) -> f64 {
        let count = self.levels.len() as f64;
        let mean = self.changes().sum::<f64>() / count;
        self.changes().map(|change| (change - mean) * (change - mean)).sum::<f64>() / count
    }

    fn changes(&self) -> impl Iterator<Item = f64> {
        (0..self.levels.len()).map(|level| self.change(0, level))
    }
}

fn averaged(value: f64, scores: &[f64], cells: &[&CellScores], is_rate: bool) -> StatValue {
    let at_least = cells.iter().any(|cell| cell.estimate.at_least);
    let at_most = cells.iter().any(|cell| cell.estimate.at_most);
    let ([low, high], [floor, ceiling]) = match is_rate {
        true => (of_rate(value, scores, cells.len()), [0.0, 1.0]),
        false => (of_number(value, scores), [f64::NEG_INFINITY, f64::INFINITY]),
    };
    let ci = [if at_most { floor } else { low }, if at_least { ceiling } else { high }];
    StatValue { value, ci: Some(ci), at_least, at_most }
}

/// The mean of a quantile's scores differs a little from the quantile, so the interval covers both.
fn of_number(value: f64, scores: &[f64]) -> Ci {
    let centre = one_sample_t(scores).estimate(LEVEL);
    let half_width = centre.interval.high - centre.value;
    [value.min(centre.value) - half_width, value.max(centre.value) + half_width]
}

/// Clopper-Pearson on as many independent runs as would be this precise (Korn and Graubard, 1998).
fn of_rate(rate: f64, scores: &[f64], cells: usize) -> Ci {
    let (seeds, error) = (scores.len() as f64, one_sample_t(scores).standard_error);
    let effective_runs = if error > 0.0 { rate * (1.0 - rate) / (error * error) } else { seeds };
    let runs = effective_runs.clamp(seeds, seeds * cells as f64).round();
    let interval = rate_interval((rate * runs).round() as usize, runs as usize, LEVEL);
    [interval.low.min(rate), interval.high.max(rate)]
}
