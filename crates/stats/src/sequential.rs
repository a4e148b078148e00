//! When a count of successes settles a gate before all its seeds are played.

use crate::discrete::Chances;

/// Looks are this many trials apart, or a multiple of it that keeps them to [`MOST_LOOKS`].
const LOOK_EVERY: usize = 10;
const MOST_LOOKS: usize = 100;
/// A cell is dropped once its chance to reach the final boundary is below this.
const HOPELESS: f64 = 0.01;

/// What the successes among the first `trials` decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    pub trials: usize,
    /// This many successes or more pass.
    pub pass_at: Option<usize>,
    /// This many successes or fewer are hopeless.
    pub drop_at: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Pass,
    Drop,
    Continue,
}

impl Look {
    pub fn decide(self, successes: usize) -> Decision {
        if self.pass_at.is_some_and(|boundary| successes >= boundary) {
            Decision::Pass
        } else if self.drop_at.is_some_and(|boundary| successes <= boundary) {
            Decision::Drop
        } else {
            Decision::Continue
        }
    }
}

/// The numbers of trials at which to look: every 10, and at `most_trials`.
///
/// Beyond 1,000 trials the looks are spaced more widely, so that there are at most 100.
pub fn look_sizes(most_trials: usize) -> Vec<usize> {
    let step = LOOK_EVERY * most_trials.div_ceil(LOOK_EVERY * MOST_LOOKS).max(1);
    (1..=most_trials.div_ceil(step)).map(|look| (look * step).min(most_trials)).collect()
}

/// The boundaries at each of [`look_sizes`] for showing that a chance of success is above `p0`.
///
/// If it is not, the chance of a pass at any look is at most `alpha`: the error is spent as
/// `alpha * (trials / most_trials)³` (Lan and DeMets, 1983), by exact recursion over independent
/// trials. The pass boundaries ignore drops, so a caller may too. A drop means that the last pass
/// boundary has a predictive chance under 1%, from a uniform prior.
///
/// If the last look has no `pass_at`, `most_trials` is too few to pass and nothing is dropped.
pub fn boundaries(p0: f64, most_trials: usize, alpha: f64) -> Vec<Look> {
    let p0 = if p0.is_nan() { 1.0 } else { p0.clamp(0.0, 1.0) };
    let negligible = (alpha * 1e-15).max(1e-300);
    let mut undecided = Chances { first: 0, of_count: vec![1.0] };
    let (mut played, mut spent) = (0, 0.0);
    let mut looks = Vec::new();
    for trials in look_sizes(most_trials) {
        undecided = undecided.plus(&Chances::binomial(trials - played, p0, negligible), negligible);
        played = trials;
        let progress = trials as f64 / most_trials as f64;
        let allowed = alpha * progress * progress * progress;
        while let Some(chance) = undecided.of_count.pop_if(|chance| spent + *chance <= allowed) {
            spent += chance;
        }
        let boundary = undecided.first + undecided.of_count.len();
        let pass_at = (boundary <= trials && alpha > 0.0).then_some(boundary);
        looks.push(Look { trials, pass_at, drop_at: None });
    }
    if let Some(goal) = looks.last().and_then(|look| look.pass_at) {
        for look in &mut looks {
            look.drop_at = most_hopeless(look.trials, goal, most_trials);
        }
    }
    looks
}

/// The most successes in `trials` from which `goal` in `most_trials` is hopeless.
///
/// Under a uniform prior, the chance of getting there from `k` is that of a hypergeometric count
/// being at most `k`: the number of `goal` marks among the first `trials + 1` of `most_trials + 1`.
fn most_hopeless(trials: usize, goal: usize, most_trials: usize) -> Option<usize> {
    let marks = Chances::hypergeometric(goal, trials + 1, most_trials - trials);
    let mut hope = 0.0;
    let still_hopeless = |chance: &&f64| {
        hope += **chance;
        hope < HOPELESS
    };
    (marks.first + marks.of_count.iter().take_while(still_hopeless).count()).checked_sub(1)
}
