//! Plays values of the knob on one set of seeds, and keeps what each gave.

use sweepgate_core::RunTable;
use sweepgate_core::text::count;
use sweepgate_measure::{
    Estimator, GroupKey, LEVEL, Pair, PoolCell, Slice, StatValue, audit, split,
};
use sweepgate_spec::{Cell, CellId, Expr, Grouping, Seeds, Summary};
use sweepgate_stats::Pairing;

use super::problem::{Counterpart, LineProblem, usage};
use super::{FORMAT, SearchLevel, Stage, Trace};
use crate::{Error, Runner, Trial};

pub(super) struct LineEvaluator<'a> {
    pub line: &'a LineProblem<'a>,
    seeds: Seeds,
    counterpart: Option<&'a Counterpart>,
    /// The counterpart's stat, if its runs are an earlier build's.
    recorded: Option<PlayedStat>,
    /// By ascending value.
    points: Vec<PlayedValue>,
    /// One for each setting played; values that give the game the same knobs share one.
    samples: Vec<(Vec<Trial>, PlayedStat)>,
}

/// Positions in [`LineEvaluator::samples`].
struct PlayedValue {
    value: f64,
    own: usize,
    counterpart: Option<usize>,
}

/// The stat on every seed of one setting.
pub(super) struct PlayedStat {
    pub estimate: StatValue,
    /// One for each seed.
    pub scores: Vec<f64>,
    pub slice: Slice,
    /// The runs that failed or lack a value.
    lost: usize,
    cells: Vec<(Cell, RunTable)>,
}

impl<'a> LineEvaluator<'a> {
    pub fn new(
        line: &'a LineProblem<'a>,
        seeds: Seeds,
        counterpart: Option<&'a Counterpart>,
    ) -> Self {
        Self { line, seeds, counterpart, recorded: None, points: Vec::new(), samples: Vec::new() }
    }

    /// Plays, in one round, those of `values` that are new.
    pub fn play(&mut self, runner: &mut dyn Runner, values: &[f64]) -> Result<(), Error> {
        let line = self.line;
        let is_recorded = |it: &&Counterpart| !line.plan.is_played(&line.plan.cells[it.cells[0]]);
        let recorded = self.counterpart.filter(is_recorded);
        if let Some(Counterpart { cells, .. }) = recorded.filter(|_| self.recorded.is_none()) {
            let read = |&id: &CellId| Ok((line.plan.cells[id].clone(), runner.recorded(id)?));
            let runs = cells.iter().map(read).collect::<Result<_, Error>>()?;
            self.recorded =
                Some(PlayedStat::new(line, runs, &format!("`{}`", line.plan.name_of(cells)))?);
        }
        let (mut trials, mut cells) = (Vec::<Vec<Trial>>::new(), Vec::new());
        let mut place = |cell: Vec<Cell>, name: String| {
            let trial_of = |cell| Trial { setting: line.plan.setting(cell), seeds: self.seeds };
            let trial: Vec<Trial> = cell.iter().map(trial_of).collect();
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
            let own = place(line.vary(&line.cells, value)?, at.clone());
            let counterpart = match self.counterpart.filter(|_| recorded.is_none()) {
                None => None,
                Some(Counterpart { cells, follows: true }) => {
                    Some(place(line.vary(cells, value)?, format!("{at} in the target arm")))
                }
                Some(Counterpart { cells, .. }) => {
                    let name = format!("`{}`", line.plan.name_of(cells));
                    Some(place(cells.iter().map(|&id| line.plan.cells[id].clone()).collect(), name))
                }
            };
            self.points.insert(position, PlayedValue { value, own, counterpart });
        }
        if trials.is_empty() {
            return Ok(());
        }
        let mut tables = runner.play(&trials.concat())?.into_iter();
        for (trials, (cells, name)) in trials.into_iter().zip(cells) {
            let played = cells.into_iter().zip(&mut tables).collect();
            self.samples.push((trials, PlayedStat::new(line, played, &name)?));
        }
        Ok(())
    }

