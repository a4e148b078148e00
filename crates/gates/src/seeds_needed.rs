//! How many seeds would settle an open gate, if the effect is the size that was seen.

use sweepgate_spec::{Cell, Plan};
use sweepgate_stats::{Basis, FEWEST_FOR_A_MEAN, any_time, normal_quantile};

use crate::bound::{Limit, level_for};
use crate::groups::GroupResult;
use crate::judged::GateVerdict;

/// An estimate that needs more seeds than this is as good as on its limit.
pub const MOST_ADVISED: u64 = 100_000;
/// The chance that the advised seeds settle the gate.
const POWER: f64 = 0.8;
/// How many times its seeds an interval with an infinite end is advised.
const GROWTH_IF_UNBOUNDED: f64 = 4.0;
/// The least and the most that fresh blocks are advised to be, in multiples of the present ones.
const BLOCK_GROWTH: [f64; 2] = [2.0, 50.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeedsNeeded {
    /// On top of those played, if the cell plays on until decided.
    pub more: u64,
    /// In each block, for a sweep of fresh blocks.
    pub in_each_block: u64,
}

/// One limit of the gate, or of one of its groups.
struct OpenLimit<'a> {
    limit: &'a Limit,
    /// The seeds that its interval rests on, and those that were played to get them.
    seeds: [f64; 2],
}

impl SeedsNeeded {
    /// For a gate of `cell`, which has played `seeds` and is one of so many `candidates`. `None` if seeds
    /// are not what it lacks.
    pub fn of(
        plan: &Plan,
        cell: &Cell,
        judged: &GateVerdict,
        seeds: usize,
        candidates: usize,
    ) -> Option<Self> {
        let open = open_limits(plan, cell, judged, seeds);
        let is_stuck = |it: &OpenLimit| {
            let is_alike =
                it.limit.basis == Basis::TooThin && it.seeds[0] >= FEWEST_FOR_A_MEAN as f64;
            it.limit.censored || is_alike
        };
        if let Some(awaited) = judged.awaited_seeds {
            let more = awaited.saturating_sub(seeds as u64).max(1);
            return Some(Self { more, in_each_block: awaited });
        }
        if judged.blocked || judged.on_one_game || open.iter().any(is_stuck) {
            return None;
        }
        let check = &plan.gates[judged.gate].check;
        let tail = |family: usize| (1.0 - level_for(check, family)) / 2.0;
        let groups = judged.groups.as_ref().map_or(1, |line| line.worst.len().max(1));
        let misses = |it: &OpenLimit| it.limit.slack.value < 0.0;
        // The seeds in all at which one limit is settled, by an interval of so many standard errors.
        let total = |it: &OpenLimit, errors: fn(f64, f64) -> f64| {
            let (slack, [seeds, played]) = (it.limit.slack, it.seeds);
            let now = if plan.until_decided().is_some() {
                any_time::standard_errors
            } else {
                fixed_errors
            };
            let end = if misses(it) { slack.interval.high } else { slack.interval.low };
            let error = (end - slack.value) / now(seeds, tail(1)) / slack.value;
            let tail = tail(if misses(it) { groups } else { candidates });
            let grown = |growth: f64| {
                ((errors(seeds * growth, tail) + normal_quantile(POWER)) * error)
                    .powi(2)
                    .clamp(1.0, 1e9)
            };
            // The sequence widens so slowly that two steps find the growth.
            let growth = if (end - slack.value).is_finite() {
                grown(grown(1.0))
            } else {
                GROWTH_IF_UNBOUNDED
            };
            (growth * played, played)
        };
        // One limit that is missed settles a gate. To pass, all must clear.
        let hardest = |errors: fn(f64, f64) -> f64| {
            let by_more = |a: &(f64, f64), b: &(f64, f64)| (a.0 - a.1).total_cmp(&(b.0 - b.1));
            let missed = open.iter().filter(|it| misses(it)).map(|it| total(it, errors));
            missed
                .min_by(by_more)
                .or_else(|| open.iter().map(|it| total(it, errors)).max_by(by_more))
        };
        let (all, played) = hardest(any_time::standard_errors)?;
        let blocks = if plan.require_margin { 1 } else { plan.spec_block_count };
        let present = plan.blocks.iter().map(|block| block.size()).max()? as f64;
        let fresh = hardest(fixed_errors)?.0 / blocks as f64;
        let fresh = fresh.max(BLOCK_GROWTH[0] * present).min(BLOCK_GROWTH[1] * present);
        Some(Self {
            more: rounded_up((all - played).min(MOST_ADVISED as f64)),
            in_each_block: rounded_up(fresh.max(FEWEST_FOR_A_MEAN as f64)),
        })
    }
}

fn open_limits<'a>(
    plan: &Plan,
    cell: &Cell,
    judged: &'a GateVerdict,
    seeds: usize,
) -> Vec<OpenLimit<'a>> {
    let open = |limits: &'a [Limit], seeds: [usize; 2]| {
        limits.iter().map(move |limit| OpenLimit { limit, seeds: seeds.map(|n| n.max(1) as f64) })
    };
    let Some((line, at)) = judged.groups.as_ref().zip(plan.gates[judged.gate].grouped) else {
        let shared = judged.limits.iter().find_map(|limit| limit.shared_seeds).unwrap_or(seeds);
        return open(&judged.limits, [shared; 2]).collect();
    };
    let (stat, grouping) = (&plan.grouped[at].stat, &plan.grouped[at].grouping);
    let has_every_seed = (grouping.keys(stat).is_empty() && stat.filter.is_none())
        || plan.groups_are_cells(stat, grouping, cell);
    let of_group = |group: &'a GroupResult| {
        open(&group.limits, [group.seeds, if has_every_seed { group.seeds } else { seeds }])
    };
    let is_open = |group: &&GroupResult| plan.require_margin || !group.clears[0];
    line.worst_first().filter(is_open).flat_map(of_group).collect()
}

fn fixed_errors(_seeds: f64, tail: f64) -> f64 {
    -normal_quantile(tail)
}

/// To two figures, and to tens at least.
fn rounded_up(seeds: f64) -> u64 {
    let seeds = (seeds.ceil() as u64).max(1);
    seeds.next_multiple_of(10_u64.pow(seeds.ilog10().max(2) - 1))
}
