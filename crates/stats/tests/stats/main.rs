mod any_time;
mod contrasts;
mod degenerate;
mod dice;
mod error_rates;
mod large_samples;
mod means;
mod oracle;
mod responses;
mod sequential;
mod trends;
mod two_groups;

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    let close = (actual - expected).abs() <= tolerance * expected.abs();
    assert!(close, "{actual} is not {expected}");
}

fn median(values: &[f64]) -> sweepgate_stats::Sample<'_> {
    sweepgate_stats::Sample::Quantile(values, 0.5)
}

/// `(value, count)` pairs written out.
fn repeated(runs: &[(f64, usize)]) -> Vec<f64> {
    runs.iter().flat_map(|&(value, count)| vec![value; count]).collect()
}
