//! The grammar of one value, in a program's output and in a table alike.

use std::borrow::Cow;

use sweepgate_core::text::boolean;
use sweepgate_spec::is_percent_name;

use crate::spelling::to_ascii;

const MISSING: [&str; 13] = [
    "", "na", "n/a", "n.a.", "null", "<null>", "<na>", "\\n", "#n/a", "nan(ind)", "1.#ind",
    "1.#qnan", "nan",
];
/// These mean "no value" among numbers, and are labels among labels.
const PLACEHOLDERS: [&str; 10] =
    ["-", "--", "–", "—", "?", ".", "none", "nil", "missing", "undefined"];
/// Times become seconds, because one run may take `900ms` and the next `1.2s`. Each unit has a
/// factor and a power of ten.
const TIMES: [(&[&str], f64, i32); 6] = [
    (&["s", "sec", "secs", "second", "seconds"], 1.0, 0),
    (&["ms"], 1.0, -3),
    (&["us", "µs", "μs"], 1.0, -6),
    (&["ns"], 1.0, -9),
    (&["min", "mins", "minute", "minutes"], 60.0, 0),
    (&["h", "hr", "hrs", "hour", "hours"], 3600.0, 0),
];
/// Units that have no larger or smaller sibling, so that dropping one loses nothing.
const PLAIN_UNITS: [&str; 6] = ["x", "px", "hp", "xp", "pts", "fps"];
/// Any other unit needs a space before it, so that `2d` and `1st` stay labels. `k` is here to be
/// caught as a multiplier.
const OTHER_UNITS: [&str; 5] = ["m", "km", "kg", "g", "k"];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scalar {
    Missing,
    Placeholder,
    Bool(bool),
    Number(Number),
    Label,
}

/// A number's value under each decimal mark. At least one is present.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Number {
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    /// Empty if there is none, and `s` for any time.
    pub unit: String,
    /// The value is not the number as written: a percentage became a share, or a time seconds.
    pub is_converted: bool,
}

/// The unit that a name ends in, as in `Accuracy (%)` or `latency_ms`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NamedUnit {
    None,
    Percent,
    /// A factor and a power of ten, as in [`TIMES`].
    Time(f64, i32),
}

impl NamedUnit {
    pub fn of(name: &str) -> Self {
        if is_percent_name(name) {
            return Self::Percent;
        }
        let bare = name.trim_end_matches([')', ']', '）']);
        let last = bare.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        // Without brackets, `min` is as likely a minimum and `h` a height.
        let is_sure = bare.len() < name.len() || !matches!(last, "min" | "h");
        time_unit(last).filter(|_| is_sure).map_or(Self::None, |time| Self::Time(time.0, time.1))
    }
}

impl Scalar {
    /// `text` is trimmed.
    pub fn of(text: &str) -> Self {
        if let Some(number) = Number::parse(text) {
            return Self::Number(number);
        }
        if let Some(inner) = unwrapped(text).map(Self::of).filter(|inner| *inner != Self::Label) {
            return inner;
        }
        let among = |words: &[&str], text: &str| words.iter().any(|w| text.eq_ignore_ascii_case(w));
        // `#DIV/0!` and the like.
        let is_formula_error = text.starts_with('#') && text.ends_with(['!', '?']);
        match text {
            _ if among(&PLACEHOLDERS, text) => Self::Placeholder,
            _ if among(&MISSING, text.strip_prefix('-').unwrap_or(text)) => Self::Missing,
            _ if is_formula_error => Self::Missing,
            "T" | "t" => Self::Bool(true),
            "F" | "f" => Self::Bool(false),
            _ => boolean(text).map_or(Self::Label, Self::Bool),
        }
    }

    /// The value in a column or field whose name gives its unit.
    pub fn under(self, named: NamedUnit) -> Self {
        let Self::Number(number) = self else { return self };
        let (unit, factor, power) = match (named, &*number.unit) {
            (NamedUnit::Percent, "") => ("%", 1.0, -2),
            (NamedUnit::Time(factor, power), "s") => ("", factor, -power),
            _ => return Self::Number(number),
        };
        let convert = |value: f64| shift(value / factor, power);
        let [with_point, with_comma] =
            [number.with_point, number.with_comma].map(|v| v.map(convert));
        Self::Number(Number { with_point, with_comma, unit: unit.into(), is_converted: false })
    }

    /// Whether `text`, which gave this scalar, is no value where it stands alone. Python prints
    /// `None`; in lower case it is a common label, as in `cause=none`. So is any quoted word.
    pub fn is_missing(&self, text: &str, quoted: bool) -> bool {
        let is_word = *self == Self::Missing || matches!(text, "None" | "nil" | "Nil");
        is_word && (!quoted || text.is_empty() || text.parse::<f64>().is_ok())
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Bool(_))
    }
}