    /// The values played so far, ascending.
    pub fn values(&self) -> Vec<f64> {
        self.points.iter().map(|point| point.value).collect()
    }

    /// The sample at `value`, which has been played.
    pub fn at(&self, value: f64) -> &PlayedStat {
        &self.samples[self.point(value).own].1
    }

    pub fn counterpart_at(&self, value: f64) -> Option<&PlayedStat> {
        self.point(value)
            .counterpart
            .map(|sample| &self.samples[sample].1)
            .or(self.recorded.as_ref())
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
        let LineProblem { plan, knob, stat, range, .. } = self.line;
        let played = || self.samples.iter().chain(&fresh.samples).map(|(_, played)| played);
        let cells: Vec<_> =
            played().flat_map(|played| &played.cells).map(|(cell, table)| (cell, table)).collect();
        audit(plan, stat.exprs(), &cells).map_err(Error::Usage)?;
        let stage = |evaluator: &Self| {
            let level = |value| SearchLevel {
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
            over: self.line.over(),
            runs: cells.iter().map(|(_, table)| table.run_count() as u64).sum(),
            search: stage(self),
            confirmation: stage(fresh),
            knob_unit: plan.knobs.unit(knob),
            stat_unit: metric.map(|metric| metric.unit.clone()).unwrap_or_default(),
            is_rate: plan.is_share(stat)
                || self.samples.iter().all(|(_, sample)| sample.slice.is_rate()),
            failed: played().map(|played| played.lost).sum(),
        })
    }

    fn point(&self, value: f64) -> &PlayedValue {
        &self.points[self.points.partition_point(|point| point.value < value)]
    }
}

impl PlayedStat {
    /// A lost run could hide the very thing searched for, so only as many are allowed as `max_failed`
    /// says. The interval of a rate or a quantile takes each as the worst case.
    fn new(line: &LineProblem, cells: Vec<(Cell, RunTable)>, name: &str) -> Result<Self, Error> {
        let (plan, stat, seeds) = (line.plan, &line.stat, cells[0].1.distinct_seeds());
        let runs = count(seeds.len() * cells.len(), "run");
        let pool = cells.iter().map(|(cell, table)| PoolCell::whole(cell, table)).collect();
        let groups =
            split(plan, stat, &Grouping::default(), &[pool]).map_err(Error::Usage)?.remove(0);
        let slice = groups.slice(&GroupKey::default());
        let lost: usize = groups.lost.iter().map(|[lost, _]| lost).sum();
        if slice.lost().count() == slice.len() {
            let cells: Vec<_> = cells.iter().map(|(cell, table)| (cell, table)).collect();
            audit(plan, stat.exprs(), &cells).map_err(Error::Usage)?;
        }
        // The search's smaller sample keeps the allowance of a whole one.
        let is_allowed = groups
            .lost
            .iter()
            .all(|&[lost, of]| plan.allows_failures(lost, line.size.max(of as u64)) && lost < of);
        if let Some(first) = slice.lost().next().filter(|_| !is_allowed) {
            let beyond =
                if line.plan.max_failed > 0.0 { ", more than `max_failed` allows" } else { "" };
            return Err(Error::FailedRuns(
                match cells.iter().find_map(|(_, table)| table.failures().first_key_value()) {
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
                },
            ));
        }
        let scores = slice.scores(&seeds, seeds.len());
        let slice = if slice.counts_runs() { slice } else { slice.without_lost() };
        let estimate = slice.estimator().estimate(LEVEL);
        if !estimate.value.is_finite() {
            let why =
                if slice.is_empty() { "no run meets its condition" } else { "it divides by zero" };
            return usage(format!("`{stat}` has no value at {name}, where {why}"));
        }
        Ok(Self { estimate, scores, slice, lost, cells })
    }
}
