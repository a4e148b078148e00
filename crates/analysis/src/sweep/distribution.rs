//! Histograms and survival curves of the cells most worth showing.

use rayon::prelude::*;
use sweepgate_spec::{Expr, Side};
use sweepgate_stats::{Sample, kaplan_meier};

use super::catalog::Quantity;
use super::view::CellView;
use super::{Analysed, Sweep};
use crate::report::{CellDistribution, Distribution};

const MOST_CELLS: usize = 24;
const MOST_STEPS: usize = 300;

/// One quantity's values in one cell.
pub(super) struct QuantityValues {
    pub values: Vec<f64>,
    pub capped: Vec<bool>,
    pub cap: Option<f64>,
}

impl QuantityValues {
    pub fn of(view: &CellView, quantity: &Quantity) -> Self {
        let series = view.evaluator.evaluate(&quantity.expr);
        let (values, capped) = view
            .finite_rows(&series)
            .map(|row| (series.values[row], series.may_be(Side::Above, row)))
            .unzip();
        let metric = view
            .sweep
            .plan
            .metric(&quantity.name)
            .filter(|_| matches!(quantity.expr, Expr::Name(_)));
        Self {
            values,
            capped,
            cap: metric.and_then(|metric| metric.cap_given(view.evaluator.knobs())),
        }
    }
}

pub(super) fn of_quantities(
    sweep: &Sweep,
    cells: &[Analysed],
    ranking: &[usize],
) -> Vec<Distribution> {
    let quantities = sweep.catalog.quantities.par_iter().enumerate();
    quantities
        .filter_map(|(index, quantity)| distribution(sweep, cells, ranking, index, quantity))
        .collect()
}

fn distribution(
    sweep: &Sweep,
    cells: &[Analysed],
    ranking: &[usize],
    index: usize,
    quantity: &Quantity,
) -> Option<Distribution> {
    // A few places stay with the leading cells, however many others are flagged.
    let flagged = ranking.iter().filter(|&&cell| cells[cell].divides[index].is_some());
    let mut shown: Vec<usize> = flagged.copied().take(MOST_CELLS - 6).collect();
    let others: Vec<usize> = ranking
        .iter()
        .copied()
        .filter(|cell| !shown.contains(cell))
        .take(MOST_CELLS - shown.len())
        .collect();
    shown.extend(others);
    shown.sort_unstable();
    let spread =
        |cell: usize| (cell, QuantityValues::of(&CellView::bare(sweep, cells[cell].id), quantity));
    let mut spreads: Vec<(usize, QuantityValues)> =
        shown.into_iter().map(spread).filter(|(_, s)| !s.values.is_empty()).collect();
    // Where cells that lie far off make the bins too wide to part two groups, they give way.
    let width = edges(&spreads).map(|edges| edges[1] - edges[0])?;
    let is_blurred = |(cell, spread): &(usize, QuantityValues)| {
        cells[*cell].divides[index].is_some_and(|(_, divide)| {
            let reach =
                |side: f64| spread.values.iter().any(|value| side * (value - divide) > width);
            !(reach(1.0) && reach(-1.0))
        })
    };
    if spreads.iter().any(is_blurred) {
        spreads.retain(|(cell, _)| cells[*cell].divides[index].is_some());
    }
    let edges = edges(&spreads)?;
    let can_be_capped =
        spreads.iter().any(|(_, spread)| spread.cap.is_some() || spread.capped.contains(&true));
    let describe = |(cell, spread): &(usize, QuantityValues)| {
        let bins = edges.len() - 1;
        let (mut counts, mut capped) = (vec![0; bins], vec![0; bins]);
        for (value, is_capped) in spread.values.iter().zip(&spread.capped) {
            let bin = edges.partition_point(|edge| edge <= value).clamp(1, bins) - 1;
            counts[bin] += 1;
            capped[bin] += usize::from(*is_capped);
        }
        CellDistribution {
            cell: *cell,
            counts,
            capped,
            median: Sample::Quantile(&spread.values, 0.5).value(),
            cap: spread.cap,
            divide: cells[*cell].divides[index],
            survival: if can_be_capped { survival(spread) } else { Vec::new() },
        }
    };
    let cells = spreads.iter().map(describe).collect();
    Some(Distribution { metric: quantity.name.clone(), unit: quantity.unit.clone(), edges, cells })
}

/// Bins of a round width. Whole numbers get whole bins around them, so that none is split unevenly.
fn edges(spreads: &[(usize, QuantityValues)]) -> Option<Vec<f64>> {
    let values = spreads.iter().flat_map(|(_, spread)| spread.values.iter().copied());
    let (low, high) = (values.clone().reduce(f64::min)?, values.clone().reduce(f64::max)?);
    let most_runs = spreads.iter().map(|(_, spread)| spread.values.len()).max()?;
    let wanted = (high - low) / (3.5 * (most_runs as f64).sqrt()).clamp(16.0, 48.0);
    let mut powers = std::iter::successors(Some(1e-12), |power| Some(power * 10.0)).take(320);
    let width = powers.find_map(|power| {
        [1.0, 1.5, 2.0, 3.0, 5.0].map(|m| m * power).into_iter().find(|w| *w >= wanted)
    })?;
    let is_whole = values.into_iter().all(|value| value.fract() == 0.0);
    let (width, offset) =
        if is_whole || low == high { (width.round().max(1.0), -0.5) } else { (width, 0.0) };
    let first = if low == high { low + offset } else { (low / width).floor() * width + offset };
    let bins = ((high - first) / width - 1e-9).ceil().clamp(1.0, 100.0) as usize;
    Some((0..=bins).map(|bin| first + bin as f64 * width).collect())
}

fn survival(spread: &QuantityValues) -> Vec<(f64, f64)> {
    let steps = kaplan_meier(&spread.values, &spread.capped);
    let stride = steps.len().div_ceil(MOST_STEPS).max(1);
    steps.chunks(stride).filter_map(<[_]>::last).map(|step| (step.time, step.survival)).collect()
}
