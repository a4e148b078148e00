//! The flag `order_flips`: one candidate beats another in one situation, and loses to it in another.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use sweepgate_gates::{CellVerdict, Verdict};
use sweepgate_measure::{Evaluator, Pair, SIGNIFICANT, Slice, StatColumn};
use sweepgate_spec::{CellId, CellPool};

use super::Sweep;
use super::catalog::ReportedStat;
use crate::report::{Flag, FlagKind};

/// The number of pairs grows with the square of this. The correction still counts every candidate.
const MOST_COMPARED: usize = 16;

/// A candidate's runs in each situation.
type BySituation = IndexMap<String, (CellId, Slice)>;

/// Each flag with the cells in which the two lose to each other.
pub(super) fn flags(sweep: &Sweep, verdicts: &[CellVerdict]) -> Vec<(Vec<CellId>, Flag)> {
    let plan = sweep.plan;
    if plan.situations.is_empty() {
        return Vec::new();
    }
    let mut candidates = plan.candidates();
    candidates.retain(|cells| cells.len() > 1 && plan.cells[cells[0]].earlier.is_none());
    let stats: Vec<&ReportedStat> =
        sweep.catalog.stats.iter().filter(|e| e.is_gated && !e.stat.is_extreme()).collect();
    let pairs = candidates.len() * candidates.len().saturating_sub(1) / 2;
    let situations: IndexSet<String> =
        candidates.iter().flatten().map(|&id| situation(sweep, id)).collect();
    let most_p = SIGNIFICANT / (pairs * stats.len() * situations.len()) as f64;
    let passing = |cells: &CellPool| {
        cells.iter().filter(|&&id| verdicts[id].verdict.is_some_and(Verdict::passes)).count()
    };
    candidates.sort_by_key(|cells| Reverse(passing(cells)));
    candidates.truncate(MOST_COMPARED);

    let mut flags = Vec::new();
    for entry in stats.into_iter().filter(|_| pairs > 0) {
        let runs_in = |&id: &CellId| {
            let runs = sweep.runs_of(id);
            let column = StatColumn::new(&Evaluator::new(plan, runs.cell, runs.table), &entry.stat);
            (
                situation(sweep, id),
                (id, column.slice(&runs.counted.pooled()).without_lost().up_to_the_cap()),
            )
        };
        let runs: Vec<BySituation> =
            candidates.par_iter().map(|cells| cells.iter().map(runs_in).collect()).collect();
        let each_pair = (0..runs.len()).flat_map(|a| (a + 1..runs.len()).map(move |b| (a, b)));
        let flip = |(a, b): (usize, usize)| {
            let (up, down) = (lead(&runs[a], &runs[b], most_p)?, lead(&runs[b], &runs[a], most_p)?);
            let [one, other] = [a, b].map(|at| plan.name_of(&candidates[at]));
            let detail = format!(
                "`{}` is higher with `{one}` than with `{other}` at `{}` ({}), but lower at `{}` ({}); \
                 their order depends on the situation.",
                entry.info.text,
                up.0,
                entry.change(up.2),
                down.0,
                entry.change(-down.2),
            );
            Some((vec![up.1, down.1], Flag::on_stat(FlagKind::OrderFlips, entry, detail)))
        };
        flags.par_extend(Vec::from_iter(each_pair).into_par_iter().filter_map(flip));
    }
    flags
}

/// Where `own` is furthest above `other` beyond noise: the situation, the other's cell, and by how much.
fn lead<'a>(
    own: &'a BySituation,
    other: &BySituation,
    most_p: f64,
) -> Option<(&'a str, CellId, f64)> {
    let ahead = own.iter().filter_map(|(situation, (_, own))| {
        let (cell, other) = other.get(situation)?;
        Some((situation.as_str(), *cell, own.value() - other.value(), [own, other]))
            .filter(|lead| lead.2 > 0.0)
    });
    let mut ahead: Vec<_> = ahead.collect();
    ahead.sort_by(|a, b| b.2.total_cmp(&a.2));
    ahead.into_iter().find_map(|(situation, cell, _, [own, other])| {
        let contrast = Pair::new(own.clone(), other.clone()).contrast(1.0);
        let size = contrast.recorded.value;
        (size > 0.0 && contrast.p() <= most_p).then_some((situation, cell, size))
    })
}

fn situation(sweep: &Sweep, id: CellId) -> String {
    let point = &sweep.plan.cells[id].point;
    let pairs =
        sweep.plan.situations.iter().flat_map(|name| point.iter().find(|(knob, _)| knob == name));
    pairs.map(|(knob, value)| format!("{knob}={value}")).collect::<Vec<_>>().join(",")
}
