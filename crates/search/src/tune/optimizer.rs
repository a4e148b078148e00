//! The search: rounds of settings, each chosen by what the earlier ones showed, until one is fit to
//! be a finalist.

use sweepgate_core::Rng;
use sweepgate_measure::compare_runs;
use sweepgate_spec::Check;

use super::choose::{Chooser, Scored};
use super::evaluator::{Batch, PlayedSetting, SettingEvaluator};
use super::forecast::{Forecast, WarmStart};
use super::space::{Point, Space};
use crate::Error;

/// Settings that share seeds. More would sharpen differences, and leave fewer seeds for the level.
const BATCH_SIZE: usize = 4;
/// A round is this share of the search so far, so that a long search has few rounds to fit.
const GROWTH: f64 = 0.2;
const SMALLEST_ROUND: u64 = 16;
/// With this many samples, rounds get more seeds and fewer settings: fitting is cubic in samples.
const MANY_SAMPLES: usize = 72;

/// How far a finalist's chance of passing may be below that of the best setting, as a share of it:
/// for the last finalist, early in a search, and once searching costs more than confirming.
const LAST_SHORTFALL: f64 = 0.12;
const EARLY_SHORTFALL: f64 = 0.25;
const LATE_SHORTFALL: f64 = 0.35;
/// The gain in merit needed to replace a leader that has been played, unless fewer knobs change.
const SWITCHING_GAIN: f64 = 0.08;
const UNLIKELY: f64 = 0.25;
/// When the budget is down to one confirmation, anything with this chance gets it.
const LAST_CHANCE: f64 = 0.05;
/// In standard errors. A knob whose effect is under the first is played with its change undone, and
/// again if its effect is then still under the second.
const PLAIN_EFFECT: f64 = 3.0;
const SHOWN_EFFECT: f64 = 1.8;
/// A finalist may cost this much more than the best setting probably does.
const SPARE_COST: f64 = 0.1;
/// The greatest distance from a finalist to an evaluated setting, as a share of each range.
const NEARBY: f64 = 0.15;

pub struct Optimizer<'a> {
    pub evaluator: SettingEvaluator<'a>,
    pub space: Space<'a>,
    pub forecast: Option<Forecast>,
    warm_start: WarmStart,
    rng: Rng,
    leader: Point,
    finalists: Vec<Point>,
}

/// What the search for one finalist has to go by.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// The most runs that the search may have played, from its start, when it names the finalist.
    pub limit: u64,
    /// The correction that the finalist will get.
    pub candidates: usize,
    /// The runs that confirming it will take.
    pub confirmation: u64,
    pub is_last: bool,
}

/// A leader that was played beside itself with each doubtful change undone.
struct Ablation {
    point: Point,
    /// Its sample, which those of `doubtful` follow.
    sample: usize,
    doubtful: Vec<usize>,
}

impl<'a> Optimizer<'a> {
    pub fn new(evaluator: SettingEvaluator<'a>, space: Space<'a>, search_seed: u64) -> Self {
        let (leader, rng) = (space.home(), Rng::new(search_seed, "tune"));
        let (warm_start, finalists) = (WarmStart::default(), Vec::new());
        Self { evaluator, space, forecast: None, warm_start, rng, leader, finalists }
    }

    pub fn next_finalist(&mut self, allowance: Allowance) -> Result<Option<Point>, Error> {
        let Allowance { limit, candidates, confirmation, .. } = allowance;
        let patience = confirmation / 3;
        if self.finalists.is_empty() {
            self.hold_what_breaks_identity(limit)?;
            let batches = self.first_round();
            self.play(batches, limit)?;
        }
        // A failed finalist shows that the forecast was wrong, so it gets new runs before it is
        // believed. After a second, few tries are left, and the search doubles if it can.
        let runs = self.evaluator.search_runs;
        let trusted_from = match self.finalists.len() {
            0 => runs,
            1 => runs + patience,
            _ => runs + runs.min(limit.saturating_sub(runs) / 3).max(patience),
        };
        let mut settle_by = None;
        let mut ablation: Option<Ablation> = None;
        while let Some(forecast) = self.refit(candidates)? {
            let leader = self.lead(&forecast, ablation.as_ref());
            let rivals = self.rivals(&forecast);
            let runs = self.evaluator.search_runs;
            let is_ready = runs >= trusted_from && self.is_likely(&leader, &rivals, allowance);
            let may_polish = is_ready && runs < *settle_by.get_or_insert(runs + patience);
            let vouched =
                ablation.take().filter(|ablation| ablation.covers(&leader.point, &self.space));
            let finalist = vouched.filter(|_| is_ready).and_then(|ablation| {
                let lean = self.without_idle_changes(&leader.point, &ablation, &forecast);
                let is_shown = self.doubtful(&lean, &forecast, SHOWN_EFFECT).is_empty();
                (is_shown || !may_polish).then_some(lean)
            });
            let played = match finalist {
                Some(_) => false,
                None if is_ready && !(may_polish && self.is_wasteful(&leader, &rivals)) => {
                    ablation = self.ablation(&leader.point, &forecast, limit)?;
                    ablation.is_some()
                }
                None => {
                    let batches = self.round(&leader, rivals, &forecast);
                    self.play(batches, limit)?
                }
            };
            let has_hope = forecast.chance(&leader.point) >= LAST_CHANCE;
            self.forecast = Some(forecast);
            if !played {
                return Ok(self.nominate(finalist.or(has_hope.then_some(leader.point))));
            }
        }
        Ok(self.nominate(Some(self.space.home())))
    }

