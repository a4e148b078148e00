//! Verdicts that hold only of the runs seen. A cell that plays until decided waits for more seeds before
//! it gives one, so that stopping makes it hardly less safe than on the spec's own blocks.

use sweepgate_spec::{Check, Plan, RunSource, Side, Summary};
use sweepgate_stats::Basis;

use crate::bound::Limit;
use crate::counted::{Counted, planned_seeds};
use crate::verdict::Verdict;

/// A kind of run that makes up over 3% of all has most likely been seen in this many seeds.
pub(crate) const TO_SEE_RARE_RUNS: u64 = 100;
/// As many seeds as the spec's blocks hold.
pub(crate) const ALL_PLANNED: u64 = u64::MAX;

/// The seeds that `verdict` waits for; 0 if its interval allows for every run that was not seen.
pub(crate) fn seeds_to_trust(check: &Check, verdict: Verdict, limits: &[Limit]) -> u64 {
    let is_proved_by_one_run = match (check.stat(), check.bounds()) {
        _ if verdict == Verdict::Inconclusive => return 0,
        (Some(stat), _) if !stat.is_extreme() => {
            let assumes = verdict.passes() && limits.iter().any(|it| it.basis != Basis::Exact);
            return if assumes { TO_SEE_RARE_RUNS } else { 0 };
        }
        (None, _) => !verdict.passes(),
        (Some(stat), [bound]) if bound.target.is_number() => {
            let is_of_every_run = (stat.summary == Summary::Max) == (bound.side == Side::Below);
            is_of_every_run != verdict.passes()
        }
        _ => false,
    };
    if is_proved_by_one_run { 0 } else { ALL_PLANNED }
}

/// `seeds`, or the spec's if those are fewer, where one of `cells` plays until decided and lacks them.
pub(crate) fn awaited<'a>(
    plan: &Plan,
    seeds: u64,
    cells: impl IntoIterator<Item = &'a Counted>,
) -> Option<u64> {
    plan.until_decided().filter(|_| !matches!(plan.player, RunSource::Data(_)))?;
    let seeds = seeds.min(planned_seeds(plan));
    cells.into_iter().any(|counted| counted.seed_count() < seeds).then_some(seeds)
}
