//! Whole distributions of counts, kept only where their chances are not negligible.

/// The chances of the counts from `first` on.
#[derive(Clone, Debug)]
pub(crate) struct Chances {
    pub first: usize,
    pub of_count: Vec<f64>,
}

impl Chances {
    /// Successes in `n` trials of chance `p`, down to `negligible` times the likeliest count's chance.
    pub fn binomial(n: usize, p: f64, negligible: f64) -> Self {
        let mode = (((n + 1) as f64 * p) as usize).min(n);
        let rise = |k: usize| (n - k) as f64 * p / ((k + 1) as f64 * (1.0 - p));
        Self::outwards_from(mode, (0, n), negligible, rise)
    }

    /// How many of `marked` items, placed at random in two groups, land in the first.
    pub fn hypergeometric(marked: usize, first_size: usize, second_size: usize) -> Self {
        let (fewest, most) = (marked.saturating_sub(second_size), marked.min(first_size));
        let share = (first_size + 1) as f64 / (first_size + second_size + 2) as f64;
        let mode = (((marked + 1) as f64 * share) as usize).clamp(fewest, most);
        let rise = |k: usize| {
            (first_size - k) as f64 * (marked - k) as f64
                / ((k + 1) as f64 * (second_size + k + 1 - marked) as f64)
        };
        Self::outwards_from(mode, (fewest, most), 1e-300, rise)
    }

    pub fn of(&self, count: usize) -> f64 {
        count.checked_sub(self.first).and_then(|index| self.of_count.get(index)).map_or(0.0, |p| *p)
    }

    /// The distribution of the sum with an independent count, without ends below `negligible`.
    pub fn plus(&self, other: &Self, negligible: f64) -> Self {
        let mut sums = vec![0.0; self.of_count.len() + other.of_count.len()];
        for (shift, weight) in other.of_count.iter().enumerate() {
            for (sum, chance) in sums[shift..].iter_mut().zip(&self.of_count) {
                *sum += weight * chance;
            }
        }
        let matters = |&chance: &f64| chance > negligible;
        sums.truncate(sums.iter().rposition(matters).map_or(0, |last| last + 1));
        let skipped = sums.iter().position(matters).unwrap_or(0);
        Self { first: self.first + other.first + skipped, of_count: sums.split_off(skipped) }
    }

    /// `rise(k)` is the chance of `k + 1` over that of `k`. Starting at the mode avoids underflow.
    fn outwards_from(
        mode: usize,
        (fewest, most): (usize, usize),
        negligible: f64,
        rise: impl Fn(usize) -> f64,
    ) -> Self {
        let accumulate = |weight: &mut f64, factor: f64| {
            *weight *= factor;
            (*weight > negligible).then_some(*weight)
        };
        let mut weights: Vec<f64> =
            (fewest..mode).rev().map(|k| 1.0 / rise(k)).scan(1.0, accumulate).collect();
        let first = mode - weights.len();
        weights.reverse();
        weights.push(1.0);
        weights.extend((mode..most).map(rise).scan(1.0, accumulate));
        let total: f64 = weights.iter().sum();
        Self { first, of_count: weights.into_iter().map(|weight| weight / total).collect() }
    }
}
