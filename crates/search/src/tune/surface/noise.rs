//! How much runs of one setting differ, and how much of that a seed brings to every setting.

use super::Site;

/// The scatter at a level is pooled over the nearest settings, until it rests on this many degrees
/// of freedom, or on a third of them all.
const LOCAL_FREEDOM: f64 = 16.0;
/// The overall variance keeps this weight, so that a few equal runs do not look like certainty.
const OVERALL_WEIGHT: f64 = 0.2;

pub struct Noise {
    /// Each site's level, sum of squares and degrees of freedom.
    scatters: Vec<[f64; 3]>,
    /// The correlation between two settings' runs on one seed.
    pub shared: f64,
}

impl Noise {
    /// `levels` says where each site's mean is thought to be.
    pub fn of(sites: &[Site], levels: &[f64]) -> Self {
        let scatter = |(site, &level): (&Site, _)| [level, site.squares(), site.count() - 1.0];
        Self {
            scatters: sites.iter().zip(levels).map(scatter).collect(),
            shared: shared_by_seed(sites),
        }
    }

    /// The standard deviation of a run, at settings whose mean is near `level`.
    pub fn spread_at(&self, level: f64) -> f64 {
        let mut nearest = self.scatters.clone();
        nearest.sort_by(|a, b| (a[0] - level).abs().total_cmp(&(b[0] - level).abs()));
        let pooled = |wanted: f64| {
            let add = |sums: [f64; 2], [_, squares, freedom]: &[f64; 3]| {
                if sums[1] < wanted { [sums[0] + squares, sums[1] + freedom] } else { sums }
            };
            let [squares, freedom] = nearest.iter().fold([0.0; 2], add);
            (squares / freedom.max(1.0), freedom)
        };
        let (overall, freedom) = pooled(f64::INFINITY);
        let (local, _) = pooled(LOCAL_FREEDOM.max(freedom / 3.0));
        // Wild settings far away must not swamp a quiet neighbourhood.
        let overall = if local > 0.0 { overall.min(9.0 * local) } else { overall };
        (OVERALL_WEIGHT * overall + (1.0 - OVERALL_WEIGHT) * local).sqrt()
    }
}

/// From a two-way analysis of variance in each batch, over the sites that lack no run.
fn shared_by_seed(sites: &[Site]) -> f64 {
    let whole: Vec<&Site> = sites.iter().filter(|s| s.values.iter().all(|v| !v.is_nan())).collect();
    let (mut products, mut squares) = (0.0, 0.0);
    for batch in whole.chunk_by(|a, b| a.batch == b.batch).filter(|batch| batch.len() > 1) {
        let means: Vec<f64> = batch.iter().map(|site| site.mean()).collect();
        let own: f64 = batch.iter().map(|site| site.squares()).sum();
        let of_seed = |seed: usize| {
            let sum: f64 = batch.iter().zip(&means).map(|(s, mean)| s.values[seed] - mean).sum();
            sum * sum
        };
        let together: f64 = (0..batch[0].values.len()).map(of_seed).sum();
        products += (together - own) / (batch.len() - 1) as f64;
        squares += own;
    }
    if squares > 0.0 { (products / squares).clamp(0.0, 1.0) } else { 0.0 }
}
