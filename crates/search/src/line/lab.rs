//! Plays values of the knob on one set of seeds, and keeps what each gave.

use sweepgate_core::RunTable;
use sweepgate_core::text::{count, did_you_mean, list};
use sweepgate_gates::{Evaluator, Gathered, LEVEL, Measured, StatValue};
use sweepgate_spec::{Cell, Expr, Seeds, Summary};
use sweepgate_stats::{Contrast, Pairing, contrast};

use super::question::{Counterpart, Line, usage};
use super::{FORMAT, Level, Stage, Trace};
use crate::{Error, Player, Trial};

pub(super) struct Lab<'a> {
    pub line: &'a Line<'a>,
    seeds: Seeds,
    counterpart: Option<Counterpart<'a>>,
    /// By ascending value.
    points: Vec<Point>,
    /// One for each setting played; values that give the game the same knobs share one.
    samples: Vec<(Trial, Sample)>,
}

/// Positions in [`Lab::samples`].
struct Point {
    value: f64,
    own: usize,
    counterpart: Option<usize>,
}

/// The stat on every seed of one setting.
pub(super) struct Sample {
    pub estimate: StatValue,
    pub scores: Vec<f64>,
    gathered: Gathered,
    is_rate: bool,
}

impl<'a> Lab<'a> {
    pub fn new(line: &'a Line<'a>, seeds: Seeds, counterpart: Option<Counterpart<'a>>) -> Self {
        Self { line, seeds, counterpart, points: Vec::new(), samples: Vec::new() }
    }

    /// Plays, in one round, those of `values` that are new.
    pub fn play(&mut self, player: &mut dyn Player, values: &[f64]) -> Result<(), Error> {
        let line = self.line;
        let (mut trials, mut cells): (Vec<Trial>, Vec<(Cell, String)>) = Default::default();
        let mut place = |cell: Cell, name: String| {
            let trial = Trial { setting: line.plan.setting(&cell), seeds: self.seeds };
            let mut known = self.samples.iter().map(|(trial, _)| trial).chain(&trials);
            known.position(|known| *known == trial).unwrap_or_else(|| {
                trials.push(trial);
                cells.push((cell, name));
                self.samples.len() + trials.len() - 1
            })
        };
        for &value in values {
            let Err(position) = self.points.binary_search_by(|p| p.value.total_cmp(&value)) else {
                continue;
            };
            let at = format!("`{}` {value}", line.knob);
            let own = place(line.vary(line.cell, value)?, at.clone());
            let counterpart = match self.counterpart {
                None => None,
                Some(Counterpart { cell, follows: true }) => {
                    Some(place(line.vary(cell, value)?, format!("{at} in the target arm")))
                }
                Some(Counterpart { cell, .. }) => {
                    Some(place(cell.clone(), format!("`{}`", cell.name)))
                }
            };
            self.points.insert(position, Point { value, own, counterpart });
        }
        if trials.is_empty() {
            return Ok(());
        }
        let tables = player.play(&trials)?;
        for ((trial, (cell, name)), table) in trials.into_iter().zip(cells).zip(tables) {
            self.samples.push((trial, Sample::new(line, &cell, &name, &table)?));
        }
        Ok(())
    }

    /// The values played so far, ascending.
    pub fn values(&self) -> Vec<f64> {
        self.points.iter().map(|point| point.value).collect()
    }

    /// The sample at `value`, which has been played.
    pub fn at(&self, value: f64) -> &Sample {
        &self.samples[self.point(value).own].1
    }

    pub fn counterpart_at(&self, value: f64) -> Option<&Sample> {
        self.point(value).counterpart.map(|sample| &self.samples[sample].1)
    }

    /// `a - scale * b`; `None` for `min` and `max`.
    pub fn contrast(&self, a: &Sample, b: &Sample, scale: f64) -> Option<Contrast> {
        Some(contrast(a.gathered.sample()?, b.gathered.sample()?, scale, self.pairing(), 1))
    }

