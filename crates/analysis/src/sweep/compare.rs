//! Each cell against its baseline.

use rayon::prelude::*;
use sweepgate_core::text::{count, number};
use sweepgate_gates::{Gathered, LEVEL, SIGNIFICANT, Shared, pair};
use sweepgate_stats::{Degenerate, Pairing, Sample, contrast, holm, quotient};

use super::catalog::Entry;
use super::cell::View;
use super::wording::{p_value, range};
use super::{Analysed, Sweep};
use crate::report::{Comparison, Flag, FlagKind};

/// Compares every stat, and flags the cells whose difference is within noise.
pub(super) fn with_baselines(sweep: &Sweep, cells: &mut [Analysed]) -> Vec<Comparison> {
    // The whole spec counts, whatever `--arm` leaves out.
    let family = sweep.plan.cells.iter().filter(|cell| cell.baseline.is_some()).count();
    let stats = sweep.catalog.stats.len();
    let of_cell = |cell: &Analysed| -> Vec<Option<Comparison>> {
        let Some(baseline) = sweep.plan.cells[cell.id].baseline else { return vec![None; stats] };
        let (own, other) = (View::new(sweep, cell.id), View::new(sweep, baseline));
        (0..stats).map(|stat| compare(&own, &other, stat, family)).collect()
    };
    let mut found: Vec<Vec<Option<Comparison>>> = cells.par_iter().map(of_cell).collect();
    for (stat, entry) in sweep.catalog.stats.iter().enumerate() {
        let mut p_values: Vec<f64> =
            found.iter().flat_map(|cell| &cell[stat]).map(|c| c.p_adjusted).collect();
        p_values.resize(family, 1.0);
        let compared = found
            .iter_mut()
            .zip(&mut *cells)
            .filter_map(|(all, cell)| Some((all[stat].as_mut()?, cell)));
        for ((comparison, cell), p) in compared.zip(holm(&p_values)) {
            (comparison.p_adjusted, comparison.noise_level) = (p, p > SIGNIFICANT);
            cell.report
                .flags
                .extend(comparison.noise_level.then(|| noise_level(entry, comparison, family)));
        }
    }
    found.into_iter().flatten().flatten().collect()
}

/// With `p_adjusted` not yet adjusted. `None` for `min` and `max`, and without runs.
fn compare(own: &View, other: &View, stat: usize, family: usize) -> Option<Comparison> {
    let usable = |view: &View| view.measured[stat].usable(view.subject.table, &view.pooled);
    let sides = (usable(own), usable(other));
    let Shared { own: rows, other: other_rows, pairing } = pair(
        (own.subject.table, &sides.0),
        (other.subject.table, &sides.1),
        own.sweep.plan.is_seeded(),
    );
    let gathered: [Gathered; 2] =
        [own.measured[stat].gather(&rows), other.measured[stat].gather(&other_rows)];
    let (a, b) = (gathered[0].sample()?, gathered[1].sample()?);
    let found = contrast(a, b, 1.0, pairing, family);
    if found.difference.is_nan() {
        return None;
    }
    let ratio = quotient(a, b, pairing, LEVEL);
    let mut comparison = Comparison {
        cell: own.subject.cell.name.clone(),
        baseline: other.subject.cell.name.clone(),
        stat: own.sweep.catalog.stats[stat].info.text.clone(),
        difference: found.difference,
        ci: found.interval(LEVEL).ends(),
        ratio: ratio.map_or(f64::NAN, |ratio| ratio.value),
        ratio_ci: ratio.map(|ratio| ratio.interval.ends()),
        p_adjusted: found.p,
        noise_level: false,
        paired: pairing == Pairing::Paired,
        identical: found.degenerate == Some(Degenerate::Identical),
        note: (found.degenerate == Some(Degenerate::ConstantShift))
            .then(|| "constant shift".to_owned()),
        shared_seeds: (rows.len() + other_rows.len() < sides.0.len() + sides.1.len())
            .then_some(rows.len()),
    };
    let (own, other) = (Doubt::of(own, stat, &rows), Doubt::of(other, stat, &other_rows));
    match (own.higher || other.lower, own.lower || other.higher) {
        (false, false) => {}
        _ if matches!(a, Sample::Mean(_) | Sample::Ratio(..)) => {
            comparison.note = Some("up to the cap".to_owned())
        }
        (higher, lower) => leave_open(&mut comparison, higher, lower),
    }
    Some(comparison)
}

/// The ways in which capped runs let a stat differ from its estimate.
#[derive(Default)]
struct Doubt {
    higher: bool,
    lower: bool,
}

impl Doubt {
    fn of(view: &View, stat: usize, rows: &[usize]) -> Self {
        let measured = &view.measured[stat];
        if measured.series().is_exact() {
            return Self::default();
        }
        let reading = measured.read(view.subject.table, rows, LEVEL);
        Self { higher: reading.at_least, lower: reading.at_most }
    }
}

/// Where a capped estimate could lie anywhere beyond the cap, so could the difference.
fn leave_open(comparison: &mut Comparison, higher: bool, lower: bool) {
    for ci in comparison.ratio_ci.iter_mut().chain([&mut comparison.ci]) {
        *ci = [
            if lower { f64::NEG_INFINITY } else { ci[0] },
            if higher { f64::INFINITY } else { ci[1] },
        ];
    }
    if (higher && comparison.difference <= 0.0) || (lower && comparison.difference >= 0.0) {
        comparison.p_adjusted = 1.0;
    }
    comparison.note = Some("only a bound, as runs reached the cap".to_owned());
}

fn noise_level(entry: &Entry, comparison: &Comparison, family: usize) -> Flag {
    let Comparison { baseline, stat, difference, ci, p_adjusted, .. } = comparison;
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
