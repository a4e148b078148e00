//! The order of runs in which `check` looks for state that a served process carries over.

use std::collections::BTreeSet;

use sweepgate_core::KnobValues;
use sweepgate_spec::Plan;

/// How many other settings are played between the runs of the checked one.
const MOST_OTHERS: usize = 4;

/// Runs for one process, each of which must give what it gives alone. They cover a seed after other
/// seeds, a seed after itself, and a setting after one with other knobs, both ways round.
pub(super) fn runs_in_turn<'a>(
    own: &'a KnobValues,
    others: &'a [KnobValues],
    seeds: &[u64],
) -> Vec<(&'a KnobValues, u64)> {
    let mut runs: Vec<_> =
        seeds.iter().chain(seeds.iter().rev()).map(|&seed| (own, seed)).collect();
    for other in others {
        let few = || seeds.iter().take(2);
        runs.extend(few().map(|&seed| (other, seed)).chain(few().map(|&seed| (own, seed))));
    }
    runs
}

/// The last setting for each set of knob names, since a knob that one request has and the next lacks
/// is the likeliest to stay in force.
pub(super) fn other_settings(plan: &Plan, own: &KnobValues) -> Vec<KnobValues> {
    let mut seen = BTreeSet::new();
    let settings = plan.cells.iter().rev().filter(|c| plan.is_played(c)).map(|c| plan.setting(c));
    let is_new = |setting: &KnobValues| {
        setting != own && seen.insert(setting.keys().cloned().collect::<Vec<_>>())
    };
    settings.filter(is_new).take(MOST_OTHERS).collect()
}
