//! Trend lines through a table of stats, and the rows that leave them.
//!
//! Serialising [`Fits`] gives the JSON of `fit`, whose field names are a public contract.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use sweepgate_core::text::shell_quote;
use sweepgate_core::{MetricKind, Value};
use sweepgate_ingest::table::{self, ColumnParser, FileOptions, RawTable};
use sweepgate_measure::LEVEL;
use sweepgate_stats::trend::{self, fit_line, off_trend};
use sweepgate_stats::{Estimate, Interval};

use crate::data::parquet;
use crate::report::{Ci, FORMAT};

const REMEDY: &str = "say which with `--decimal point` or `--decimal comma`";
/// Enough for the interval of a line to look curved.
const BAND_STEPS: u8 = 32;

#[derive(Clone, Debug, Serialize)]
pub struct Fits {
    pub format: u32,
    /// The column that the others are fitted against, as the table spells it.
    pub x: String,
    /// In the table's order.
    pub fits: Vec<Fit>,
    /// What was skipped or assumed, a sentence each.
    #[serde(skip)]
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    pub column: String,
    /// Through every row.
    #[serde(flatten)]
    pub line: FittedLine,
    /// The `x` of each row that leaves the trend, ascending.
    pub outliers: Vec<Value>,
    /// Through the other rows, which may be all of them.
    pub trend: FittedLine,
    /// The rows that have both numbers, by ascending `x`.
    #[serde(skip)]
    pub points: Vec<FittedRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FittedLine {
    pub slope: f64,
    pub intercept: f64,
    /// NaN for a constant column.
    pub r2: f64,
    pub slope_ci: Ci,
    pub intercept_ci: Ci,
    pub rows: usize,
    /// Evenly spaced over the table's range of `x`.
    #[serde(skip)]
    pub heights: Vec<Height>,
}

/// A line at one `x`, with the interval of the line there.
#[derive(Clone, Copy, Debug)]
pub struct Height {
    pub x: f64,
    pub y: f64,
    pub ci: Ci,
}

#[derive(Clone, Copy, Debug)]
pub struct FittedRow {
    pub x: f64,
    pub y: f64,
    /// What the trend gives at `x`.
    pub expected: f64,
    pub is_outlier: bool,
}

/// What the command line says of the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct TableHints<'a> {
    pub decimal: Option<char>,
    pub encoding: Option<&'a str>,
    pub sheet: Option<&'a str>,
}

/// Fits every other column of numbers against `x`. The error names the file and the cause.
pub fn fit_table(path: &Path, x: &str, hints: TableHints) -> Result<Fits, String> {
    let TableHints { decimal, encoding, sheet } = hints;
    let spell_option = |key: &str, value: &str| format!("`--{key} {}`", shell_quote(value));
    let options = FileOptions { encoding, sheet, spell_option, decode_parquet: parquet::read };
    let in_file = |message: String| format!("{}: {message}", path.display());
    let fits = table::open(path, options)
        .and_then(|table| fit_columns(&table, x, decimal))
        .map_err(in_file)?;
    Ok(Fits { notices: fits.notices.into_iter().map(in_file).collect(), ..fits })
}

fn fit_columns(table: &RawTable, x: &str, decimal: Option<char>) -> Result<Fits, String> {
    let x_field = &table.fields[table.require(x)?];
    let x = &x_field.name;
    let mut parser = ColumnParser::new(table, decimal, REMEDY);
    let xs = parser.values(x_field, Some(&BTreeSet::new()))?.numbers().into_owned();
    let first = xs.iter().copied().find(|x| x.is_finite());
    if first.is_none() {
        return Err(format!("column `{x}` holds no numbers; give `--x` one that does"));
    }
    if xs.iter().all(|&x| !x.is_finite() || Some(x) == first) {
        return Err(format!("a line needs two different numbers in column `{x}`, which has one"));
    }
    let mut notices = table.notices.clone();
    notices.extend(left_out(table, x, &xs));
    let mut fits = Vec::new();
    for field in table.fields.iter().filter(|field| field.name != *x) {
        let values = parser.values(field, None)?;
        if values.kind() != Some(MetricKind::Number) {
            notices.push(format!("skipped column `{}`, which is not numbers", field.name));
            continue;
        }
        let ys = values.numbers();
        match Fit::new(&field.name, &xs, &ys) {
            Some(fit) => {
                notices.extend(left_out(table, &field.name, &ys));
                fits.push(fit);
            }
            None => notices.push(format!("skipped column `{}`: no line fits it", field.name)),
        }
    }
    if fits.is_empty() {
        return Err(format!("no other column has numbers at two values of `{x}`"));
    }
    notices.append(&mut parser.notices);
    Ok(Fits { format: FORMAT, x: x.clone(), fits, notices })
}

fn left_out(table: &RawTable, column: &str, values: &[f64]) -> Option<String> {
    let mut rows = (0..values.len()).filter(|&row| !values[row].is_finite());
    let place = table.place(rows.next()?);
    let more = match rows.count() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    Some(format!("left out {place}{more}, where `{column}` has no finite number"))
}

impl Fit {
    /// Sorts the rows first, so that their order in the table cannot change a digit.
    fn new(column: &str, xs: &[f64], ys: &[f64]) -> Option<Self> {
        let mut rows: Vec<(f64, f64)> = (xs.iter().copied().zip(ys.iter().copied()))
            .filter(|(x, y)| x.is_finite() && y.is_finite())
            .collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let (xs, ys): (Vec<f64>, Vec<f64>) = rows.iter().copied().unzip();
        let line = fit_line(&xs, &ys)?;
        let (strays, trend) =
            off_trend(&xs, &ys).map_or((Vec::new(), line), |found| (found.rows, found.trend));
        let point = |(row, &(x, y)): (usize, &(f64, f64))| FittedRow {
            x,
            y,
            expected: trend.intercept + trend.slope * x,
            is_outlier: strays.binary_search(&row).is_ok(),
        };
        let range = [*xs.first()?, *xs.last()?];
        Some(Self {
            column: column.to_owned(),
            line: FittedLine::new(&line, rows.len(), range),
            outliers: strays.iter().map(|&row| xs[row].into()).collect(),
            trend: FittedLine::new(&trend, rows.len() - strays.len(), range),
            points: rows.iter().enumerate().map(point).collect(),
        })
    }
}

impl FittedLine {
    fn new(line: &trend::Line, rows: usize, [from, to]: [f64; 2]) -> Self {
        let ci = |Estimate { interval: Interval { low, high }, .. }| [low, high];
        let height = |step: u8| {
            let x = from + (to - from) * f64::from(step) / f64::from(BAND_STEPS);
            let estimate = line.at(x, LEVEL);
            Height { x, y: estimate.value, ci: ci(estimate) }
        };
        // An exact line through the origin has an intercept of rounding error.
        let rounding = 1e-12 * (line.slope * from).abs().max((line.slope * to).abs());
        let tidy = |value: f64| if value.abs() <= rounding { 0.0 } else { value };
        Self {
            slope: line.slope,
            intercept: tidy(line.intercept),
            r2: line.r2,
            slope_ci: ci(line.slope_estimate(LEVEL)),
            intercept_ci: ci(line.intercept_estimate(LEVEL)).map(tidy),
            rows,
            heights: (0..=BAND_STEPS).map(height).collect(),
        }
    }
}
