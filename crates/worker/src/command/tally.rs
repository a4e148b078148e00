//! Matches the rows of one process with its seeds.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use sweepgate_core::text::{count, list};
use sweepgate_core::{KnobValues, Value};
use sweepgate_ingest::Combined;
use sweepgate_ingest::output::Row;
use sweepgate_spec::command::{CommandSpec, PerSeed};
use sweepgate_spec::{Expr, Seeds};

/// Every field becomes a column, so a dumped game state must not pass for a result.
const MOST_FIELDS: usize = 5_000;
/// Of one seed: its fields times the rows that are kept, and the items of its lists.
const MOST_VALUES: usize = 1_000_000;
const MOST_FOREIGN: usize = 3;

type Metrics = Vec<(String, Value)>;

/// A seed's rows, which are several only under `per_seed: all`, or why it has none.
pub(super) type SeedResult = Result<Vec<Metrics>, String>;

pub(super) struct Tally<'a> {
    command: &'a CommandSpec,
    setting: &'a KnobValues,
    seeds: Seeds,
    by_seed: BTreeMap<u64, SeedRows>,
    /// Rows that name no seed: in a batch one entry each, and for a single seed or under `per_seed`
    /// all in one.
    in_order: Vec<SeedRows>,
    /// The first few seeds that rows named and nobody asked for.
    foreign: Vec<String>,
    has_unnamed_rows: bool,
    numbering: RowNumbering,
}

/// Whether the seed fields so far count up from 0 or 1, as the numbers of rows would.
#[derive(Clone, Copy, Default)]
enum RowNumbering {
    #[default]
    NoRows,
    Counts {
        first: u64,
        last: u64,
    },
    Other,
}

/// The rows of one seed.
struct SeedRows {
    rows: u64,
    since: Instant,
    /// Handed out by [`Tally::take_settled`], and no row has come since.
    is_taken: bool,
    fields: Vec<FieldValues>,
    positions: HashMap<String, usize>,
    /// Every row, under `per_seed: all`.
    kept: Vec<Metrics>,
    /// How many list items `kept` holds.
    kept_items: usize,
    fault: Option<String>,
}

struct FieldValues {
    name: String,
    values: Combined,
}

impl<'a> Tally<'a> {
    pub fn new(command: &'a CommandSpec, setting: &'a KnobValues, seeds: Seeds) -> Self {
        let (by_seed, in_order, foreign, numbering) = Default::default();
        Self {
            command,
            setting,
            seeds,
            by_seed,
            in_order,
            foreign,
            has_unnamed_rows: false,
            numbering,
        }
    }

    pub fn add(&mut self, row: Row) {
        let output = &self.command.output;
        if output.stop_after_result && self.is_complete() {
            return;
        }
        // Without `batch` or `seed_field`, all rows but those of another seed are the run's, in order.
        let is_matched = self.command.batch > 1 || output.seed_field.is_some();
        let is_seed = |text: &&str| is_matched || text.parse::<f64>().is_ok_and(f64::is_finite);
        let named = row.seed.as_deref().filter(|_| self.command.seeded).filter(is_seed);
        if let Some(text) = named {
            self.numbering = match (self.numbering, text.parse::<u64>()) {
                (RowNumbering::NoRows, Ok(first @ 0..=1)) => {
                    RowNumbering::Counts { first, last: first }
                }
                (RowNumbering::Counts { first, last }, Ok(next))
                    if next == last || next == last + 1 =>
                {
                    RowNumbering::Counts { first, last: next }
                }
                _ => RowNumbering::Other,
            };
        }
        let seed = named.and_then(|text| own_seed(text, self.seeds));
        if let (Some(text), None) = (named, seed) {
            // A cut would leave part of an `{env.NAME}` value, which could not be masked later.
            let text = if text.len() > 40 { "…" } else { text }.to_owned();
            if self.foreign.len() < MOST_FOREIGN && !self.foreign.contains(&text) {
                self.foreign.push(text);
            }
            return;
        }
        self.has_unnamed_rows |= seed.is_none();
        let entry = match seed.filter(|_| is_matched) {
            Some(seed) => self.by_seed.entry(seed).or_insert_with(SeedRows::new),
            None if self.in_order.len() as u64 > self.seeds.count => return,
            None if (self.seeds.count == 1 || output.per_seed.is_some())
                && !self.in_order.is_empty() =>
            {
                &mut self.in_order[0]
            }
            None => self.in_order.push_mut(SeedRows::new()),
        };
        if let Some(condition) = &output.failed_when
            && entry.fault.is_none()
        {
            let mut names = self.setting.clone();
            names.extend(
                row.fields.iter().filter_map(|(n, value)| Some((n.clone(), value.clone()?))),
            );
            entry.fault = (holds(condition, &names) == Some(true))
                .then(|| format!("the result has `{condition}` (`output.failed_when`)"));
        }
        entry.add(row, output.per_seed);
    }

