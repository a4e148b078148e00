//! Finds gates that no runs could pass, because the blocks are too small.

use std::borrow::Cow;

use sweepgate_core::RunTable;
use sweepgate_core::text::count;
use sweepgate_measure::{Evaluator, StatColumn};
use sweepgate_spec::{Bound, Check, GroupedStat, Plan, Side, Stat, Summary};
use sweepgate_stats::{FEWEST_FOR_A_MEAN, Interval, any_time, quantile_ranks, rate_interval};

use crate::bound::level_for;

/// Beyond this, advice on a size is no use.
const MOST_SEEDS: u64 = 10_000_000;

/// A sentence for each gate that cannot pass, whatever the game does.
pub fn too_few_seeds(plan: &Plan) -> Vec<String> {
    if plan.deterministic {
        return Vec::new();
    }
    let sizes = plan.blocks.iter().map(|block| block.size());
    let (seeds, of) = match plan.require_margin {
        true => (sizes.min().unwrap_or(0), " in each block"),
        false => (plan.most_seeds(), ""),
    };
    let mut warnings = Vec::new();
    if plan.require_margin && plan.blocks.len() < 2 && !plan.gates.is_empty() {
        warnings.push("`require: margin` cannot be met on one block; add a second".to_owned());
    }
    for (index, gate) in plan.gates.iter().enumerate() {
        let is_candidate = |&id: &usize| plan.cells[id].gates.iter().any(|gate| gate.gate == index);
        let is_corrected = !plan.require_margin && plan.accept.any.iter().any(is_candidate);
        let level =
            level_for(&gate.check, if is_corrected { plan.accept.candidates.len() } else { 1 });
        let Some(check) = check_to_size(plan, index) else { continue };
        let level_on = |seeds: usize| match plan.until_decided() {
            Some(_) => any_time::ordinary_level(seeds, level),
            None => level,
        };
        let can_pass =
            |seeds: u64| can_pass(plan, &check, seeds as usize, level_on(seeds as usize));
        if can_pass(seeds) {
            continue;
        }
        let growing = std::iter::successors(Some(seeds + 1), |n| Some(n + n / 100 + 1));
        let advice = match growing.take_while(|&n| n < MOST_SEEDS).find(|&n| can_pass(n)) {
            Some(needed) => {
                format!("it needs at least {needed}{of}, and several times that to pass reliably")
            }
            None => "no sample can prove it; leave some room, or gate `min` or `max`".to_owned(),
        };
        warnings.push(format!(
            "`{}` cannot pass on {}: {advice}",
            gate.check,
            count(seeds as usize, "seed")
        ));
    }
    warnings
}

/// The gate's check in its first cell. `None` if a seed may give it several rows, which tell more
/// than one does, or if its target depends on its groups.
fn check_to_size(plan: &Plan, index: usize) -> Option<Cow<'_, Check>> {
    let gate = &plan.gates[index];
    let is_pooled = gate.grouped.is_some_and(|at| {
        let GroupedStat { stat, grouping, .. } = &plan.grouped[at];
        !plan.pooled_knobs(stat, grouping).is_empty()
    });
    let cell = plan.cells.iter().find(|cell| cell.gates.iter().any(|gate| gate.gate == index))?;
    let check = plan.resolve(&gate.check, &[cell], &Default::default()).ok();
    check.filter(|_| !is_pooled && !plan.keeps_all_rows())
}

fn can_pass(plan: &Plan, check: &Check, seeds: usize, level: f64) -> bool {
    let Some(stat) = check.stat().filter(|stat| !stat.is_extreme()) else { return true };
    let bounds = check.bounds();
    let against_arm = bounds.iter().any(|bound| !bound.target.is_number());
    match (stat.quantile(), plan.is_share(stat), against_arm) {
        (Some(q), _, false) => {
            let (low, high) = quantile_ranks(seeds, q, level);
            bounds.iter().all(|bound| if bound.side == Side::Above { low } else { high }.is_some())
        }
        (_, true, false) => rate_can_pass(bounds, seeds, level),
        (_, true, true) if seeds >= 2 && plan.is_seeded() => {
            paired_rates_can_pass(bounds, seeds, level)
        }
        (None, false, false) => seeds >= FEWEST_FOR_A_MEAN || may_be_bounded(plan, stat, bounds),
        _ => seeds >= 2,
    }
}

