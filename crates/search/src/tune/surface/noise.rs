//! How much runs of one setting differ, and how much of that a seed brings to every setting.

use super::Site;

/// The scatter at a level is pooled over the nearest settings, until it rests on this many degrees
/// of freedom, or on a third of them all.
const LOCAL_FREEDOM: f64 = 16.0;
/// The overall variance keeps this weight, so that a few equal runs do not look like certainty.
const OVERALL_WEIGHT: f64 = 0.2;

pub struct Noise {
    scatters: Vec<Scatter>,
    overall: f64,
    /// The correlation between two settings' runs on one seed.
    pub shared: f64,
}

struct Scatter {
    level: f64,
    squares: f64,
    freedom: f64,
}

impl Noise {
    /// `levels` says where each site's mean is thought to be.
    pub fn of(sites: &[Site], levels: &[f64]) -> Self {
        let scatter = |(site, &level): (&Site, _)| Scatter {
            level,
            squares: site.squares(),
            freedom: site.count() - 1.0,
        };
        let scatters: Vec<Scatter> = sites.iter().zip(levels).map(scatter).collect();
        let freedom: f64 = scatters.iter().map(|s| s.freedom).sum();
        let overall = scatters.iter().map(|s| s.squares).sum::<f64>() / freedom.max(1.0);
        Self { scatters, overall, shared: shared_by_seed(sites) }
    }

    /// The standard deviation of a run, at settings whose mean is near `level`.
    pub fn spread_at(&self, level: f64) -> f64 {
        let mut nearest: Vec<&Scatter> = self.scatters.iter().collect();
        nearest.sort_by(|a, b| (a.level - level).abs().total_cmp(&(b.level - level).abs()));
        let wanted = LOCAL_FREEDOM.max(nearest.iter().map(|s| s.freedom).sum::<f64>() / 3.0);
        let (mut squares, mut freedom) = (0.0, 0.0);
        for scatter in nearest {
            if freedom < wanted {
                (squares, freedom) = (squares + scatter.squares, freedom + scatter.freedom);
            }
        }
        let local = squares / f64::max(freedom, 1.0);
        // Wild settings far away must not swamp a quiet neighbourhood.
        let overall = if local > 0.0 { self.overall.min(9.0 * local) } else { self.overall };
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
