//! The reader of Difficulty.txt: one `key=value` a line, the key's last part being a milestone.

use std::collections::BTreeMap;

use sweepgate_core::Error;
use sweepgate_core::text::count;

use super::keys;
use super::table::{EncounterRow, EncounterTable, ValueRange};

/// These keep every product and quotient of a file's values finite.
const LARGEST_VALUE: f64 = 1e6;
const SMALLEST_DIVISOR: f64 = 0.001;
const MOST_PROBLEMS_SHOWN: usize = 50;

/// The lines of a file that concern enemy generation.
#[derive(Debug)]
pub struct DifficultyFile {
    name: String,
    settings: BTreeMap<Slot, FileValue>,
}

impl DifficultyFile {
    /// Reads `text`, or lists every bad line in it under the file's `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let mut settings = BTreeMap::new();
        let mut problems = Vec::new();
        for (line, text) in (1..).zip(text.lines()) {
            match parse_line(text) {
                Ok(None) => {}
                Ok(Some((slot, value))) => {
                    let first = *settings.entry(slot).or_insert(FileValue { value, line });
                    if first.value != value {
                        problems.push(format!(
                            "line {line}: `{}.{}` has another value on line {}; keep one",
                            slot.key, slot.milestone, first.line
                        ));
                    }
                }
                Err(cause) => problems.push(format!("line {line}: {cause}")),
            }
        }
        if !problems.is_empty() {
            return Err(bad_lines(name, problems));
        }
        if settings.is_empty() {
            return Err(Error::new(format!(
                "{name} has no enemy generation keys, such as `{}.0=1`",
                keys::TOTAL_COUNT
            )));
        }
        Ok(Self { name: name.to_owned(), settings })
    }

    /// Adds a mod's lines, which replace those with the same key and milestone.
    pub fn apply_mod(&mut self, changes: Self) {
        self.name = format!("{} with {}", self.name, changes.name);
        self.settings.extend(changes.settings);
    }

    pub fn table(&self, key: &str) -> Option<EncounterTable> {
        let rows =
            (self.settings.iter()).filter(|(slot, _)| slot.key == key).map(|(slot, setting)| {
                EncounterRow { milestone: slot.milestone.into(), value: setting.value }
            });
        EncounterTable::new(rows.collect())
    }

    pub fn required_table(&self, key: &str) -> Result<EncounterTable, Error> {
        self.table(key).ok_or_else(|| {
            Error::new(format!(
                "{} has no `{key}.MILESTONE=VALUE` line, which this battle needs; add one, or, if \
                 the file holds only a mod's changes, give it as `mod_file`",
                self.name
            ))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    key: &'static str,
    milestone: u32,
}

#[derive(Clone, Copy, Debug)]
struct FileValue {
    value: ValueRange,
    line: usize,
}

fn bad_lines(name: &str, mut problems: Vec<String>) -> Error {
    let total = problems.len();
    if total > MOST_PROBLEMS_SHOWN {
        problems.truncate(MOST_PROBLEMS_SHOWN);
        problems.push(format!("and {} more", total - MOST_PROBLEMS_SHOWN));
    }
    Error::new(format!("{name} has {}:\n  {}", count(total, "bad line"), problems.join("\n  ")))
}

/// Gives `None` for a blank line, a comment or a key of another system.
fn parse_line(line: &str) -> Result<Option<(Slot, ValueRange)>, String> {
    let line = trim(line.split('#').next().unwrap_or_default());
    if line.is_empty() {
        return Ok(None);
    }
    let Some((written, value)) = line.split_once('=') else {
        return Err(format!("{} has no `=`; write `key=value`, or start with `#`", quote(line)));
    };
    let key = written.split('.').map(trim).collect::<Vec<_>>().join(".").to_ascii_lowercase();
    if key.is_empty() {
        return Err(format!("{} has no key before its `=`", quote(line)));
    }
    let Some(slot) = parse_key(&key)? else { return Ok(None) };
    let value = parse_range(trim(value))?;
    check(slot.key, value)?;
    Ok(Some((slot, value)))
}

fn parse_key(written: &str) -> Result<Option<Slot>, String> {
    for key in keys::ALL {
        let Some(rest) = written.strip_prefix(key) else { continue };
        if rest.is_empty() || rest == "." {
            return Err(format!("`{key}` needs a milestone, as in `{key}.0`"));
        }
        if let Some(milestone) = rest.strip_prefix('.') {
            let milestone = milestone.parse().map_err(|_| {
                format!(
                    "milestone {} is not a whole number from 0 to {}",
                    quote(milestone),
                    u32::MAX
                )
            })?;
            return Ok(Some(Slot { key, milestone }));
        }
    }
    match keys::misspelt(written) {
        Some(key) => {
            Err(format!("unknown key {}; did you mean `{key}.MILESTONE`?", quote(written)))
        }
        None => Ok(None),
    }
}

fn parse_range(text: &str) -> Result<ValueRange, String> {
    let number = |text: &str| trim(text).parse::<f64>().ok().filter(|number| number.is_finite());
    // Word processors and web pages turn a hyphen into one of these dashes.
    let plain = text.replace(['\u{2010}', '\u{2011}', '\u{2013}', '\u{2014}', '\u{2212}'], "-");
    let range = number(&plain).map(ValueRange::exactly).or_else(|| {
        let (low, high) = plain.split_once('-')?;
        Some(ValueRange { low: number(low)?, high: number(high)? })
    });
    let cause = match range {
        None if text.is_empty() => return Err("there is no value after the `=`".to_owned()),
        None if text.contains(',') => "has a comma; write numbers like `0.5` and `1000`",
        None => "is not a number, or a range such as `2-3`",
        Some(ValueRange { low, high }) if low < 0.0 || high < 0.0 => "is negative",
        Some(ValueRange { low, high }) if low > high => "runs backwards; put the lower end first",
        Some(ValueRange { high, .. }) if high > LARGEST_VALUE => "is over the limit of a million",
        Some(range) => return Ok(range),
    };
    Err(format!("{} {cause}", quote(text)))
}

/// What a key asks of its values, beyond being numbers.
fn check(key: &str, ValueRange { low, high }: ValueRange) -> Result<(), String> {
    let need = match key {
        keys::TIERS | keys::SINGLE_VALUE | keys::DIVISORS if low != high => {
            "one number, not a range".to_owned()
        }
        keys::TIERS | keys::MAX_SPAWNS if low.fract() != 0.0 || high.fract() != 0.0 => {
            "a whole number".to_owned()
        }
        keys::SINGLE_VALUE | keys::DIVISORS if low < SMALLEST_DIVISOR => {
            format!("at least {SMALLEST_DIVISOR}")
        }
        keys::AMOUNT_PER_GROUP if low < 1.0 => "at least 1".to_owned(),
        _ => return Ok(()),
    };
    Err(format!("`{key}` must be {need}"))
}

/// Also drops what pasting and joining files leave behind: zero-width spaces, byte-order marks
/// and end-of-file characters.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| {
        c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}')
    })
}

/// The user's text, short and safe to print.
fn quote(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = chars.by_ref().take(80).collect();
    format!("`{shown}{}`", if chars.next().is_some() { "..." } else { "" })
}
