//! Plays values of the knob on one set of seeds, and keeps what each gave.

use sweepgate_core::RunTable;
use sweepgate_core::text::count;
use sweepgate_measure::{Estimator, Evaluator, LEVEL, Pair, Slice, StatColumn, StatValue, audit};
use sweepgate_spec::{Cell, Expr, Seeds, Summary};
use sweepgate_stats::Pairing;

use super::problem::{Counterpart, Line, usage};
use super::{FORMAT, Level, Stage, Trace};
use crate::{Error, Runner, Trial};

pub(super) struct LineEvaluator<'a> {
    pub line: &'a Line<'a>,
    seeds: Seeds,
    counterpart: Option<Counterpart<'a>>,
    /// By ascending value.
    points: Vec<PlayedValue>,
    /// One for each setting played; values that give the game the same knobs share one.
    samples: Vec<(Trial, Measurement)>,
}

/// Positions in [`LineEvaluator::samples`].
struct PlayedValue {
    value: f64,
    own: usize,
    counterpart: Option<usize>,
}

/// The stat on every seed of one setting.
pub(super) struct Measurement {
    pub estimate: StatValue,
    /// One for each seed.
    pub scores: Vec<f64>,
    pub slice: Slice,
    /// The runs that failed or lack a value.
    lost: usize,
    cell: Cell,
    table: RunTable,
}

impl<'a> LineEvaluator<'a> {
    pub fn new(line: &'a Line<'a>, seeds: Seeds, counterpart: Option<Counterpart<'a>>) -> Self {
        Self { line, seeds, counterpart, points: Vec::new(), samples: Vec::new() }
    }

    /// Plays, in one round, those of `values` that are new.
    pub fn play(&mut self, runner: &mut dyn Runner, values: &[f64]) -> Result<(), Error> {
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
            self.points.insert(position, PlayedValue { value, own, counterpart });
        }
        if trials.is_empty() {
            return Ok(());
        }
        let tables = runner.play(&trials)?;
        for ((trial, (cell, name)), table) in trials.into_iter().zip(cells).zip(tables) {
            self.samples.push((trial, Measurement::new(line, cell, &name, table)?));
        }
        Ok(())
    }

    /// The values played so far, ascending.
    pub fn values(&self) -> Vec<f64> {
        self.points.iter().map(|point| point.value).collect()
    }

    /// The sample at `value`, which has been played.
    pub fn at(&self, value: f64) -> &Measurement {
        &self.samples[self.point(value).own].1
    }

    pub fn counterpart_at(&self, value: f64) -> Option<&Measurement> {
        self.point(value).counterpart.map(|sample| &self.samples[sample].1)
    }

    /// The stat at `to` less that at `from`, up to the cap.
    pub fn change(&self, [from, to]: [f64; 2]) -> Estimator {
        let [from, to] = [from, to].map(|value| self.at(value).slice.clone().up_to_the_cap());
        Pair::new(to, from).contrast(1.0)
    }

    pub fn pairing(&self) -> Pairing {
        if self.line.plan.is_seeded() { Pairing::Paired } else { Pairing::Unpaired }
    }

    /// What this evaluator searched and `fresh` confirmed, with the `target` that each had at each value.
    pub fn trace(
        &self,
        fresh: &Self,
        target: impl Fn(&Self, f64) -> Option<f64>,
    ) -> Result<Trace, Error> {
        let Line { plan, knob, stat, range, .. } = self.line;
        let played = || self.samples.iter().chain(&fresh.samples).map(|(_, played)| played);
        let cells: Vec<_> = played().map(|played| (&played.cell, &played.table)).collect();
        audit(plan, &[stat], &cells).map_err(Error::Usage)?;
        let stage = |evaluator: &Self| {
            let level = |value| Level {
                value,
                estimate: evaluator.at(value).estimate,
                target: target(evaluator, value),
            };
            Stage {
                seeds: evaluator.seeds,
                levels: evaluator.values().into_iter().map(level).collect(),
            }
        };
        let metric = match (&stat.summary, &stat.of) {
            (Summary::Rate | Summary::Ratio(_), _) => None,
            (_, Expr::Name(name)) => plan.metric(name),
            _ => None,
        };
        Ok(Trace {
            format: FORMAT,
            knob: (*knob).to_owned(),
            stat: stat.to_string(),
            arm: self.line.arm(),
            range: [range.low, range.high],
            runs: [self, fresh]
                .iter()
                .map(|evaluator| evaluator.seeds.count * evaluator.samples.len() as u64)
                .sum(),
            search: stage(self),
            confirmation: stage(fresh),
            knob_unit: plan.knobs.unit(knob),
            stat_unit: metric.map(|metric| metric.unit.clone()).unwrap_or_default(),
            is_rate: self.samples.iter().all(|(_, sample)| sample.slice.is_rate()),
            failed: played().map(|played| played.lost).sum(),
        })
    }

    fn point(&self, value: f64) -> &PlayedValue {
        &self.points[self.points.partition_point(|point| point.value < value)]
    }
}

impl Measurement {
    /// A lost run could hide the very thing searched for, so only as many are allowed as `max_failed`
    /// says. The interval of a rate or a quantile takes each as the worst case.
    fn new(line: &Line, cell: Cell, name: &str, table: RunTable) -> Result<Self, Error> {
        let (stat, runs) = (&line.stat, count(table.len(), "run"));
        let rows: Vec<usize> = (0..table.len()).collect();
        let slice = StatColumn::new(&Evaluator::new(line.plan, &cell, &table), stat).slice(&rows);
        let lost = slice.lost().count();
        if lost == rows.len() {
            audit(line.plan, &[stat], &[(&cell, &table)]).map_err(Error::Usage)?;
        }
        // The search's smaller sample keeps the allowance of a whole one.
        let is_allowed = line.plan.allows_failures(lost, line.size) && lost < rows.len();
        if let Some(first) = slice.lost().next().filter(|_| !is_allowed) {
            let beyond =
                if line.plan.max_failed > 0.0 { ", more than `max_failed` allows" } else { "" };
            return Err(Error::FailedRuns(match table.failures().first_key_value() {
                Some((seed, failure)) => format!(
                    "{lost} of {runs} failed at {name}{beyond}, so the search has no answer; on \
                     seed {seed}: {}",
                    failure.cause,
                ),
                None => format!(
                    "{lost} of {runs} gave `{stat}` no {} at {name}, the first on seed {first}, so \
                     the search has no answer",
                    if slice.is_rate() { "true or false value" } else { "finite number" },
                ),
            }));
        }
        let scores = slice.scores(rows.len());
        let slice = if slice.counts_runs() { slice } else { slice.without_lost() };
        let estimate = slice.estimator().estimate(LEVEL);
        if !estimate.value.is_finite() {
            return usage(format!("`{stat}` has no value at {name}, where it divides by zero"));
        }
        Ok(Self { estimate, scores, slice, lost, cell, table })
    }
}
