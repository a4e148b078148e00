//! Numbers and switches as a spec spells them.

use sweepgate_core::text::boolean;

pub(crate) fn read_switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "on" => Some(true),
        "off" => Some(false),
        word => boolean(word),
    }
}

/// A YAML decimal. `007` is not one: some read it as octal, and some as a name.
pub(crate) fn read_number(text: &str) -> Option<f64> {
    match text.strip_prefix(['+', '-']).unwrap_or(text).to_ascii_lowercase().as_bytes() {
        b".inf" => Some(f64::INFINITY),
        b".nan" => Some(f64::NAN),
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9' | b'.', ..] => text.parse().ok().map(|number: f64| number + 0.0),
        _ => None,
    }
}

/// Rounds away the noise of binary arithmetic, so that `59.1 - 15` is `44.1`.
pub(crate) fn tidy(number: f64) -> f64 {
    round_to_digits(number, 14)
}

pub(crate) fn round_to_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number) + 0.0
}