    pub fn pairing(&self) -> Pairing {
        if self.line.plan.is_seeded() { Pairing::Paired } else { Pairing::Unpaired }
    }

    /// What this lab searched and `fresh` confirmed, with the `target` that each had at each value.
    pub fn trace(&self, fresh: &Self, target: impl Fn(&Self, f64) -> Option<f64>) -> Trace {
        let Line { plan, knob, stat, range, .. } = self.line;
        let stage = |lab: &Self| {
            let level = |value| Level {
                value,
                estimate: lab.at(value).estimate,
                target: target(lab, value),
            };
            Stage { seeds: lab.seeds, levels: lab.values().into_iter().map(level).collect() }
        };
        let metric = match (&stat.summary, &stat.of) {
            (Summary::Rate | Summary::Ratio(_), _) => None,
            (_, Expr::Name(name)) => plan.metric(name),
            _ => None,
        };
        Trace {
            format: FORMAT,
            knob: (*knob).to_owned(),
            stat: stat.to_string(),
            arm: self.line.arm(),
            range: [range.low, range.high],
            runs: [self, fresh].iter().map(|lab| lab.seeds.count * lab.samples.len() as u64).sum(),
            search: stage(self),
            confirmation: stage(fresh),
            knob_unit: plan.knobs.unit(knob),
            stat_unit: metric.map(|metric| metric.unit.clone()).unwrap_or_default(),
            is_rate: self.samples.iter().all(|(_, sample)| sample.is_rate),
        }
    }

    fn point(&self, value: f64) -> &Point {
        &self.points[self.points.partition_point(|point| point.value < value)]
    }
}

impl Sample {
    /// Leaving a run out could hide the very thing searched for, so every run must have a value.
    fn new(line: &Line, cell: &Cell, name: &str, table: &RunTable) -> Result<Self, Error> {
        let (stat, runs) = (&line.stat, count(table.len(), "run"));
        if let Some((seed, failure)) = table.failures().first_key_value() {
            return Err(Error::FailedRuns(format!(
                "{} of {runs} failed at {name}, so the search has no answer; on seed {seed}: {}",
                table.failures().len(),
                failure.cause,
            )));
        }
        let evaluator = Evaluator::new(line.plan, cell, table);
        let measured = Measured::new(&evaluator, stat);
        let rows: Vec<usize> = (0..table.len()).collect();
        let lacking: Vec<usize> =
            (0..table.len()).filter(|&row| !measured.has(table, row)).collect();
        if lacking.len() == rows.len() {
            check_names(line, &evaluator)?;
        }
        if let Some(&row) = lacking.first() {
            return Err(Error::FailedRuns(format!(
                "{} of {runs} gave `{stat}` no {} at {name}, the first on seed {}, so the search \
                 has no answer",
                lacking.len(),
                if measured.is_rate() { "true or false value" } else { "finite number" },
                table.seeds()[row],
            )));
        }
        let reading = measured.read(table, &rows, LEVEL);
        if !reading.value.is_finite() {
            return usage(format!("`{stat}` has no value at {name}, where it divides by zero"));
        }
        Ok(Self {
            estimate: reading.into(),
            scores: measured.gather(&rows).into_scores(),
            gathered: measured.gather(&rows),
            is_rate: measured.is_rate(),
        })
    }
}

/// A command's metrics are unknown until it has run, so a misspelt one shows only now.
fn check_names(line: &Line, evaluator: &Evaluator) -> Result<(), Error> {
    let printed: Vec<&str> = evaluator.table().columns().iter().map(|c| c.name.as_str()).collect();
    for name in line.stat.arguments().flat_map(Expr::names) {
        let is_known = printed.contains(&name)
            || line.plan.metric(name).is_some()
            || evaluator.knobs().contains_key(name);
        if !is_known {
            let help =
                did_you_mean(name, &printed).unwrap_or(format!("the runs have {}", list(&printed)));
            return usage(format!("unknown metric `{name}`; {help}"));
        }
    }
    Ok(())
}
