//! Tests of whether the stats that a spec shows and gates moved, group by group.

use std::collections::HashMap;

use indexmap::IndexSet;
use rayon::prelude::*;
use sweepgate_measure::{ChangeTest, GroupKey, Pair, PoolCell, split};
use sweepgate_spec::{CellId, CellPool, Grouping, Plan, Stat};

use super::{Both, BuildCell, Effect};

/// Each effect with the position in `cells` of the first cell that it is about, and the number of tests.
pub(super) fn effects<'a>(
    plan: &'a Plan,
    cells: &[Both<&'a BuildCell>],
) -> Result<(Vec<(usize, Effect)>, usize), String> {
    let named: HashMap<&str, usize> =
        cells.iter().enumerate().map(|(at, c)| (&*c.after.name, at)).collect();
    let position = |id: CellId| named.get(&*plan.cells[id].name).copied();
    if (0..plan.cells.len()).all(|id| position(id).is_none()) {
        return Err(format!(
            "the two share no cell with the spec, whose first is `{}`",
            plan.cells[0].name
        ));
    }
    let whole = Grouping::default();
    let each_cell: Vec<CellPool> = (0..plan.cells.len()).map(|id| vec![id]).collect();
    let mut questions: Vec<(&Stat, &Grouping, Vec<CellPool>)> =
        plan.stats().into_iter().map(|stat| (stat, &whole, each_cell.clone())).collect();
    questions.extend(plan.grouped.iter().map(|one| (&one.stat, &one.grouping, one.lines.concat())));

    let (mut found, mut seen) = (Vec::new(), IndexSet::new());
    for (stat, grouping, mut pools) in questions.into_iter().filter(|(stat, ..)| !stat.is_extreme())
    {
        pools.retain(|pool| pool.iter().all(|&id| position(id).is_some()));
        let side = |build: fn(&Both<&'a BuildCell>) -> &'a BuildCell| {
            let cell = move |&id: &CellId| {
                Some(PoolCell::whole(&plan.cells[id], &build(&cells[position(id)?]).table))
            };
            pools.iter().map(move |pool| pool.iter().filter_map(cell).collect::<Vec<_>>())
        };
        let both: Vec<_> = side(|cell| cell.before).chain(side(|cell| cell.after)).collect();
        let groups = split(plan, stat, grouping, &both)?;
        let (before, after) = groups.split_at(pools.len());
        let names = grouping.keys(stat);
        let mut wanted = Vec::new();
        for (at, pool) in pools.iter().enumerate() {
            for key in
                IndexSet::<GroupKey>::from_iter([before[at].keys(), after[at].keys()].concat())
            {
                let keys =
                    names.iter().zip(key.values()).map(|(name, value)| format!(" {name}={value}"));
                let text = format!("{stat}{}", keys.collect::<String>());
                wanted.extend(seen.insert((text.clone(), pool.clone())).then_some((at, key, text)));
            }
        }
        found.par_extend(wanted.into_par_iter().filter_map(|(at, key, text)| {
            let [own, other] =
                [after, before].map(|of| of[at].slice(&key).without_lost().up_to_the_cap());
            let effect = Effect::of(text, ChangeTest::of_level(Pair::new(own, other)))?;
            let pool = (pools[at].len() > 1).then(|| plan.name_of(&pools[at]));
            Some((
                position(pools[at][0])?,
                Effect { pool, is_rate: effect.is_rate || plan.is_share(stat), ..effect },
            ))
        }));
    }
    Ok((found, seen.len()))
}
