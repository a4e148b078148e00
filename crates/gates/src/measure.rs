//! A stat's values in each run, and estimates from any subset of those runs.

use std::rc::Rc;

use serde::Serialize;
use sweepgate_core::RunTable;
use sweepgate_spec::{Arithmetic, Side, Stat, Summary};
use sweepgate_stats::{Estimate, Interval, Pairing, Sample};

use crate::{Evaluator, Series};

/// A stat's arguments, evaluated for every run of one table.
pub struct Measured {
    kind: Kind,
    of: Rc<Series>,
    over: Option<Rc<Series>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Mean,
    Rate,
    Quantile(f64),
    Ratio,
    /// `max` is the extreme above, `min` the one below.
    Extreme(Side),
}

/// An estimate, with what capped runs do to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// NaN if no run has a value.
    pub value: f64,
    /// `None` for `min` and `max`.
    pub interval: Option<Interval>,
    pub at_least: bool,
    pub at_most: bool,
}

/// A [`Reading`] at 95%, as every command's JSON spells it. Its field names are a public contract.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct StatValue {
    /// NaN if no run has a value.
    pub value: f64,
    /// `None` for `min` and `max`.
    pub ci: Option<[f64; 2]>,
    /// Runs reached the cap, so the value is a lower bound: print `≥`.
    pub at_least: bool,
    /// The same the other way, as for `360 - survival_s`: print `≤`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub at_most: bool,
}

impl From<Reading> for StatValue {
    fn from(Reading { value, interval, at_least, at_most }: Reading) -> Self {
        Self { value, ci: interval.map(Interval::ends), at_least, at_most }
    }
}

/// The values of some runs, ready for a statistical method.
pub struct Gathered {
    pub(crate) kind: Kind,
    pub values: Vec<f64>,
    pub over: Vec<f64>,
    /// Some value was in doubt in the direction asked for, and the stat can go there without limit.
    pub(crate) unbounded: bool,
}

impl Measured {
    pub fn new(evaluator: &Evaluator, stat: &Stat) -> Self {
        let of = evaluator.evaluate(&stat.of);
        let (kind, over) = match &stat.summary {
            Summary::Ratio(denominator) => (Kind::Ratio, Some(evaluator.evaluate(denominator))),
            Summary::Mean if !of.is_condition() => (Kind::Mean, None),
            Summary::Mean | Summary::Rate => (Kind::Rate, None),
            Summary::Min => (Kind::Extreme(Side::Below), None),
            Summary::Max => (Kind::Extreme(Side::Above), None),
            Summary::Median | Summary::Percentile(_) => {
                (Kind::Quantile(stat.quantile().unwrap_or(0.5)), None)
            }
        };
        // A fixed amount over a capped time is no pace: it would have gone on falling.
        if let Some(over) = over.as_ref().filter(|_| evaluator.is_fixed(&stat.of)) {
            let quotient = Series::arithmetic(Arithmetic::Divide, &of, over, true);
            return Self {
                kind,
                of: of.doubted_like(&quotient).into(),
                over: Some(over.doubted_like(&Series::default()).into()),
            };
        }
        Self { kind, of, over }
    }

    pub fn series(&self) -> &Series {
        &self.of
    }

    /// Whether the stat is a share of runs: a rate, or the mean of a condition.
    pub fn is_rate(&self) -> bool {
        self.kind == Kind::Rate
    }

    /// Whether the stat rests on counts, so that a failed run can stand in as the worst case.
    pub fn counts_runs(&self) -> bool {
        matches!(self.kind, Kind::Rate | Kind::Quantile(_))
    }

    /// Whether the run in `row` has every value that the stat needs. A failed run has none.
    pub fn has(&self, table: &RunTable, row: usize) -> bool {
        let value = self.of.values[row];
        let fits = if self.is_rate() { value == 0.0 || value == 1.0 } else { value.is_finite() };
        fits && self.over.as_ref().is_none_or(|over| over.values[row].is_finite())
            && !table.has_failed(row)
    }

    /// Those of `rows` that the stat can use.
    pub fn usable(&self, table: &RunTable, rows: &[usize]) -> Vec<usize> {
        rows.iter().copied().filter(|&row| self.has(table, row)).collect()
    }

    /// The recorded values of usable `rows`.
    pub fn gather(&self, rows: &[usize]) -> Gathered {
        let pick = |series: &Series| rows.iter().map(|&row| series.values[row]).collect();
        let over = self.over.as_deref().map(pick).unwrap_or_default();
        Gathered { kind: self.kind, values: pick(&self.of), over, unbounded: false }
    }

