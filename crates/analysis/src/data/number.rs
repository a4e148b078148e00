//! What one cell's text can mean.

use std::borrow::Cow;

use super::spelling::narrow;

const MISSING: [&str; 8] = ["", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"];
/// These mean "no value" among numbers, and are labels among labels.
const PLACEHOLDERS: [&str; 10] =
    ["-", "--", "–", "—", "?", ".", "none", "nil", "missing", "undefined"];
const TRUE: [&str; 9] = ["true", "yes", "y", "t", "wahr", "ja", "vrai", "oui", "verdadero"];
const FALSE: [&str; 9] = ["false", "no", "n", "f", "falsch", "nein", "faux", "non", "falso"];
/// Any other unit needs a space before it, so that `2d` and `1st` stay labels. `k` is here to be
/// caught as a multiplier.
const UNITS: [&str; 19] = [
    "%", "s", "sec", "secs", "ms", "min", "mins", "h", "m", "km", "kg", "g", "px", "hp", "xp",
    "pts", "fps", "x", "k",
];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
/// The unit of `3:45` and `1:03:45`, which are read as seconds.
pub(super) const CLOCK: &str = "minutes:seconds";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Missing,
    Placeholder,
    Bool(bool),
    Number(Number),
    Label,
}

/// A number's value under each decimal mark. At least one is present.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Number {
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    /// Empty if there is none. A percentage is already a share.
    pub unit: String,
}

impl Token {
    /// `text` is trimmed.
    pub fn of(text: &str) -> Self {
        let among = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        if text.bytes().any(|byte| byte.is_ascii_digit() || !byte.is_ascii()) {
            if let Some(number) = Number::parse(text) {
                return Self::Number(number);
            }
        } else if let Some(infinite) = text.parse::<f64>().ok().filter(|n| n.is_infinite()) {
            let (with_point, with_comma) = (Some(infinite), Some(infinite));
            return Self::Number(Number { with_point, with_comma, unit: String::new() });
        }
        // `#N/A`, `#DIV/0!` and the like.
        let is_formula_error =
            text.starts_with('#') && (text.ends_with(['!', '?']) || text == "#N/A");
        match () {
            () if among(&MISSING) || is_formula_error => Self::Missing,
            () if among(&PLACEHOLDERS) => Self::Placeholder,
            () if among(&TRUE) => Self::Bool(true),
            () if among(&FALSE) => Self::Bool(false),
            () => Self::Label,
        }
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Bool(_))
    }
}

impl Number {
    pub fn with(&self, mark: char) -> Option<f64> {
        if mark == '.' { self.with_point } else { self.with_comma }
    }

    fn parse(text: &str) -> Option<Self> {
        let text: Cow<str> =
            if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() };
        let (is_negative, text) = split_sign(&text);
        let (digits, unit) = split_unit(text)?;
        // The sign may also follow a currency: `$-5`.
        let (is_negative, digits) = if is_negative { (true, digits) } else { split_sign(digits) };
        let is_clock = unit.is_empty() && digits.contains(':');
        let value = |mark| {
            let size = if is_clock { seconds(digits, mark)? } else { unsigned(digits, mark)? };
            // Shifting the decimal point in the text keeps 57% equal to 0.57.
            let size = if unit == "%" { format!("{size}e-2").parse().ok()? } else { size };
            Some(if is_negative { -size } else { size })
        };
        let (with_point, with_comma) = (value('.'), value(','));
        with_point.or(with_comma)?;
        Some(Self { with_point, with_comma, unit: if is_clock { CLOCK } else { unit }.to_owned() })
    }
}

/// Accounts write minus five as `(5)` or `5-`.
fn split_sign(text: &str) -> (bool, &str) {
    let negative = (text.strip_prefix('-').or_else(|| text.strip_suffix('-')))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    (negative.is_some(), negative.unwrap_or_else(|| text.strip_prefix('+').unwrap_or(text)))
}

fn split_unit(text: &str) -> Option<(&str, &str)> {
    if let Some(digits) = text.strip_prefix(CURRENCIES) {
        return Some((digits.trim_start(), &text[..text.len() - digits.len()]));
    }
    let in_unit = |c: char| c.is_alphabetic() || "%/°".contains(c) || CURRENCIES.contains(&c);
    let (digits, unit) = text.split_at(text.trim_end_matches(in_unit).len());
    let is_unit = unit.is_empty()
        || digits.ends_with(' ')
        || unit.starts_with(CURRENCIES)
        || UNITS.iter().any(|known| known.eq_ignore_ascii_case(unit));
    is_unit.then_some((digits.trim_end(), unit))
}

fn unsigned(text: &str, mark: char) -> Option<f64> {
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    if !is_digits(fraction) || whole.len() + fraction.len() == 0 {
        return None;
    }
    if is_digits(whole) {
        return if mark == '.' { text.parse() } else { text.replace(',', ".").parse() }.ok();
    }
    let separator = whole.chars().find(|c| !c.is_ascii_digit()).filter(|c| ",. '".contains(*c))?;
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    // India groups by two above the thousands.
    let is_grouped = groups.iter().all(|group| is_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && middle.iter().all(|group| group.len() == 3 || (group.len() == 2 && separator == ','))
        && last.len() == 3
        && exponent.is_empty();
    is_grouped.then(|| format!("{}.{fraction}", groups.concat()).parse().ok())?
}

fn seconds(text: &str, mark: char) -> Option<f64> {
    let parts: Vec<&str> = text.split(':').collect();
    let [first, middle @ .., last] = &parts[..] else { return None };
    let is_sixtieths = |part: &str| matches!(part.as_bytes(), [b'0'..=b'5', b'0'..=b'9']);
    let is_clock = is_digits(first)
        && middle.len() <= 1
        && middle.iter().copied().chain(last.split(mark).next()).all(is_sixtieths);
    parts
        .iter()
        .try_fold(0.0, |sum, part| Some(60.0 * sum + unsigned(part, mark)?))
        .filter(|_| is_clock)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
