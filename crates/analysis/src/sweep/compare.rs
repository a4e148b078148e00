//! Each cell against its baseline.

use rayon::prelude::*;
use sweepgate_core::text::{count, number};
use sweepgate_measure::{ChangeTest, LEVEL, Pair, SIGNIFICANT};
use sweepgate_spec::Side;
use sweepgate_stats::{Basis, Degenerate, Pairing, holm_among};

use super::catalog::ReportedStat;
use super::view::CellView;
use super::wording::{p_value, range};
use super::{Analysed, Sweep};
use crate::report::{BaselineComparison, Flag, FlagKind};

/// Played until decided, a difference must clear its own interval, and the correction for many cells
/// by the ordinary test. One correction on top of the other would call 90% against 2% noise.
#[derive(Clone)]
struct Compared {
    /// With `p_adjusted` not yet adjusted.
    comparison: BaselineComparison,
    ordinary_p: f64,
}

/// Compares every stat, and flags the cells whose difference is within noise.
pub(super) fn with_baselines(sweep: &Sweep, cells: &mut [Analysed]) -> Vec<BaselineComparison> {
    // The whole spec counts, whatever `--arm` leaves out.
    let family = sweep.plan.cells.iter().filter(|cell| cell.baseline.is_some()).count();
    let stats = sweep.catalog.stats.len();
    let of_cell = |cell: &Analysed| -> Vec<Option<Compared>> {
        let Some(baseline) = sweep.plan.cells[cell.id].baseline else { return vec![None; stats] };
        let (own, other) = (CellView::new(sweep, cell.id), CellView::new(sweep, baseline));
        (0..stats).map(|stat| compare(&own, &other, stat)).collect()
    };
    let mut found: Vec<Vec<Option<Compared>>> = cells.par_iter().map(of_cell).collect();
    for (stat, entry) in sweep.catalog.stats.iter().enumerate() {
        let p_values: Vec<f64> =
            found.iter().flat_map(|cell| &cell[stat]).map(|c| c.ordinary_p).collect();
        let compared = found
            .iter_mut()
            .zip(&mut *cells)
            .filter_map(|(all, cell)| Some((all[stat].as_mut()?, cell)));
        for ((Compared { comparison, .. }, cell), p) in compared.zip(holm_among(&p_values, family))
        {
            let p = p.max(comparison.p_adjusted);
            (comparison.p_adjusted, comparison.noise_level) = (p, p > SIGNIFICANT);
            cell.report
                .flags
                .extend(comparison.noise_level.then(|| noise_level(entry, comparison, family)));
        }
    }
    found.into_iter().flatten().flatten().map(|it| it.comparison).collect()
}

/// `None` for `min` and `max`, and without runs.
fn compare<'a>(own: &CellView<'a>, other: &CellView<'a>, stat: usize) -> Option<Compared> {
    let [a, b] = [own, other].map(|view| view.columns[stat].slice(&view.pooled).without_lost());
    let (runs, is_capped) =
        (a.len() + b.len(), [&a, &b].map(|of| of.without_interval().is_censored()));
    let pair = Pair::new(a.up_to_the_cap(), b.up_to_the_cap());
    let contrast = pair.contrast(1.0);
    let found = Some(contrast.estimate(LEVEL)).filter(|found| !found.value.is_nan())?;
    let (ci, degeneracy, ratio) = (found.ci?, pair.degeneracy(), pair.quotient(LEVEL));
    let is_thin = |basis: &Basis| matches!(basis, Basis::LargestChange(_));
    let ratio_ci =
        ratio.filter(|_| !contrast.toward(Side::Below).bases().iter().any(is_thin)).map(|ratio| {
            let [low, high] = ratio.interval.ends();
            [
                if found.at_most { -f64::INFINITY } else { low },
                if found.at_least { f64::INFINITY } else { high },
            ]
        });
    let is_shifted = degeneracy == Some(Degenerate::ConstantShift);
    let note = match () {
        () if found.is_censored() => Some("only a bound, as runs reached the cap"),
        () if is_capped.contains(&true) => Some("up to the cap"),
        () => is_shifted.then_some("constant shift"),
    };
    let fixed = pair.as_if_fixed().map(|pair| pair.contrast(1.0).p());
    let comparison = BaselineComparison {
        cell: own.runs.cell.name.clone(),
        baseline: other.runs.cell.name.clone(),
        stat: own.sweep.catalog.stats[stat].info.text.clone(),
        difference: if degeneracy == Some(Degenerate::Identical) { 0.0 } else { found.value },
        ci,
        ratio: ratio.map_or(f64::NAN, |ratio| ratio.value),
        ratio_ci,
        noise_level: false,
        paired: pair.pairing == Pairing::Paired,
        identical: degeneracy == Some(Degenerate::Identical),
        note: note.map(str::to_owned),
        shared_seeds: (pair.own.len() + pair.other.len() < runs).then(|| pair.own.seed_count()),
        // The same shift on every seed is no noise, however little it says of seeds not played.
        p_adjusted: match is_shifted && !found.is_censored() {
            true => contrast.p().min(ChangeTest::of_level(pair).p()),
            false => contrast.p(),
        },
    };
    Some(Compared { ordinary_p: comparison.p_adjusted.min(fixed.unwrap_or(1.0)), comparison })
}

fn noise_level(entry: &ReportedStat, comparison: &BaselineComparison, family: usize) -> Flag {
    let BaselineComparison { baseline, stat, difference, ci, p_adjusted, .. } = comparison;
    let corrected =
        if family > 1 { format!(" after correction for {family} cells") } else { String::new() };
    let points = |share: f64| (1000.0 * share).round() / 10.0;
    let spell = |end: f64| number(if entry.info.is_rate { points(end) } else { end });
    let shared = comparison
        .shared_seeds
        .map(|seeds| format!(" on the {} that they share", count(seeds, "seed")));
    let detail = match comparison.identical {
        true if comparison.note.is_some() => format!(
            "`{stat}` equals that of `{baseline}` up to the cap, which may hide a difference; \
             raise the cap to see."
        ),
        true => format!(
            "`{stat}` is identical to that of `{baseline}`, seed for seed: the change does not \
             reach it."
        ),
        false => format!(
            "`{stat}` differs from `{baseline}` by {} ({}){}, which is within noise{corrected} \
             ({}); do not rank the two by it.",
            entry.change(*difference),
            range(*ci, spell),
            shared.unwrap_or_default(),
            p_value(*p_adjusted)
        ),
    };
    Flag::on_stat(FlagKind::NoiseLevel, entry, detail)
}
