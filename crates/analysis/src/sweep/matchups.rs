//! The flags of `versus`: a pair in which one side has little chance, and an edge from going first.

use rayon::prelude::*;
use sweepgate_core::text::percent;
use sweepgate_measure::{LEVEL, PoolCell, StatValue, split};
use sweepgate_spec::versus::VersusTable;
use sweepgate_spec::{CellId, CellPool, pools};

use super::Sweep;
use super::wording::range;
use crate::report::{Flag, FlagKind};

/// A pair's score over both seats must be clearly above this.
const HARD_COUNTER: f64 = 0.6;

/// Each flag with the cells that it is about, the clearest first.
pub(super) fn flags(sweep: &Sweep) -> Vec<(Vec<CellId>, Flag)> {
    let plan = sweep.plan;
    let Some(versus) = &plan.versus else { return Vec::new() };
    let mut all = pools(&plan.cells, 0..plan.cells.len(), &versus.sides);
    // The whole spec counts, whatever `--arm` leaves out.
    let tables = all.len() as f64;
    all.retain(|pool| pool.iter().all(|&id| plan.cells[id].selected));
    let cells = |pool: &CellPool| pool.iter().map(|&id| sweep.pool_cell(id)).collect();
    let members: Vec<Vec<PoolCell>> = all.iter().map(cells).collect();
    let measure = |table: VersusTable| {
        let (stat, grouping) = table.question();
        all.iter().zip(split(plan, &stat, &grouping, &members).unwrap_or_default())
    };
    let flag = |kind, pool: &CellPool, text: String| {
        let name = Some(plan.name_of(pool)).filter(|name| !name.is_empty() && tables > 1.0);
        let detail =
            format!("{}{text}", name.map(|name| format!("In `{name}`: ")).unwrap_or_default());
        Flag {
            kind,
            metric: None,
            stat: Some(VersusTable::Matchups.question().0.to_string()),
            detail,
        }
    };
    let spell = |found: StatValue| {
        format!("{} ({})", percent(found.value), range(found.ci.unwrap_or_default(), percent))
    };

    let mut counters = Vec::new();
    for (pool, groups) in measure(VersusTable::Matchups) {
        let keys = groups.keys();
        // Each pair is there twice, once from each side.
        let level = 1.0 - (1.0 - LEVEL) / (keys.len() as f64 * tables);
        let counter = |key: &sweepgate_measure::GroupKey| {
            let slice =
                Some(groups.slice(key).without_lost()).filter(|s| s.value() > HARD_COUNTER)?;
            let (estimator, names) = (slice.estimator(), Vec::from_iter(key.values()));
            estimator.estimate(level).ci.filter(|[low, _]| *low > HARD_COUNTER)?;
            let found = estimator.estimate(LEVEL);
            let text = format!(
                "`{}` scores {} against `{}` over both seats.",
                names[0],
                spell(found),
                names[1]
            );
            let cells = groups.cells(key).into_iter().map(|at| pool[at]).collect::<Vec<_>>();
            Some((found.value, (cells, flag(FlagKind::HardCounter, pool, text))))
        };
        counters.par_extend(keys.par_iter().filter_map(counter));
    }
    counters.sort_by(|a, b| b.0.total_cmp(&a.0));

    let seats = measure(VersusTable::FirstSeat).filter_map(|(pool, groups)| {
        let estimator = groups.slice(&Default::default()).without_lost().estimator();
        let [low, high] = estimator.estimate(1.0 - (1.0 - LEVEL) / tables).ci?;
        let text = format!(
            "Going first scores {}, so the seat matters; give the {} side something to make up for it.",
            spell(estimator.estimate(LEVEL)),
            if low > 0.5 { "second" } else { "first" }
        );
        (low > 0.5 || high < 0.5).then(|| (pool.clone(), flag(FlagKind::SeatBias, pool, text)))
    });
    counters.into_iter().map(|(_, raised)| raised).chain(seats).collect()
}
