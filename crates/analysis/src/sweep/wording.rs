//! Intervals, units and p-values as a report's sentences give them.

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
