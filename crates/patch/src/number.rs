//! Reads a number's literal, and writes another number in the same style.

use sweepgate_core::MAX_EXACT_INTEGER;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NumberStyle {
    /// `0x`, `0b`, `0o` or nothing, as it was written.
    radix_prefix: String,
    has_upper_case_digits: bool,
    /// The digits after the decimal mark, if there is one.
    decimals: Option<usize>,
    /// `.5`
    omits_zero: bool,
    /// `e` or `E`, and whether a positive exponent has its sign.
    exponent: Option<(char, bool)>,
    /// `10_000`
    is_grouped: bool,
    /// Such as C#'s `f` or JavaScript's `n`.
    suffix: String,
    pub has_decimal_comma: bool,
    pub declared: DeclaredType,
    /// What a fraction needs after it, where the literal has no suffix.
    pub fraction_suffix: &'static str,
}

/// What the code around a whole number says of its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DeclaredType {
    #[default]
    Unknown,
    Integer,
    Float,
}

const FLOAT_SUFFIXES: [&str; 4] = ["f", "d", "m", "%"];
const INTEGER_SUFFIXES: [&str; 5] = ["l", "u", "ul", "lu", "n"];

impl NumberStyle {
    /// `None` for anything but a finite number. `007` is none, since some read it as octal.
    pub fn read(text: &str) -> Option<(f64, Self)> {
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        let text = text.strip_prefix(['-', '+']).unwrap_or(text);
        if !text.is_ascii() || !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let mut style = Self::default();
        if let Some(radix) = text.get(..2).and_then(radix_of) {
            let digits = text[2..].trim_end_matches(['l', 'L', 'u', 'U', 'n']);
            style.radix_prefix = text[..2].to_owned();
            style.suffix = text[2 + digits.len()..].to_owned();
            style.has_upper_case_digits = !digits.contains(char::is_lowercase);
            let value = u64::from_str_radix(&digits.replace('_', ""), radix).ok()?;
            return Some((sign * value as f64, style));
        }
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
        style.suffix = text[digits.len()..].to_owned();
        let is_octal = matches!(digits.as_bytes(), [b'0', b'0'..=b'9' | b'_', ..]);
        let is_known = style.has_suffix(&FLOAT_SUFFIXES) || style.has_suffix(&INTEGER_SUFFIXES);
        if is_octal || !(style.suffix.is_empty() || is_known) {
            return None;
        }
        let value: f64 = digits.replace('_', "").parse().ok()?;
        let (mantissa, exponent) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
        style.exponent = exponent.chars().next().map(|letter| (letter, exponent.contains('+')));
        style.decimals = mantissa.split_once('.').map(|(_, decimals)| decimals.len());
        style.omits_zero = mantissa.starts_with('.');
        style.is_grouped = mantissa.contains('_');
        value.is_finite().then_some((sign * value + 0.0, style))
    }

    pub fn has_type_suffix(&self) -> bool {
        !self.suffix.is_empty() && self.suffix != "%"
    }

    /// Whether the literal is an integer, which a multiplier must leave one.
    pub fn is_whole(&self) -> bool {
        self.decimals.is_none()
            && self.exponent.is_none()
            && self.declared != DeclaredType::Float
            && !self.has_suffix(&FLOAT_SUFFIXES)
    }

    /// Whether the game would refuse a fraction here, or silently drop it.
    pub fn needs_whole(&self) -> bool {
        self.has_integer_syntax() || (self.is_whole() && self.declared == DeclaredType::Integer)
    }

    pub fn write(&self, value: f64) -> Result<String, String> {
        let (size, is_fraction) = (value.abs(), value.fract() != 0.0);
        if !value.is_finite() || (self.is_whole() && size > MAX_EXACT_INTEGER) {
            return Err(format!("{value:e} is too large to write exactly"));
        }
        if is_fraction && self.has_integer_syntax() {
            return Err(format!("it takes only whole numbers, not {value}"));
        }
        let sign = if value < 0.0 { "-" } else { "" };
        if !self.radix_prefix.is_empty() {
            return Ok(format!("{sign}{}", self.write_whole(size as u64)));
        }
        let digits = match self.exponent {
            None => self.decimal(&size.to_string()),
            Some((letter, is_signed)) => {
                let text = format!("{size:e}");
                let (mantissa, power) = text.split_once('e').unwrap_or((&text, "0"));
                let plus = if is_signed && !power.starts_with('-') { "+" } else { "" };
                format!("{}{letter}{plus}{power}", self.decimal(mantissa))
            }
        };
        let becomes_fraction = is_fraction && self.decimals.is_none() && self.suffix.is_empty();
        let suffix = if becomes_fraction { self.fraction_suffix } else { &self.suffix };
        Ok(format!("{sign}{digits}{suffix}"))
    }

    /// Exact for every `u64`, which [`write`](Self::write) is not.
    pub fn write_whole(&self, value: u64) -> String {
        let digits = match radix_of(&self.radix_prefix) {
            Some(16) if self.has_upper_case_digits => format!("{value:X}"),
            Some(16) => format!("{value:x}"),
            Some(8) => format!("{value:o}"),
            Some(_) => format!("{value:b}"),
            None => self.decimal(&value.to_string()),
        };
        format!("{}{digits}{}", self.radix_prefix, self.suffix)
    }

    /// Restyles digits with an optional point. Decimals are added, and never dropped.
    fn decimal(&self, plain: &str) -> String {
        let (whole, fraction) = plain.split_once('.').unwrap_or((plain, ""));
        let mut text = String::new();
        for (index, digit) in whole.chars().enumerate() {
            if self.is_grouped && index > 0 && (whole.len() - index) % 3 == 0 {
                text.push('_');
            }
            text.push(digit);
        }
        if self.omits_zero && whole == "0" {
            text.clear();
        }
        if self.decimals.is_some() || !fraction.is_empty() {
            text.push(if self.has_decimal_comma { ',' } else { '.' });
            text += fraction;
            text += &"0".repeat(self.decimals.unwrap_or(0).saturating_sub(fraction.len()));
        }
        text
    }

    fn has_integer_syntax(&self) -> bool {
        !self.radix_prefix.is_empty() || self.has_suffix(&INTEGER_SUFFIXES)
    }

    fn has_suffix(&self, suffixes: &[&str]) -> bool {
        suffixes.iter().any(|suffix| suffix.eq_ignore_ascii_case(&self.suffix))
    }
}

fn radix_of(prefix: &str) -> Option<u32> {
    match prefix {
        "0x" | "0X" => Some(16),
        "0o" | "0O" => Some(8),
        "0b" | "0B" => Some(2),
        _ => None,
    }
}