    /// Whether every seed has a row.
    pub fn is_complete(&self) -> bool {
        self.by_seed.len() as u64 == self.seeds.count || self.is_matched_by_order()
    }

    pub fn has_rows(&self) -> bool {
        !(self.by_seed.is_empty() && self.in_order.is_empty() && self.foreign.is_empty())
    }

    pub fn foreign(&self) -> &[String] {
        &self.foreign
    }

    /// The seeds that are finished whatever becomes of the process, and were not taken before: those
    /// whose row names them and has stood for `age`. The batch's final row is never among them, since
    /// the exit status speaks for it; nor is any under `per_seed`, where more may always come.
    pub fn take_settled(&mut self, age: Duration) -> Vec<(u64, SeedResult)> {
        if self.command.output.per_seed.is_some() || self.counts_rows_from().is_some() {
            return Vec::new();
        }
        let newest =
            self.by_seed.iter().max_by_key(|(_, entry)| entry.since).map(|(seed, _)| *seed);
        let last = newest.filter(|_| self.is_complete());
        let mut settled = Vec::new();
        for (&seed, entry) in &mut self.by_seed {
            if !entry.is_taken && Some(seed) != last && entry.since.elapsed() >= age {
                entry.is_taken = true;
                settled.push((seed, entry.reading(None)));
            }
        }
        settled
    }

    /// After a good exit: every seed that has rows and was not taken before.
    pub fn take_rest(&mut self) -> Vec<(u64, SeedResult)> {
        let per_seed = self.command.output.per_seed;
        if self.counts_rows_from().is_some() {
            return Vec::new();
        }
        if self.is_matched_by_order() {
            let readings = self.in_order.iter().map(|entry| entry.reading(per_seed));
            return self.seeds.iter().zip(readings).collect();
        }
        if self.has_loose_lines() {
            let only = self.by_seed.values_mut().next().filter(|_| self.seeds.count == 1);
            let Some(entry) = only else { return Vec::new() };
            entry.complete_from(self.in_order.remove(0));
        }
        let rest = self.by_seed.iter().filter(|(_, entry)| !entry.is_taken);
        rest.map(|(&seed, entry)| (seed, entry.reading(per_seed))).collect()
    }

    /// Why rows that were read leave a seed without one.
    pub fn mismatch(&self) -> String {
        if let Some(first) = self.counts_rows_from() {
            let field = self.command.output.seed_field.as_deref().unwrap_or("seed");
            return format!(
                "the output has rows for seed `{first}` on, whatever seed was asked for. Either \
                 `{field}` counts rows: then set `output.seed_field` to a name that no row has, and \
                 rows are matched by order; or the program ignores the seed that it is given"
            );
        }
        let rows: u64 = self.in_order.iter().map(|entry| entry.rows).sum();
        match (self.foreign.as_slice(), self.by_seed.len()) {
            ([], 0) if rows > self.seeds.count => {
                "the batch gave more rows than it has seeds, and they name no seed".to_owned()
            }
            ([], 0) => format!(
                "the batch gave {} for {}, and they name no seed",
                count(rows as usize, "row"),
                count(self.seeds.count as usize, "seed")
            ),
            ([], _) if self.has_loose_lines() => {
                "some rows of the batch name no seed; print it on each, or pick the others with \
                 `output.prefix`"
                    .to_owned()
            }
            ([], _) => "the batch gave no row for some of its seeds".to_owned(),
            (foreign, _) => format!(
                "the output has rows for seed {}, and none for the seed that was asked for; if \
                 that field is not the run's seed, set `output.seed_field` to another name",
                list(foreign)
            ),
        }
    }

    /// Where the seed field starts, if it seems to count the rows. Some of those numbers may be
    /// among the seeds, but their rows would be other seeds' runs.
    fn counts_rows_from(&self) -> Option<u64> {
        let RowNumbering::Counts { first, last } = self.numbering else { return None };
        (first != self.seeds.from && last - first < self.seeds.count).then_some(first)
    }

    /// Where a seed may have several rows, one that names no seed could be part of any. One that only
    /// repeats their fields is a summary.
    fn has_loose_lines(&self) -> bool {
        let is_new = |total: &FieldValues| {
            self.by_seed.values().all(|entry| !entry.positions.contains_key(&total.name))
        };
        let loose = self.in_order.first().filter(|_| self.command.output.per_seed.is_some());
        loose.is_some_and(|loose| loose.fault.is_some() || loose.fields.iter().any(is_new))
    }