    /// The last finalist; without one, the most promising setting that was played.
    pub fn best_try(&self) -> Point {
        let most_promising = || {
            let forecast = self.forecast.as_ref()?;
            let chooser = Chooser { space: &self.space, ln_chance: &|at| forecast.ln_chance(at) };
            let played =
                self.evaluator.samples.iter().map(|sample| chooser.score(sample.point.clone()));
            played.max_by(|a, b| a.merit.total_cmp(&b.merit)).map(|best| best.point)
        };
        self.finalists.last().cloned().or_else(most_promising).unwrap_or_else(|| self.space.home())
    }

    fn nominate(&mut self, point: Option<Point>) -> Option<Point> {
        let point = point.filter(|point| !self.finalists.contains(point))?;
        self.finalists.push(point.clone());
        // If this finalist fails, it probably moved too little, so the next may move further.
        self.space.thrift /= 2.0;
        Some(point)
    }

    /// `None` if there is nothing to fit: no runs were affordable, or no knob may move.
    fn refit(&mut self, candidates: usize) -> Result<Option<Forecast>, Error> {
        if self.evaluator.samples.is_empty() {
            return Ok(None);
        }
        if let Some(forecast) =
            Forecast::fit(&self.evaluator, candidates, &mut self.warm_start, &mut self.rng)
        {
            return Ok(Some(forecast));
        }
        let runs = self.evaluator.search_runs;
        Err(Error::FailedRuns(match self.evaluator.failures() {
            Some((failed, cause)) => {
                format!(
                    "{failed} of the search's {runs} runs failed, which leaves a gate with none: {cause}"
                )
            }
            None => format!("none of the search's {runs} runs has a value for one of the gates"),
        }))
    }

    /// Only the exact start keeps a gate `identical to` an arm, which no surface could find. So each
    /// knob is moved alone, and held if that breaks the identity.
    fn hold_what_breaks_identity(&mut self, limit: u64) -> Result<(), Error> {
        let (plan, home) = (self.evaluator.plan, self.space.home());
        let gates_of = |&id: &usize| plan.cells[id].gates.iter().map(move |gate| (id, gate));
        let gates = self.evaluator.tuned.iter().flat_map(gates_of);
        let pairs: Vec<(usize, usize)> = gates
            .filter(|(_, gate)| matches!(plan.gates[gate.gate].check, Check::Identical(_)))
            .filter_map(|(id, gate)| Some((id, (*gate.targets.first()?)?)))
            .collect();
        let far = |knob: usize| self.space.moved(&home, knob, f64::from(home[knob] < 0.5));
        let points = std::iter::once(home.clone()).chain((0..home.len()).map(far)).collect();
        let batch = Batch { points, seeds: 4 };
        if pairs.is_empty() || self.evaluator.cost(&batch) > limit {
            return Ok(());
        }
        self.evaluator.explore(&self.space, &[batch])?;
        let ignore = |name: &str| plan.ignores(name);
        let is_identical = |sample: &PlayedSetting| {
            pairs.iter().all(|&(own, other)| {
                let [own, other] = [own, other].map(|id| &sample.cell_set.member(id).table);
                compare_runs(own, other, own.seeds(), ignore).differing.is_empty()
            })
        };
        let kept: Vec<bool> = self.evaluator.samples.drain(..).map(|s| is_identical(&s)).collect();
        for (axis, &keeps) in self.space.axes.iter_mut().zip(&kept[1..]) {
            axis.held = kept[0] && !keeps;
        }
        Ok(())
    }

