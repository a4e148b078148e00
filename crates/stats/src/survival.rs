//! Survival curves.

/// The curve from `time` until the next step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurvivalStep {
    pub time: f64,
    /// The estimated share that lasts beyond `time`.
    pub survival: f64,
    /// How many lasted at least until `time`.
    pub at_risk: usize,
    pub events: usize,
    pub censored: usize,
}

/// The estimator of Kaplan and Meier (1958): a step at each distinct time, after a start at 1.
///
/// Assumes that being censored says nothing of the time left. A time at which runs were only
/// censored has a level step, so the curve reaches the last time seen. Times beyond the end of
/// `censored` are events, and no times give no steps.
pub fn kaplan_meier(times: &[f64], censored: &[bool]) -> Vec<SurvivalStep> {
    let marks = censored.iter().copied().chain(std::iter::repeat(false));
    let mut runs: Vec<(f64, bool)> = times.iter().copied().zip(marks).collect();
    runs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut survival, mut at_risk) = (1.0, runs.len());
    let step = |tied: &[(f64, bool)]| {
        let censored = tied.iter().filter(|(_, censored)| *censored).count();
        let events = tied.len() - censored;
        survival *= (at_risk - events) as f64 / at_risk as f64;
        let step = SurvivalStep { time: tied[0].0, survival, at_risk, events, censored };
        at_risk -= tied.len();
        step
    };
    runs.chunk_by(|a, b| a.0 == b.0).map(step).collect()
}
