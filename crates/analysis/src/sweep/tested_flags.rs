//! The flags that rest on a test: `bimodal` and `blocks_disagree`.
//!
//! Each is one family of tests over all cells and metrics, so that `fail_on` does not reject a large
//! grid by chance.

use sweepgate_core::text::number;
use sweepgate_measure::StatColumn;
use sweepgate_stats::{
    Finding, TwoGroups, fisher_exact, holm_among, mann_whitney_each, two_groups,
};

use super::catalog::Quantity;
use super::distribution::QuantityValues;
use super::view::CellView;
use super::wording::{p_value, with_unit};
use super::{Analysed, Sweep};
use crate::report::{CellReport, Flag, FlagKind};

/// The chance of any false alarm in each of the two families.
const FALSE_ALARMS: f64 = 0.025;

/// A flag that has yet to survive the correction.
pub(super) struct Suspected {
    /// Its `detail` has the evidence alone.
    flag: Flag,
    advice: String,
    /// `None` for a finding that needs no test.
    p: Option<f64>,
    /// For two groups: a position among the catalog's quantities, and the value between the groups.
    divide: Option<(usize, f64)>,
}

pub(super) fn of_cell(view: &CellView, report: &CellReport) -> Vec<Suspected> {
    let quantities = view.sweep.catalog.quantities.iter().enumerate();
    let modes = quantities.filter_map(|(index, quantity)| two_modes(view, index, quantity));
    let stats = view.sweep.catalog.of_own_values.iter().copied();
    stats.filter_map(|stat| blocks_disagree(view, report, stat)).chain(modes).collect()
}

/// Raises the suspected flags that survive Holm's correction. The whole spec counts, whatever
/// `--arm` leaves out.
pub(super) fn raise(sweep: &Sweep, cells: &mut [Analysed]) {
    let (catalog, family) = (&sweep.catalog, sweep.plan.cells.len());
    let stats = catalog.of_own_values.len();
    for (kind, each) in
        [(FlagKind::BlocksDisagree, stats), (FlagKind::Bimodal, catalog.quantities.len())]
    {
        let all = cells.iter_mut().flat_map(|cell| &mut cell.suspected);
        let tested: Vec<&mut f64> =
            all.filter(|one| one.flag.kind == kind).filter_map(|one| one.p.as_mut()).collect();
        let adjusted = holm_among(&tested.iter().map(|p| **p).collect::<Vec<_>>(), family * each);
        tested.into_iter().zip(adjusted).for_each(|(p, adjusted)| *p = adjusted);
    }
    for cell in cells {
        cell.divides = vec![None; catalog.quantities.len()];
        let raised = cell.suspected.drain(..).filter(|one| one.p.is_none_or(|p| p <= FALSE_ALARMS));
        for Suspected { mut flag, advice, p, divide } in raised {
            let test = if flag.kind == FlagKind::Bimodal { "dip test, " } else { "" };
            let p = p.map(|p| format!(" ({test}{})", p_value(p))).unwrap_or_default();
            flag.detail += &format!("{p}; {advice}.");
            if let Some((quantity, divide)) = divide {
                cell.divides[quantity] = Some((flag.kind, divide));
            }
            cell.report.flags.push(flag);
        }
    }
}

fn blocks_disagree(view: &CellView, report: &CellReport, stat: usize) -> Option<Suspected> {
    let p = blocks_against_the_rest(view, &view.columns[stat]).filter(|&p| p <= FALSE_ALARMS)?;
    let entry = &view.sweep.catalog.stats[stat];
    let each = report.blocks.iter().take(6).map(|(name, block)| {
        format!("{} on {name}", entry.estimate(&block.stats[&entry.info.text]))
    });
    let detail = format!(
        "`{}` is {}, further apart than chance explains",
        entry.info.text,
        each.collect::<Vec<_>>().join(" and ")
    );
    let advice = "look for something besides the seed that changed, or confirm on a fresh block";
    let flag = Flag::on_stat(FlagKind::BlocksDisagree, entry, detail);
    Some(Suspected { flag, advice: advice.to_owned(), p: Some(p), divide: None })
}

/// The smallest p-value of a block against the others, corrected for the number of blocks.
fn blocks_against_the_rest(view: &CellView, column: &StatColumn) -> Option<f64> {
    let tested = match view.blocks().count() {
        0 | 1 => return None,
        // The second against the rest would be the same test again.
        2 => 1,
        more => more,
    };
    let usable =
        |rows| column.slice(rows).without_lost().of_each_seed().into_iter().filter(|v| !v.is_nan());
    let values: Vec<Vec<f64>> = view.blocks().map(|(_, rows)| usable(rows).collect()).collect();
    let wins = |values: &[f64]| values.iter().filter(|&&value| value == 1.0).count();
    let p_values = if column.is_rate() && values.iter().flatten().all(|&v| v == 0.0 || v == 1.0) {
        let (won, runs) = values.iter().fold((0, 0), |(w, n), own| (w + wins(own), n + own.len()));
        let test =
            |own: &Vec<f64>| fisher_exact(wins(own), own.len(), won - wins(own), runs - own.len());
        values[..tested].iter().map(test).collect()
    } else {
        mann_whitney_each(&values.iter().map(Vec::as_slice).collect::<Vec<_>>())
    };
    p_values[..tested].iter().map(|p| tested as f64 * p).reduce(f64::min)
}

fn two_modes(view: &CellView, index: usize, quantity: &Quantity) -> Option<Suspected> {
    let spread = QuantityValues::of(view, quantity);
    let TwoGroups { finding, divide, lower, upper, capped_share } =
        two_groups(&spread.values, &spread.capped, spread.cap)?;
    let [low, high] = [lower, upper].map(|group| with_unit(number(group.median), &quantity.unit));
    let (few, many) = (lower.count, upper.count);
    let (kind, evidence) = match finding {
        Finding::SplitOutcome => (
            FlagKind::SplitOutcome,
            format!("either ends near {low} ({few} runs) or reaches the cap ({many})"),
        ),
        // A count that is either 9 or 10 has one mode between them.
        Finding::TwoValued if upper.median - lower.median == 1.0 => return None,
        Finding::TwoValued => {
            (FlagKind::Bimodal, format!("is either {low} ({few} runs) or {high} ({many})"))
        }
        Finding::Bimodal { .. } => {
            let capped = (capped_share * spread.values.len() as f64).round();
            let more = if capped > 0.0 {
                format!(", and {capped} more at the cap")
            } else {
                String::new()
            };
            (
                FlagKind::Bimodal,
                format!("falls into two groups, near {low} ({few} runs) and {high} ({many}){more}"),
            )
        }
    };
    let advice = format!(
        "a median or mean hides that, so also watch `rate({} > {})`",
        quantity.expr,
        number(divide)
    );
    let detail = format!("`{}` {evidence}", quantity.name);
    Some(Suspected {
        flag: Flag { kind, metric: Some(quantity.name.clone()), stat: None, detail },
        advice,
        p: if let Finding::Bimodal { p } = finding { Some(p) } else { None },
        divide: Some((index, divide)),
    })
}