    fn first_round(&mut self) -> Vec<Batch> {
        let knobs = self.space.free().len();
        if knobs == 0 {
            return Vec::new();
        }
        let count = (3 * knobs / 2 + 3).next_multiple_of(BATCH_SIZE).max(2 * BATCH_SIZE);
        let mut points = vec![self.space.home()];
        points.extend(self.space.spread(count - 1, &mut self.rng));
        points
            .chunks(BATCH_SIZE)
            .map(|points| Batch { points: points.to_vec(), seeds: 2 })
            .collect()
    }

    /// The setting that the search would pick now.
    fn lead(&mut self, forecast: &Forecast, ablation: Option<&Ablation>) -> Scored {
        // The same setting on the same blocks would fail again.
        let is_spent = |at: &[f64]| self.finalists.iter().any(|old| distance(old, at) < 0.01);
        let ln_chance = |at: &[f64]| forecast.ln_chance(at) - if is_spent(at) { 1.0 } else { 0.0 };
        let chooser = Chooser { space: &self.space, ln_chance: &ln_chance };
        let exact = chooser.best(&self.starts(), &mut self.rng);
        let new = chooser.rounded(&exact, &mut self.rng);
        let changes = |scored: &Scored| self.space.changed(&scored.point).len();
        let raced = ablation.map(|ablation| chooser.score(ablation.point.clone()));
        let stays =
            |old: &Scored| old.merit + SWITCHING_GAIN >= new.merit && changes(old) <= changes(&new);
        let leader = raced.filter(stays).unwrap_or(new);
        self.leader.clone_from(&leader.point);
        leader
    }

    /// The best setting in each of several draws from the posterior (Thompson sampling).
    fn rivals(&mut self, forecast: &Forecast) -> Vec<Scored> {
        let starts = self.starts();
        let rival = |_| {
            let ln_chance = forecast.imagine(&mut self.rng);
            Chooser { space: &self.space, ln_chance: &ln_chance }.best(&starts, &mut self.rng)
        };
        (0..2 * BATCH_SIZE).map(rival).collect()
    }

    fn starts(&self) -> Vec<Point> {
        let played =
            self.evaluator.samples.iter().rev().take(MANY_SAMPLES).map(|sample| &sample.point);
        played.chain([&self.leader]).cloned().collect()
    }

    fn chance(&self, scored: &Scored) -> f64 {
        libm::exp(scored.merit + self.space.cost(&scored.point))
    }

    /// The shortfall shrinks about as one over the runs played, so more runs stop paying when it is
    /// their share of what a failed confirmation costs.
    fn is_likely(&self, leader: &Scored, rivals: &[Scored], allowance: Allowance) -> bool {
        let runs = self.evaluator.search_runs;
        let may_retry = !allowance.is_last && runs + 2 * allowance.confirmation <= allowance.limit;
        let worth = runs as f64 / (2.0 * allowance.confirmation as f64);
        let shortfall =
            if may_retry { worth.clamp(EARLY_SHORTFALL, LATE_SHORTFALL) } else { LAST_SHORTFALL };
        let best = rivals.iter().map(|rival| self.chance(rival)).fold(0.0, f64::max);
        self.chance(leader) >= (best * (1.0 - shortfall)).max(UNLIKELY)
    }

    /// Whether the leader changes the knobs more than the best setting probably needs to.
    fn is_wasteful(&self, leader: &Scored, rivals: &[Scored]) -> bool {
        let costs = rivals.iter().map(|rival| self.space.cost(&rival.point));
        self.space.cost(&leader.point) > costs.sum::<f64>() / rivals.len() as f64 + SPARE_COST
    }

    /// The changes whose effect is under `effect` standard errors.
    fn doubtful(&self, point: &[f64], forecast: &Forecast, effect: f64) -> Vec<usize> {
        let mut changed = self.space.changed(point);
        changed.retain(|&knob| {
            let undone = self.space.put_back(point, knob);
            self.space.allows(&undone) && forecast.difference_shown(&undone, point) < effect
        });
        changed
    }

    /// Plays the leader beside itself with each doubtful change undone, and on some seeds of its own.
    fn ablation(
        &mut self,
        point: &Point,
        seen: &Forecast,
        limit: u64,
    ) -> Result<Option<Ablation>, Error> {
        let doubtful = self.doubtful(point, seen, PLAIN_EFFECT);
        let undone = doubtful.iter().map(|&knob| self.space.put_back(point, knob));
        let points: Vec<Point> = std::iter::once(point.clone()).chain(undone).collect();
        let seeds = (self.round_size() / 4).max(4);
        let sample = self.evaluator.samples.len();
        let own = Batch { points: vec![point.clone()], seeds: seeds * 3 / 2 };
        let played = self.play(vec![Batch { points, seeds }, own], limit)?;
        let is_whole = self.evaluator.samples.len() > sample + doubtful.len();
        let doubtful = if is_whole { doubtful } else { Vec::new() };
        Ok(played.then(|| Ablation { point: point.clone(), sample, doubtful }))
    }

