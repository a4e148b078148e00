//! Values as games print them.

use sweepgate_core::Value;

/// Each suffix with the power of ten that it scales by. Times become seconds, because a program
/// may print `900ms` in one run and `1.2s` in the next. Other suffixes make a label: `12ab` may be
/// a hash and `3m` minutes or metres.
const SUFFIXES: [(&str, i32); 9] = [
    ("%", -2),
    ("s", 0),
    ("sec", 0),
    ("seconds", 0),
    ("ms", -3),
    ("us", -6),
    ("µs", -6),
    ("ns", -9),
    ("x", 0),
];

/// `None` is a missing value.
pub(super) fn read(text: &str, quoted: bool) -> Option<Value> {
    let text = text.trim();
    let is = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if let Some(number) = number(text) {
        return (!number.is_nan()).then_some(number.into());
    }
    if is(&["true", "yes", "false", "no"]) {
        return Some(is(&["true", "yes"]).into());
    }
    // Python prints `None`; in lower case it is a common label, as in `cause=none`.
    let is_missing = is(&["null", "<null>", "nil", "n/a"]) || text == "None";
    (!text.is_empty() && (quoted || !is_missing)).then(|| text.into())
}

pub(super) fn number(text: &str) -> Option<f64> {
    if let Ok(number) = text.parse::<f64>() {
        return Some(number + 0.0);
    }
    // C# prints a real minus sign in some locales.
    let (sign, size) = match text.strip_prefix(['-', '−']) {
        Some(size) => (-1.0, size),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    match size {
        "∞" | "1.#INF" => return Some(sign * f64::INFINITY),
        "nan(ind)" | "1.#IND" | "1.#QNAN" => return Some(f64::NAN),
        _ if !size.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return None,
        _ => {}
    }
    let scaled = SUFFIXES.iter().chain([&("", 0)]).find_map(|&(suffix, power)| {
        let digits = size.strip_suffix(suffix)?.trim_end();
        let number: f64 = digits.parse().ok()?;
        // Scaling the text keeps 12.3% the same number as 0.123.
        Some(format!("{digits}e{power}").parse().unwrap_or(number * 10_f64.powi(power)))
    });
    scaled.map(|number| sign * number + 0.0)
}
