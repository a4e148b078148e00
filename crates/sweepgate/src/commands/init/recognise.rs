//! Finds the way of reading a program's output that fits it best.

use std::collections::BTreeSet;

use sweepgate_core::text::decode;
use sweepgate_spec::command::{Format, Output, PerSeed};
use sweepgate_worker::command::{Row, Syntax, clean};

/// A way of reading some output, and the rows that it gives.
pub(super) struct OutputGuess {
    pub output: Output,
    pub rows: Vec<Row>,
}

/// Words for the games that a harness plays.
pub(super) const GAME_COUNTS: &str = "games runs matches episodes trials sims simulations";

/// Results come last, so prefixes and prose are looked for among the last lines only.
pub(super) const LAST_LINES: usize = 200;

/// The best reading of output that should hold `runs` results, as JSON, CSV or pairs. A program
/// that `never_quits` needs rows that are recognised while it runs.
pub(super) fn structured(bytes: &[u8], runs: u64, never_quits: bool) -> Option<OutputGuess> {
    let text = text_of(bytes);
    let mut outputs = Vec::new();
    let mut add = |format, prefix: Option<&str>| {
        let (prefix, stop_after_result) = (prefix.map(Into::into), never_quits);
        outputs.push(Output { format, prefix, stop_after_result, ..Output::default() });
    };
    // Of readings that fit equally well, the one added last is taken.
    add(Format::KeyValue, None);
    let tags = prefixes(&text, |line| {
        line.find(' ').map(|space| space + 1).filter(|&end| line[end..].contains('='))
    });
    tags.iter().for_each(|tag| add(Format::KeyValue, Some(tag)));
    add(Format::Csv, None);
    add(Format::Json { rows: None }, None);
    let tags = prefixes(&text, |line| line.find("{\""));
    tags.iter().for_each(|tag| add(Format::Json { rows: None }, Some(tag)));
    let readings = outputs.into_iter().filter_map(|output| read(output, &text));
    let readings =
        readings.map(|reading| with_array_of_runs(&reading, &text, runs).unwrap_or(reading));
    let mut best = readings.max_by_key(|reading| reading.fit(runs))?;
    if best.has_several_rows_a_seed(runs) {
        best.output.per_seed = Some(PerSeed::Last);
    }
    Some(best)
}

impl OutputGuess {
    /// Greater is better. A tag such as `RESULT` outweighs all else.
    pub fn fit(&self, runs: u64) -> impl Ord + use<> {
        let tag = self.output.prefix.as_deref().unwrap_or_default().to_lowercase();
        let is_tagged = ["result", "final", "summary"].iter().any(|word| tag.contains(word));
        let is_json = matches!(self.output.format, Format::Json { .. });
        let fields = self.rows.iter().map(|row| row.fields.len()).max().unwrap_or(0);
        (is_tagged, self.rows.len() as u64 == runs, is_json, fields)
    }

    /// Whether this could as well be chatter, such as `speed=3` in a banner.
    pub fn is_doubtful(&self) -> bool {
        self.output.format == Format::KeyValue
            && self.output.prefix.is_none()
            && !self.names_seeds()
    }

    pub fn names(&self) -> BTreeSet<&str> {
        self.rows.iter().flat_map(|row| &row.fields).map(|(name, _)| name.as_str()).collect()
    }

    pub fn names_seeds(&self) -> bool {
        self.rows.iter().any(|row| row.seed.is_some())
    }

    pub fn has_several_rows_a_seed(&self, runs: u64) -> bool {
        let seeds: BTreeSet<_> = self.rows.iter().map(|row| &row.seed).collect();
        self.rows.len() as u64 > runs && seeds.len() < self.rows.len()
    }
}

pub(super) fn text_of(bytes: &[u8]) -> String {
    clean(decode(bytes).as_ref().map_or(bytes, String::as_bytes)).into_owned()
}

pub(super) fn read(output: Output, text: &str) -> Option<OutputGuess> {
    let rows = Syntax::new(&output).ok()?.rows(text.as_bytes()).ok()?;
    let is_measured = |row: &Row| {
        row.fields.iter().any(|(_, v)| v.as_ref().is_some_and(|v| v.as_number().is_some()))
    };
    rows.iter().any(is_measured).then_some(OutputGuess { output, rows })
}

/// The distinct starts of the last lines, in order, each as long as `length` says. One with a digit
/// is a time or a counter, and would not come again.
fn prefixes(text: &str, length: impl Fn(&str) -> Option<usize>) -> Vec<&str> {
    const MOST: usize = 8;
    let mut found = Vec::new();
    for line in text.lines().rev().take(LAST_LINES).map(str::trim_start) {
        let prefix = &line[..length(line).filter(|&end| end <= 40).unwrap_or(0)];
        let is_tag = prefix.contains(char::is_alphabetic)
            && !prefix.contains(|c: char| c.is_ascii_digit() || "={\"".contains(c));
        if is_tag && !found.contains(&prefix) && found.len() < MOST {
            found.insert(0, prefix);
        }
    }
    found
}

/// One document may hold the runs in an array, which then shows in names such as `runs.0.seed`.
fn with_array_of_runs(reading: &OutputGuess, text: &str, runs: u64) -> Option<OutputGuess> {
    let (Format::Json { .. }, [document]) = (&reading.output.format, reading.rows.as_slice())
    else {
        return None;
    };
    let paths: BTreeSet<_> =
        document.fields.iter().filter_map(|(name, _)| Some(name.split_once(".0.")?.0)).collect();
    paths.into_iter().find_map(|path| {
        let format = Format::Json { rows: Some(path.to_owned()) };
        let inner = read(Output { format, ..reading.output.clone() }, text)?;
        let is_runs =
            inner.rows[0].seed.is_some() || runs > 1 || ["runs", "results"].contains(&path);
        (is_runs && inner.rows.len() as u64 == runs).then_some(inner)
    })
}
