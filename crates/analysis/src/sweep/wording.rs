//! Intervals, units and p-values as a report's sentences give them.

use sweepgate_core::text::count;

/// An interval in words, with `spell` giving each end.
pub(super) fn range([low, high]: [f64; 2], spell: impl Fn(f64) -> String) -> String {
    match (low.is_finite(), high.is_finite()) {
        (true, true) => format!("{} to {}", spell(low), spell(high)),
        (true, false) => format!("{} or more", spell(low)),
        (false, true) => format!("{} or less", spell(high)),
        (false, false) => "unbounded".to_owned(),
    }
}

pub(super) fn with_unit(value: String, unit: &str) -> String {
    if unit.is_empty() { value } else { format!("{value} {unit}") }
}

pub(super) fn p_value(p: f64) -> String {
    match p {
        ..=0.001 => "p ≤ 0.001".to_owned(),
        ..0.1 => format!("p = {p:.3}"),
        _ => format!("p = {p:.2}"),
    }
}

/// "40 runs", or "360 rows, 30 seeds" where a seed has several.
pub(super) fn rows_and_seeds(rows: usize, seeds: usize) -> String {
    if rows == seeds {
        count(rows, "run")
    } else {
        format!("{}, {}", count(rows, "row"), count(seeds, "seed"))
    }
}

/// "a", "a and b", "a, b and c".
pub(super) fn and(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<String> = parts.into_iter().collect();
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}