impl Number {
    pub fn with(&self, mark: char) -> Option<f64> {
        if mark == '.' { self.with_point } else { self.with_comma }
    }

    /// Whether the unit can be dropped without seeing the rest of the column: `3 km` may stand
    /// beside `900 m`.
    pub fn stands_alone(&self) -> bool {
        matches!(&*self.unit, "" | "s" | "%")
            || self.unit.starts_with(CURRENCIES)
            || PLAIN_UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(&self.unit))
    }

    fn parse(text: &str) -> Option<Self> {
        // Most values are plain. Only three digits after a point can also be a group of thousands.
        if let Ok(value) = text.parse::<f64>()
            && !matches!(text.as_bytes(), [.., b'.', _, _, _])
        {
            let with_point = Some(value + 0.0).filter(|value| !value.is_nan());
            let with_comma = with_point.filter(|_| !text.contains('.'));
            with_point?;
            return Some(Self { with_point, with_comma, unit: String::new(), is_converted: false });
        }
        if !text.bytes().any(|byte| byte.is_ascii_digit() || !byte.is_ascii()) {
            return None;
        }
        let text: Cow<str> =
            if text.is_ascii() { text.into() } else { text.chars().map(to_ascii).collect() };
        let (is_negative, text) = split_sign(&text);
        if matches!(text, "∞" | "1.#INF") {
            return Self::parse(if is_negative { "-inf" } else { "inf" });
        }
        if let Some(seconds) = compound_time(text).filter(|_| !is_negative) {
            let (with_point, with_comma) = (Some(seconds), Some(seconds));
            return Some(Self { with_point, with_comma, unit: "s".into(), is_converted: true });
        }
        let (digits, unit) = split_unit(text)?;
        // The sign may also follow a currency: `$-5`.
        let (is_negative, digits) = if is_negative { (true, digits) } else { split_sign(digits) };
        let is_clock = unit.is_empty() && digits.contains(':');
        let (unit, factor, power) = match time_unit(unit) {
            Some((factor, power)) => ("s", factor, power),
            None if is_clock => ("s", 1.0, 0),
            None => (unit, 1.0, if unit == "%" { -2 } else { 0 }),
        };
        let value = |mark| {
            let size = if is_clock { seconds(digits, mark)? } else { unsigned(digits, mark)? };
            Some(shift(size, power) * if is_negative { -factor } else { factor } + 0.0)
        };
        let (with_point, with_comma) = (value('.'), value(','));
        with_point.or(with_comma)?;
        let is_converted = is_clock || (factor, power) != (1.0, 0);
        Some(Self { with_point, with_comma, unit: unit.to_owned(), is_converted })
    }
}

/// Moves the decimal point in the number's text, which keeps 57% equal to 0.57.
pub(crate) fn shift(number: f64, power: i32) -> f64 {
    if power == 0 { number } else { format!("{number}e{power}").parse().unwrap_or(number) }
}

/// The value inside what NumPy, PyTorch and Python print around one: `np.float64(0.1)`, `np.True_`,
/// `tensor(0.1, device='cuda:0')`, `Decimal('0.1')`.
pub(crate) fn unwrapped(text: &str) -> Option<&str> {
    if let Some(flag) = text.strip_suffix('_') {
        return flag.strip_prefix("np.");
    }
    let (wrapper, arguments) = text.strip_suffix(')')?.split_once('(')?;
    let is_wrapper = matches!(wrapper, "tensor" | "array" | "Array" | "Decimal")
        || ["np.float", "np.int", "np.uint", "np.bool"].iter().any(|np| wrapper.starts_with(np));
    let (value, options) = arguments.split_once(',').unwrap_or((arguments, "="));
    let is_single = options.split(',').next()?.contains('=') && !value.contains('(');
    (is_wrapper && is_single).then(|| value.trim_matches(['[', ']', '\'', ' ']))
}

/// `1m30s` or `1h 5m`, in seconds. Beside another unit of time, `m` cannot be metres.
fn compound_time(text: &str) -> Option<f64> {
    let is_compound = text.trim_end_matches(['m', 's']).contains(['h', 'm'])
        && text.ends_with(['m', 's'])
        && text.bytes().all(|byte| byte.is_ascii_digit() || b". hms".contains(&byte));
    Some(is_compound.then(|| humantime::parse_duration(text).ok())??.as_secs_f64())
}

fn time_unit(unit: &str) -> Option<(f64, i32)> {
    TIMES.iter().find(|time| time.0.contains(&unit)).map(|&(_, factor, power)| (factor, power))
}

/// Accountants write minus five as `(5)` or `5-`.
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
        || unit == "%"
        || time_unit(unit).is_some()
        || PLAIN_UNITS.iter().chain(&OTHER_UNITS).any(|known| known.eq_ignore_ascii_case(unit));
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