    /// The values of `rows`, each pushed as far to `side` as doubt allows. Unusable rows, which
    /// only a stat that [counts runs](Self::counts_runs) can take, go all the way.
    pub fn gather_toward(&self, side: Side, table: &RunTable, rows: &[usize]) -> Gathered {
        let mut gathered = self.gather(rows);
        // Where both sums stop at the cap, their ratio is the pace over the time seen.
        if self.over.as_ref().is_some_and(|over| !over.is_exact()) {
            return gathered;
        }
        for (value, &row) in gathered.values.iter_mut().zip(rows) {
            if self.of.may_be(side, row) || !self.has(table, row) {
                match self.kind {
                    Kind::Rate => *value = f64::from(side == Side::Above),
                    Kind::Quantile(_) | Kind::Extreme(_) => *value = side.sign() * f64::INFINITY,
                    Kind::Mean | Kind::Ratio => gathered.unbounded = true,
                }
            }
        }
        gathered
    }

    /// How far to `side` doubt lets the stat of usable `rows` go. Cheaper than a whole reading.
    pub fn value_toward(&self, side: Side, table: &RunTable, rows: &[usize]) -> f64 {
        let gathered = self.gather_toward(side, table, rows);
        if gathered.unbounded { side.sign() * f64::INFINITY } else { gathered.value() }
    }

    /// The estimate from those of `rows` that are usable.
    pub fn read(&self, table: &RunTable, rows: &[usize], level: f64) -> Reading {
        let rows = self.usable(table, rows);
        let recorded = self.gather(&rows).estimate(level);
        let toward = |side| match self.of.is_exact() {
            true => recorded,
            false => self.gather_toward(side, table, &rows).estimate_toward(side, level),
        };
        let (floor, ceiling) = (toward(Side::Below), toward(Side::Above));
        let interval = Interval { low: floor.interval.low, high: ceiling.interval.high };
        Reading {
            value: recorded.value,
            interval: (!matches!(self.kind, Kind::Extreme(_))).then_some(interval),
            at_least: ceiling.value > recorded.value,
            at_most: floor.value < recorded.value,
        }
    }
}

impl Gathered {
    /// `None` for `min` and `max`, which no interval describes.
    pub fn sample(&self) -> Option<Sample<'_>> {
        match self.kind {
            // Many games print a boolean as 0 or 1, and Student's t is overconfident on those.
            Kind::Mean if self.values.iter().any(|&value| value != 0.0 && value != 1.0) => {
                Some(Sample::Mean(&self.values))
            }
            Kind::Mean | Kind::Rate => Some(Sample::Rate(&self.values)),
            Kind::Quantile(q) => Some(Sample::Quantile(&self.values, q)),
            Kind::Ratio => Some(Sample::Ratio(&self.values, &self.over)),
            Kind::Extreme(_) => None,
        }
    }

    pub fn value(&self) -> f64 {
        let pick = if self.kind == Kind::Extreme(Side::Above) { f64::max } else { f64::min };
        let extreme = || self.values.iter().copied().reduce(pick).unwrap_or(f64::NAN);
        self.sample().map_or_else(extreme, Sample::value)
    }

    fn estimate(&self, level: f64) -> Estimate {
        self.sample().map_or_else(|| point(self.value()), |sample| sample.estimate(level))
    }

    pub(crate) fn estimate_toward(&self, side: Side, level: f64) -> Estimate {
        if self.unbounded { point(side.sign() * f64::INFINITY) } else { self.estimate(level) }
    }
}

/// A value with no sampling error.
pub(crate) fn point(value: f64) -> Estimate {
    Estimate { value, interval: Interval { low: value, high: value } }
}

/// The rows of two cells that a comparison uses.
#[derive(Clone, Debug)]
pub struct Shared {
    pub own: Vec<usize>,
    pub other: Vec<usize>,
    pub pairing: Pairing,
}

/// Pairs rows by seed. Cells that were never given a seed, or that share under four fifths of the
/// smaller one's, are compared unpaired on all of their rows.
pub fn pair(own: (&RunTable, &[usize]), other: (&RunTable, &[usize]), seeded: bool) -> Shared {
    let by_seed = |(table, rows): (&RunTable, &[usize])| {
        let mut seeds: Vec<(u64, usize)> =
            rows.iter().map(|&row| (table.seeds()[row], row)).collect();
        seeds.sort_unstable();
        seeds
    };
    let mut shared = Shared { own: Vec::new(), other: Vec::new(), pairing: Pairing::Paired };
    let mut others = by_seed(other).into_iter().peekable();
    for (seed, row) in by_seed(own) {
        while others.next_if(|&(next, _)| next < seed).is_some() {}
        if let Some((_, other_row)) = others.next_if(|&(next, _)| next == seed) {
            shared.own.push(row);
            shared.other.push(other_row);
        }
    }
    if seeded && 5 * shared.own.len() >= 4 * own.1.len().min(other.1.len()) {
        return shared;
    }
    Shared { own: own.1.to_vec(), other: other.1.to_vec(), pairing: Pairing::Unpaired }
}