    fn is_matched_by_order(&self) -> bool {
        // Beside rows of another seed, one that names no seed could belong to either.
        let is_mixed = self.has_unnamed_rows && !self.foreign.is_empty();
        let names_seeds = !self.by_seed.is_empty() || is_mixed;
        let one_each = self.seeds.count == 1 || self.command.output.per_seed.is_none();
        !names_seeds && one_each && self.in_order.len() as u64 == self.seeds.count
    }
}

impl SeedRows {
    fn new() -> Self {
        let (rows, is_taken, fields, positions, kept, kept_items, fault) = Default::default();
        Self { rows, since: Instant::now(), is_taken, fields, positions, kept, kept_items, fault }
    }

    fn add(&mut self, row: Row, per_seed: Option<PerSeed>) {
        self.rows += 1;
        // The second row changes the outcome, and later ones do not.
        self.is_taken &= self.rows > 2;
        if (self.rows > 1 && per_seed.is_none()) || self.fault.is_some() {
            return;
        }
        let items: usize = row.fields.iter().flat_map(|(_, value)| value).map(items_in).sum();
        if self.kept.len() * self.fields.len() + self.kept_items + items > MOST_VALUES {
            self.fault = Some(too_many_values());
            return;
        }
        if per_seed == Some(PerSeed::All) {
            let metric = |(name, value): (String, Option<Value>)| (name, or_nan(value));
            self.kept.push(row.fields.iter().cloned().map(metric).collect());
            self.kept_items += items;
        }
        for (name, value) in row.fields {
            if self.fields.len() == MOST_FIELDS && !self.positions.contains_key(&name) {
                self.fault =
                    Some(format!("the result has more than {}", count(MOST_FIELDS, "field")));
                return;
            }
            let position = *self.positions.entry(name).or_insert_with_key(|name| {
                self.fields.push(FieldValues { name: name.clone(), values: Combined::default() });
                self.fields.len() - 1
            });
            self.fields[position].values.add(value);
        }
    }

    /// Gives every row the fields that only `other` has, and takes its fault.
    fn complete_from(&mut self, other: Self) {
        self.fault = self.fault.take().or(other.fault);
        for field in other.fields.into_iter().filter(|f| !self.positions.contains_key(&f.name)) {
            let metric = (field.name.clone(), or_nan(field.values.value(None)));
            self.fields.push(field);
            if self.kept.len() * self.fields.len() > MOST_VALUES {
                self.fault = Some(too_many_values());
                return;
            }
            self.kept.iter_mut().for_each(|row| row.push(metric.clone()));
        }
    }

    fn reading(&self, per_seed: Option<PerSeed>) -> SeedResult {
        if self.rows > 1 && per_seed.is_none() {
            return Err(
                "the output has several rows for one seed; pick one with `output.prefix`, \
                 combine them with `output.per_seed: last`, `mean` or `sum`, or keep them with `all`"
                    .to_owned(),
            );
        }
        let metric =
            |field: &FieldValues| (field.name.clone(), or_nan(field.values.value(per_seed)));
        match (&self.fault, per_seed) {
            (Some(fault), _) => Err(fault.clone()),
            (None, Some(PerSeed::All)) => Ok(self.kept.clone()),
            (None, _) => Ok(vec![self.fields.iter().map(metric).collect()]),
        }
    }
}

fn or_nan(value: Option<Value>) -> Value {
    value.unwrap_or(f64::NAN.into())
}

fn items_in(value: &Value) -> usize {
    value.as_list().map_or(0, |items| items.len() + items.iter().map(items_in).sum::<usize>())
}

fn too_many_values() -> String {
    format!("the result has more than {}", count(MOST_VALUES, "value"))
}

/// The one of `seeds` that `text` names. Engines whose only number is a float print seed 7 as `7.0`
/// and a million as `1e+06`, and round a seed above 2^53.
fn own_seed(text: &str, seeds: Seeds) -> Option<u64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let exact = whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'));
    let as_float = seeds.count == 1 && text.parse() == Ok(seeds.from as f64);
    exact.filter(|&seed| seeds.contains(seed)).or(as_float.then_some(seeds.from))
}

/// `None` where the answer rests on a field that the row lacks, as good rows lack `error`.
fn holds(condition: &Expr, names: &KnobValues) -> Option<bool> {
    let either = |a, b, decisive: bool| match (holds(a, names), holds(b, names)) {
        (a, b) if a == Some(decisive) || b == Some(decisive) => Some(decisive),
        (a, b) => a.and(b),
    };
    match condition {
        Expr::And(a, b) => either(a, b, false),
        Expr::Or(a, b) => either(a, b, true),
        Expr::Not(inner) => holds(inner, names).map(|held| !held),
        _ => Some(condition.evaluate(names).ok()?.as_number() != Some(0.0)),
    }
}
