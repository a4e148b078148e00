//! Tests of whether the stats that a spec shows and gates moved, group by group.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;
use rayon::prelude::*;
use sweepgate_core::text::{did_you_mean, list};
use sweepgate_measure::{ChangeTest, GroupKey, Pair, PoolCell, split};
use sweepgate_spec::metric_name::supplies;
use sweepgate_spec::{Cell, CellId, CellPool, Grouping, Origin, Plan, Stat};

use super::{Both, BuildCell, Effect, StatRole};

/// The stats that two builds are compared on, besides their metrics.
pub struct AskedStats<'a> {
    /// Its stats are asked for, and its derived metrics are known.
    pub plan: &'a Plan,
    /// By their text.
    pub gated: BTreeSet<String>,
    /// Unless it is empty, nothing else is compared.
    pub only: Vec<Stat>,
}

impl<'a> AskedStats<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let gated = plan.gates.iter().filter_map(|gate| gate.check.stat());
        Self { plan, gated: gated.map(Stat::to_string).collect(), only: Vec::new() }
    }

    /// Those of the builds' metrics that `only` is made from.
    pub(super) fn metrics_among<'m>(
        &self,
        metrics: Both<BTreeSet<&'m str>>,
    ) -> Result<BTreeSet<&'m str>, String> {
        let (all, mut used) = (&metrics.before | &metrics.after, BTreeSet::new());
        for name in self.only.iter().flat_map(|stat| names_behind(self.plan, stat)) {
            let sources: Vec<&str> = all.iter().copied().filter(|it| supplies(it, name)).collect();
            if sources.is_empty() && !self.plan.provides(name) {
                let hint =
                    did_you_mean(name, &all).unwrap_or_else(|| format!("they have {}", list(&all)));
                return Err(format!("neither build has a metric `{name}`; {hint}"));
            }
            used.extend(sources);
        }
        Ok(used)
    }
}

/// The names that decide a stat's values and groups, through any derived metrics.
fn names_behind<'a>(plan: &'a Plan, stat: &'a Stat) -> IndexSet<&'a str> {
    let mut names: IndexSet<&str> = stat.names().collect();
    for one in plan.grouped.iter().filter(|one| one.stat == *stat) {
        names.extend(one.grouping.by.iter().map(String::as_str));
        if let Some(versus) =
            plan.versus.as_ref().filter(|_| plan.is_two_sided(stat, &one.grouping))
        {
            names.extend(versus.sides.iter().map(String::as_str).chain(versus.score.names()));
        }
    }
    let mut next = 0;
    while let Some(&name) = names.get_index(next) {
        next += 1;
        let derived = plan.metric(name).and_then(|metric| metric.expr.as_ref());
        names.extend(derived.into_iter().flat_map(|expr| expr.names()));
    }
    names
}

/// Each effect with the position in `cells` of the first cell that it is about, and the number of tests.
pub(super) fn effects(
    AskedStats { plan, gated, only }: &AskedStats,
    cells: &[Both<&BuildCell>],
    ignored: &BTreeSet<String>,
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
    // Labels that nobody asked for may be too many to group by, and are tested as metrics.
    let grouped = plan.grouped.iter().filter(|one| one.origin != Origin::Default);
    questions.extend(grouped.map(|one| (&one.stat, &one.grouping, one.lines.concat())));
    if only.is_empty() {
        let is_ignored = |name: &&str| ignored.contains(*name);
        questions.retain(|(stat, ..)| !names_behind(plan, stat).iter().any(is_ignored));
    } else {
        questions.retain(|(stat, ..)| only.contains(stat));
        let is_new = |stat: &&Stat| questions.iter().all(|(asked, ..)| asked != stat);
        let new: Vec<&Stat> = only.iter().filter(is_new).collect();
        questions.extend(new.into_iter().map(|stat| (stat, &whole, each_cell.clone())));
    }
    let as_played = |(id, cell): (CellId, &Cell)| {
        Some(cells[position(id)?].map(|it| (it.as_cell(plan, cell), &*it.table)))
    };
    let played: Vec<_> = plan.cells.iter().enumerate().map(as_played).collect();

    let (mut found, mut seen) = (Vec::new(), IndexSet::new());
    for (stat, grouping, mut pools) in questions.into_iter().filter(|(stat, ..)| !stat.is_extreme())
    {
        pools.retain(|pool| pool.iter().all(|&id| position(id).is_some()));
        let groups_in = |is_later: bool| {
            let cell = |&id: &CellId| {
                let both = played[id].as_ref()?;
                let (cell, table) = if is_later { &both.after } else { &both.before };
                Some(PoolCell::whole(cell, table))
            };
            let pools: Vec<Vec<_>> =
                pools.iter().map(|pool| pool.iter().filter_map(cell).collect()).collect();
            split(plan, stat, grouping, &pools)
        };
        let (before, after) = (&groups_in(false)?, &groups_in(true)?);
        let role =
            if gated.contains(&stat.to_string()) { StatRole::Gated } else { StatRole::Shown };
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
                Effect { pool, role, is_rate: effect.is_rate || plan.is_share(stat), ..effect },
            ))
        }));
    }
    Ok((found, seen.len()))
}