/// A thin mean has a lower end if it is never negative, but an upper one only from a known range.
fn may_be_bounded(plan: &Plan, stat: &Stat, bounds: &[Bound]) -> bool {
    let is_open = |bound: &Bound| bound.side.sign() * bound.target.shift < 0.0;
    !bounds.iter().any(is_open) || has_a_range(plan, stat)
}

fn has_a_range(plan: &Plan, stat: &Stat) -> bool {
    let table = RunTable::default();
    StatColumn::new(&Evaluator::new(plan, &plan.cells[0], &table), stat).has_a_range()
}

/// A sentence for each gate on a mean or a ratio that can pass, but hardly will on so few seeds.
pub fn thin_means(plan: &Plan) -> Vec<String> {
    let seeds = plan.most_seeds() as usize;
    let is_thin = |check: &&Check| {
        let is_mean = |stat: &Stat| matches!(stat.summary, Summary::Mean | Summary::Ratio(_));
        check.stat().is_some_and(|stat| is_mean(stat) && !plan.is_share(stat))
            && can_pass(plan, check, seeds, level_for(check, 1))
    };
    let checks = plan.gates.iter().map(|gate| &gate.check);
    let checks =
        checks.filter(|_| seeds < FEWEST_FOR_A_MEAN && !plan.deterministic).filter(is_thin);
    let warning = |check| {
        format!(
            "`{check}` has a wide interval on {}: play {FEWEST_FOR_A_MEAN} or more, or gate a \
             median or a rate",
            count(seeds, "seed")
        )
    };
    checks.map(warning).collect()
}

/// Tries the most favourable pairs, where it is plain which those are.
fn paired_rates_can_pass(bounds: &[Bound], seeds: usize, level: f64) -> bool {
    let is_plain = |bound: &Bound| {
        bound.target.scale == 1.0
            && bound.relative_slack == 0.0
            && bound.target.of == bounds[0].target.of
    };
    let outcomes = match bounds {
        _ if !bounds.iter().all(is_plain) => return true,
        [Bound { side: Side::Above, .. }] => [1.0, 0.0],
        [_] => [0.0, 1.0],
        [low, high] if low.target.shift == -high.target.shift => [0.0, 0.0],
        _ => return true,
    };
    // No seed goes against the gate, so its end is that of a rate of 0% for such seeds.
    let unseen = rate_interval(0, seeds, level).high;
    let difference: f64 = outcomes[0] - outcomes[1];
    let interval = Interval {
        low: difference - (1.0 + difference) * unseen,
        high: difference + (1.0 - difference) * unseen,
    };
    bounds.iter().all(|bound| clears(bound, interval))
}

fn clears(bound: &Bound, interval: Interval) -> bool {
    let end = if bound.side == Side::Above { interval.low } else { interval.high };
    bound.admits(end, bound.target.shift)
}

fn rate_can_pass(bounds: &[Bound], seeds: usize, level: f64) -> bool {
    let side_clears = |successes: usize, side: Side| {
        let interval = rate_interval(successes, seeds, level);
        bounds.iter().filter(|bound| bound.side == side).all(|bound| clears(bound, interval))
    };
    // The fewest successes that clear the lower bound have the best chance with the upper one.
    let (mut low, mut high) = (0, seeds + 1);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) =
            if side_clears(middle, Side::Above) { (low, middle) } else { (middle + 1, high) };
    }
    low <= seeds && side_clears(low, Side::Below)
}
