//! Simulates the dip of uniform samples and prints `src/groups/dip_table.rs`.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng;
use sweepgate_stats::{dip, quantile};

const SIZES: [usize; 14] = [8, 9, 10, 12, 15, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000];
const TAILS: [f64; 16] =
    [1.0, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.005, 0.001];

fn main() {
    println!("//! Written by `cargo run -p sweepgate-stats --example dip_table`.\n");
    println!("pub(super) const SIZES: [usize; {}] =\n    {SIZES:?};", SIZES.len());
    println!("pub(super) const TAILS: [f64; {}] =\n    {TAILS:?};\n", TAILS.len());
    println!(
        "/// For each size `n`, the `dip * sqrt(n)` that is exceeded with each tail's chance."
    );
    println!("#[rustfmt::skip]\n#[allow(clippy::approx_constant)]");
    println!("pub(super) const CRITICAL: [[f64; {}]; {}] = [", TAILS.len(), SIZES.len());
    let mut generator = Pcg64Mcg::new(1985);
    for n in SIZES {
        let draws = if n <= 200 { 100_000 } else { 10_000 };
        let scaled_dip = |_| dip(&sorted_uniform(&mut generator, n)) * (n as f64).sqrt();
        let mut dips: Vec<f64> = (0..draws).map(scaled_dip).collect();
        dips.sort_unstable_by(f64::total_cmp);
        let row = TAILS.map(|tail| format!("{:.4}", quantile(&dips, 1.0 - tail)));
        println!("    [{}],", row.join(", "));
    }
    println!("];");
}

/// Sums of exponential gaps are sorted uniform values, up to a scale that the dip ignores.
fn sorted_uniform(generator: &mut Pcg64Mcg, n: usize) -> Vec<f64> {
    let mut total = 0.0;
    let next = |_| {
        total -= libm::log((f64::from(generator.next_u32()) + 0.5) / 4_294_967_296.0);
        total
    };
    (0..n).map(next).collect()
}
