//! A stat as one score a run, for tests that take in more than two cells at once.

use sweepgate_spec::Side;

use crate::slice::{Slice, StatKind};

/// Ranks within this many standard errors of a quantile's are near it.
const NEAR_ERRORS: f64 = 2.0;
/// So are this many ranks on each side, however extreme the quantile.
const NEAR_RANKS: f64 = 3.0;

impl Slice {
    /// `count` scores: one for each of the ascending `seeds`, and then as many as it takes.
    ///
    /// A lost or absent seed gets the mean, and the others move away from it, so that the mean and its
    /// standard error stay what the usable seeds make them.
    pub fn scores(&self, seeds: &[u64], count: usize) -> Vec<f64> {
        let usable = self.clone().without_lost();
        let (own, scores) = (usable.seeds(), usable.into_seed_scores());
        if scores.len() == count {
            return scores;
        }
        let (have, want) = (scores.len() as f64, count as f64);
        let mean = scores.iter().sum::<f64>() / have;
        let stretch = (want * (want - 1.0) / (have * (have - 1.0).max(1.0))).sqrt();
        let mut all = vec![mean; count];
        for (seed, score) in own.iter().zip(scores) {
            if let Ok(at) = seeds.binary_search(seed) {
                all[at] = mean + (score - mean) * stretch;
            }
        }
        all
    }

    /// Each seed's sum of values, and its denominator or its weight, with an average row weighing 1.
    pub fn totals(&self) -> [Vec<f64>; 2] {
        self.totals_of(&self.values)
    }

    /// [`Self::totals`], with other `values` for the rows.
    pub fn totals_of(&self, values: &[f64]) -> [Vec<f64>; 2] {
        let usual = match self.weights.len() {
            0 => 1.0,
            rows => self.weights.iter().sum::<f64>() / rows as f64,
        };
        self.sums_by_seed(values).map(|sums| sums.iter().map(|sum| sum / usual).collect())
    }

    /// A score for each seed of a slice in which no run is lost.
    pub(crate) fn into_seed_scores(self) -> Vec<f64> {
        if !self.is_clustered() {
            return self.into_scores();
        }
        let [mut values, denominators] = match self.form.kind {
            StatKind::Ratio => self.sums_by_seed(&self.values),
            _ => self.sums_by_seed(&self.clone().into_scores()),
        };
        linearise(&mut values, &denominators);
        values
    }

    /// Scores whose mean varies from sample to sample as the stat does.
    ///
    /// A mean's or a rate's are its values, and a ratio's are its linear approximation. A quantile's
    /// or an extreme's are those of the mean of the runs ranked near it (Tukey and McLaughlin, 1963),
    /// so a run far from it counts only by its side.
    fn into_scores(mut self) -> Vec<f64> {
        let count = self.values.len() as f64;
        match self.form.kind {
            _ if self.values.is_empty() => {}
            StatKind::Mean | StatKind::Rate => {}
            StatKind::Quantile(q) => {
                near_rank(
                    &mut self.values,
                    q * count,
                    NEAR_ERRORS * (count * q * (1.0 - q)).sqrt(),
                );
            }
            StatKind::Extreme(Side::Below) => near_rank(&mut self.values, 0.0, count.sqrt()),
            StatKind::Extreme(Side::Above) => near_rank(&mut self.values, count, count.sqrt()),
            StatKind::Ratio => linearise(&mut self.values, &self.denominators),
        }
        self.values
    }
}

/// Replaces a ratio's numerators by its linear approximation.
fn linearise(numerators: &mut [f64], denominators: &[f64]) {
    let total: f64 = denominators.iter().sum();
    let (ratio, usual) =
        (numerators.iter().sum::<f64>() / total, total / denominators.len() as f64);
    for (top, bottom) in numerators.iter_mut().zip(denominators) {
        *top = ratio + (*top - ratio * bottom) / usual;
    }
}

/// Replaces `values` by the scores of the mean of those ranked within `reach` of `rank`.
fn near_rank(values: &mut [f64], rank: f64, reach: f64) {
    let (count, reach) = (values.len(), reach.max(NEAR_RANKS));
    let first = (rank - reach).round().max(0.0) as usize;
    let last = ((rank + reach).round() as usize).min(count) - 1;
    let mut ranked = values.to_vec();
    let highest = *ranked.select_nth_unstable_by(last, f64::total_cmp).1;
    let lowest = *ranked[..=last].select_nth_unstable_by(first, f64::total_cmp).1;
    let near = (last + 1 - first) as f64;
    let centre = lowest + ranked[first..=last].iter().map(|v| v - lowest).sum::<f64>() / near;
    values.iter_mut().for_each(|value| *value = value.clamp(lowest, highest) - lowest);
    let mean = values.iter().sum::<f64>() / count as f64;
    // The error is judged from the near runs alone, so it is widened as Student's t is for so few.
    let stretch = count as f64 / near * (near / (near - 2.0).max(1.0)).sqrt();
    values.iter_mut().for_each(|value| *value = centre + (*value - mean) * stretch);
}