    /// Undoes each change that made no difference at all, seed for seed.
    fn without_idle_changes(
        &self,
        point: &Point,
        ablation: &Ablation,
        forecast: &Forecast,
    ) -> Point {
        let tested = ablation.doubtful.iter().zip(ablation.sample + 1..);
        let idle = tested.filter(|&(_, undone)| forecast.are_twins(ablation.sample, undone));
        let lean = idle.fold(point.clone(), |lean, (&knob, _)| self.space.put_back(&lean, knob));
        if self.space.allows(&lean) { lean } else { point.clone() }
    }

    fn round(&mut self, leader: &Scored, rivals: Vec<Scored>, forecast: &Forecast) -> Vec<Batch> {
        let count =
            if self.evaluator.samples.len() < MANY_SAMPLES { 2 * BATCH_SIZE } else { BATCH_SIZE };
        // A posterior draw in which nothing passes does not say where to look.
        let hopeful = rivals.into_iter().filter(|rival| self.chance(rival) >= LAST_CHANCE);
        let mut points: Vec<Point> = hopeful.map(|rival| rival.point).collect();
        let is_promising = self.chance(leader) >= UNLIKELY;
        if is_promising {
            points.insert(0, leader.point.clone());
            points.truncate(count);
        } else {
            points.truncate(count / 2);
        }
        points.extend(self.scouts(count - points.len(), forecast));
        let seeds = self.round_size() / points.len() as u64;
        // Near a pass, the overall level matters more than differences, and that takes more seeds.
        let alone = is_promising || !self.evaluator.plan.is_seeded() || forecast.has_bare_rate();
        let batch_size = if alone && self.evaluator.fixed.is_empty() { 1 } else { BATCH_SIZE };
        points.chunks(batch_size).map(|points| Batch { points: points.to_vec(), seeds }).collect()
    }

    /// The model's own uncertainty is greatest in the corners and ignores a wrong model. So exploration
    /// alternates between points near the best ones played and points anywhere inside the ranges.
    fn scouts(&mut self, count: usize, forecast: &Forecast) -> Vec<Point> {
        let played =
            self.evaluator.samples.iter().map(|s| (forecast.ln_chance(&s.point), &s.point));
        let mut played: Vec<(f64, &Point)> = played.collect();
        played.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rng = &mut self.rng;
        let scout = |index: usize| {
            let centre = played[rng.below(played.len().min(3))].1;
            let inside = |place: &f64| {
                let anywhere = rng.uniform().midpoint(rng.uniform());
                place + if index.is_multiple_of(2) { 0.5 } else { 1.0 } * (anywhere - place)
            };
            let point = self.space.settle(&centre.iter().map(inside).collect::<Point>());
            if self.space.allows(&point) { point } else { centre.clone() }
        };
        (0..count).map(scout).collect()
    }

    /// In runs of each tuned cell.
    fn round_size(&self) -> u64 {
        let so_far = self.evaluator.search_runs / self.evaluator.tuned.len() as u64;
        SMALLEST_ROUND.max((GROWTH * so_far as f64) as u64)
    }

    /// Plays as much of a round as `limit` allows. Returns whether that was anything.
    fn play(&mut self, mut batches: Vec<Batch>, limit: u64) -> Result<bool, Error> {
        let mut left = limit.saturating_sub(self.evaluator.search_runs);
        batches.retain_mut(|batch| {
            // A setting played twice on one seed would pass for a run without noise.
            let mut seen = Vec::new();
            batch.points.retain(|point| {
                let values = self.space.values(point);
                let is_new = !seen.contains(&values);
                seen.push(values);
                is_new
            });
            batch.seeds = batch.seeds.min(left / self.evaluator.runs_per_seed(batch.points.len()));
            left -= if batch.seeds >= 2 { self.evaluator.cost(batch) } else { 0 };
            batch.seeds >= 2
        });
        if !batches.is_empty() {
            self.evaluator.explore(&self.space, &batches)?;
        }
        Ok(!batches.is_empty())
    }
}

impl Ablation {
    fn covers(&self, point: &[f64], space: &Space) -> bool {
        let tested = space.changed(&self.point);
        let is_tested = |knob: &usize| {
            tested.contains(knob) && (point[*knob] - self.point[*knob]).abs() <= NEARBY
        };
        space.changed(point).iter().all(is_tested)
    }
}

/// The largest gap in any knob.
fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
