//! The search: rounds of settings, each chosen by what the earlier ones showed, until one is fit to
//! be a finalist.

use sweepgate_core::Rng;

use super::choose::{Chooser, Scored, distance};
use super::evaluator::{Batch, SettingEvaluator};
use super::forecast::{Forecast, Forecaster};
use super::power::ln_chance_of;
use super::space::{Point, Space};
use crate::Error;

/// Settings that share seeds. More would sharpen differences, and leave fewer seeds for the level.
const BATCH_SIZE: usize = 4;
/// How much of each range the first round covers on either side of the start, if there are many cells.
/// Further out most heroes or levels are always won or lost, which shows no slope.
const FIRST_REACH: f64 = 0.25;
/// A round is this share of the search so far, so that a long search has few rounds to fit.
const GROWTH: f64 = 0.25;
const SMALLEST_ROUND: u64 = 16;
/// The least and the most by which a finalist's chance may fall short of the best setting's, as a
/// share of it.
const SHORTFALL: [f64; 2] = [0.12, 0.35];
const UNLIKELY: f64 = 0.25;
/// When the budget is down to one confirmation, anything with this chance gets it.
const LAST_CHANCE: f64 = 0.05;
/// The greatest distance from a finalist to the last leader played, as a share of each range.
const NEARBY: f64 = 0.15;

pub struct Optimizer<'a> {
    pub evaluator: SettingEvaluator<'a>,
    pub space: Space<'a>,
    pub forecast: Option<Forecast>,
    forecaster: Forecaster,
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
    pub is_last: bool,
}

impl<'a> Optimizer<'a> {
    pub fn new(evaluator: SettingEvaluator<'a>, space: Space<'a>, search_seed: u64) -> Self {
        let (leader, rng) = (space.home(), Rng::new(search_seed, "tune"));
        let (forecaster, finalists) = (Forecaster::default(), Vec::new());
        Self { evaluator, space, forecast: None, forecaster, rng, leader, finalists }
    }

    pub fn next_finalist(&mut self, allowance: Allowance) -> Result<Option<Point>, Error> {
        let (limit, patience) = (allowance.limit, self.evaluator.confirmation_runs() / 3);
        if self.finalists.is_empty() {
            self.hold_what_breaks_identity(limit)?;
            let batches = self.first_round(limit);
            self.play(batches, limit)?;
        }
        if self.evaluator.samples.is_empty() {
            return Ok(self.nominate(Some(self.space.home())));
        }
        // A failed finalist shows that the forecast was wrong, so it gets new runs before it is
        // believed. After a second, few tries are left, and the search doubles if it can.
        let runs = self.evaluator.search_runs;
        let trusted_from = match self.finalists.len() {
            0 => runs,
            1 => runs + patience,
            _ => runs + runs.min(limit.saturating_sub(runs) / 3).max(patience),
        };
        let (mut settle_by, mut tested) = (None, None::<Point>);
        loop {
            let forecast =
                self.forecaster.fit(&self.evaluator, allowance.candidates, &mut self.rng)?;
            let played = self.evaluator.samples.iter().rev().take(72).map(|sample| &sample.point);
            let starts: Vec<Point> = played.chain([&self.leader]).cloned().collect();
            let (weight, runs) = (self.weight(&forecast), self.evaluator.search_runs);
            let rivals = self.rivals(&forecast, &starts, weight);
            let scores = |at: &[f64]| forecast.scores(at);
            let chooser =
                Chooser { space: &self.space, scores: &scores, spent: &self.finalists, weight };
            let leader = chooser.best(&starts, &mut self.rng);
            let finalist = chooser.rounded(&leader).point;
            self.leader.clone_from(&leader.point);

            let is_likely = runs >= trusted_from && self.is_likely(&leader, &rivals, allowance);
            let may_race = is_likely && runs < *settle_by.get_or_insert(runs + patience);
            let least = self.least_change(&forecast, &starts, weight);
            let doubtful = self.doubtful(&finalist, least.as_ref(), &forecast);
            let doubtful = if may_race { doubtful } else { Vec::new() };
            let is_tested = tested.as_ref().is_some_and(|at| distance(at, &finalist) <= NEARBY);
            let batches = match is_likely {
                true if is_tested && doubtful.is_empty() => Vec::new(),
                true => self.race(&finalist, doubtful),
                false => self.round(&leader, least.into_iter().chain(rivals).collect(), &forecast),
            };
            let has_hope = leader.chance >= LAST_CHANCE && share_under(&leader, LAST_CHANCE) == 0.0;
            tested = (leader.chance >= UNLIKELY).then_some(leader.point);
            self.forecast = Some(forecast);
            if !self.play(batches, limit)? {
                return Ok(self.nominate(has_hope.then_some(finalist)));
            }
        }
    }

    /// The last finalist. Without one, the setting played that has a chance with most targets: a
    /// compromise with one that cannot be met would miss the others too.
    pub fn best_try(&self) -> Point {
        let most_promising = |forecast: &Forecast| {
            let scores = |at: &[f64]| forecast.scores(at);
            let chooser = Chooser::new(&self.space, &scores);
            let played = self.evaluator.samples.iter().map(|s| chooser.score(s.point.clone()));
            let lost = |scored: &Scored| share_under(scored, UNLIKELY);
            let best =
                played.max_by(|a, b| lost(b).total_cmp(&lost(a)).then(a.merit.total_cmp(&b.merit)));
            best.map(|best| best.point)
        };
        let best =
            self.finalists.last().cloned().or_else(|| most_promising(self.forecast.as_ref()?));
        best.unwrap_or_else(|| self.space.home())
    }

    fn nominate(&mut self, point: Option<Point>) -> Option<Point> {
        let point = point.filter(|point| !self.finalists.contains(point))?;
        self.finalists.push(point.clone());
        // If this finalist fails, it probably moved too little, so the next may move further.
        self.space.thrift /= 2.0;
        Some(point)
    }

    /// Only the exact start keeps a gate `identical to` an arm, which no surface could find. So each
    /// knob is moved alone, and held if that breaks the identity.
    fn hold_what_breaks_identity(&mut self, limit: u64) -> Result<(), Error> {
        let home = self.space.home();
        let far = |knob: usize| self.space.moved(&home, knob, f64::from(home[knob] < 0.5));
        let points = std::iter::once(home.clone()).chain((0..home.len()).map(far)).collect();
        let (batch, pairs) = (Batch { points, seeds: 4 }, self.evaluator.identities());
        if pairs.is_empty() || self.evaluator.cost(&batch) > limit {
            return Ok(());
        }
        self.evaluator.explore(&self.space, &[batch])?;
        let samples = std::mem::take(&mut self.evaluator.samples);
        let is_kept = |sample: usize| {
            pairs.iter().all(|&(own, other)| {
                // A recorded arm lacks these seeds, so the start stands in for it.
                let other = samples[sample].cell_set.get(other);
                let other = other.unwrap_or(samples[0].cell_set.member(own));
                samples[sample]
                    .cell_set
                    .member(own)
                    .differs_from(other, self.evaluator.plan)
                    .is_empty()
            })
        };
        for (knob, axis) in self.space.axes.iter_mut().enumerate() {
            axis.held = is_kept(0) && !is_kept(knob + 1);
        }
        Ok(())
    }

    /// Every knob moves in every setting. A target seldom depends on more than a few, so sixteen
    /// settings are enough to find which, even among dozens.
    fn first_round(&mut self, limit: u64) -> Vec<Batch> {
        let count = match self.space.free().len() {
            0 => return Vec::new(),
            knobs if self.evaluator.seeds_per_start > 1 => (knobs + 3).min(3 * BATCH_SIZE),
            knobs => (3 * knobs / 2 + 3).next_multiple_of(BATCH_SIZE).clamp(8, 4 * BATCH_SIZE),
        };
        let mut points = vec![self.space.home()];
        let reach = if self.evaluator.tuned.len() > 1 { FIRST_REACH } else { 1.0 };
        points.extend(self.space.spread(count - 1, reach, &mut self.rng));
        let affordable = limit / self.evaluator.runs_per_seed(3 * count);
        let seeds = self.fewest_seeds().min(affordable).max(2);
        points.chunks(BATCH_SIZE).map(|points| Batch { points: points.to_vec(), seeds }).collect()
    }

    /// The best setting in each of several draws from the posterior (Thompson sampling), hopeful ones first.
    fn rivals(&mut self, forecast: &Forecast, starts: &[Point], weight: f64) -> Vec<Scored> {
        let count = self.settings_in_a_round(forecast).max(BATCH_SIZE);
        let rival = |_| {
            let scores = forecast.imagine(&mut self.rng);
            Chooser { weight, ..Chooser::new(&self.space, &scores) }.best(starts, &mut self.rng)
        };
        let mut rivals: Vec<Scored> = (0..count).map(rival).collect();
        rivals.sort_by_key(|rival| share_under(rival, LAST_CHANCE) > 0.0);
        rivals
    }

    /// What would do if every estimate were exact, with change counted double. The leader stays where
    /// much is known, so it would never find a smaller change that nothing has been played near.
    fn least_change(&mut self, of: &Forecast, starts: &[Point], weight: f64) -> Option<Scored> {
        let scores = |at: &[f64]| of.expected(at);
        let chooser = Chooser { weight: weight / 2.0, ..Chooser::new(&self.space, &scores) };
        Some(chooser.best(starts, &mut self.rng)).filter(|it| share_under(it, UNLIKELY) < 1.0)
    }

    /// With more targets in doubt than knobs, such as 30 levels on a curve of three, most of each
    /// target's noise is in directions that no knob could follow. Only the knobs' share of it counts.
    fn weight(&self, forecast: &Forecast) -> f64 {
        let scores = forecast.scores(&self.leader);
        let in_doubt = scores.iter().filter(|scores| ln_chance_of(scores) < -0.02).count();
        (self.space.free().len() as f64 / in_doubt as f64).min(1.0)
    }

    /// The shortfall shrinks about as one over the runs played, so more runs stop paying when it is
    /// their share of what a failed confirmation costs.
    fn is_likely(&self, leader: &Scored, rivals: &[Scored], allowance: Allowance) -> bool {
        let (runs, confirmation) = (self.evaluator.search_runs, self.evaluator.confirmation_runs());
        let may_retry = !allowance.is_last && runs + 2 * confirmation <= allowance.limit;
        let worth = if may_retry { runs as f64 / (4.0 * confirmation as f64) } else { 0.0 };
        let best = rivals.iter().map(|rival| rival.chance).sum::<f64>() / rivals.len() as f64;
        let needed = (best * (1.0 - worth.clamp(SHORTFALL[0], SHORTFALL[1]))).max(UNLIKELY);
        leader.chance >= needed && share_under(leader, UNLIKELY) == 0.0
    }

    /// `point` with each change undone whose effect has not been shown, and `least` if it has fewer.
    fn doubtful(&self, point: &[f64], least: Option<&Scored>, forecast: &Forecast) -> Vec<Point> {
        let changed = self.space.changed(point);
        let least = least.filter(|least| self.space.changed(&least.point).len() < changed.len());
        let unshown = changed.into_iter().filter(|&knob| !forecast.depends_on(knob));
        let undone = unshown.map(|knob| self.space.put_back(point, knob));
        let others = undone.chain(least.map(|least| least.point.clone()));
        others.filter(|other| self.space.allows(other)).collect()
    }

    /// Plays the leader beside `others`, on the same seeds.
    fn race(&self, leader: &Point, others: Vec<Point>) -> Vec<Batch> {
        let points = [vec![leader.clone()], others].concat();
        let seeds = (self.round_size() / points.len() as u64).max(self.fewest_seeds()).max(4);
        vec![Batch { points, seeds }]
    }

    fn round(&mut self, leader: &Scored, rivals: Vec<Scored>, forecast: &Forecast) -> Vec<Batch> {
        let (count, unlikely) = (self.settings_in_a_round(forecast), share_under(leader, UNLIKELY));
        // A posterior draw in which nothing passes does not say where to look.
        let hopeless = rivals.iter().filter(|rival| share_under(rival, LAST_CHANCE) > 0.0).count();
        let scouting = unlikely * (hopeless as f64 / rivals.len() as f64).max(0.5);
        let mut points = self.scouts((scouting * count as f64).round() as usize, forecast);
        let chosen = (unlikely < 1.0).then_some(leader).into_iter().chain(&rivals);
        points.extend(chosen.take(count - points.len()).map(|scored| scored.point.clone()));
        let seeds = (self.round_size() / count as u64).max(self.fewest_seeds());
        // Near a pass, the overall level matters more than differences, and that takes more seeds.
        let alone = unlikely == 0.0 || !self.evaluator.plan.is_seeded();
        let batch_size = if alone && self.evaluator.fixed.is_empty() { 1 } else { BATCH_SIZE };
        points.chunks(batch_size).map(|points| Batch { points: points.to_vec(), seeds }).collect()
    }

    /// The model's own uncertainty is greatest in the corners and ignores a wrong model. So exploration
    /// alternates between points near the best ones played and points anywhere inside the ranges.
    fn scouts(&mut self, count: usize, forecast: &Forecast) -> Vec<Point> {
        let ln_chance = |at: &Point| forecast.scores(at).iter().map(ln_chance_of).sum();
        let played = self.evaluator.samples.iter().map(|s| (ln_chance(&s.point), &s.point));
        let mut played: Vec<(f64, &Point)> = played.collect();
        played.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rng = &mut self.rng;
        let scout = |index: usize| {
            let centre = played[rng.below(played.len().min(3))].1;
            let share = if (played.len() + index).is_multiple_of(2) { 0.5 } else { 1.0 };
            let inside =
                |place: &f64| place + share * (rng.uniform().midpoint(rng.uniform()) - place);
            let point = self.space.settle(&centre.iter().map(inside).collect::<Point>());
            if self.space.allows(&point) { point } else { centre.clone() }
        };
        (0..count).map(scout).collect()
    }

    /// In runs of each tuned cell.
    fn round_size(&self) -> u64 {
        let so_far = self.evaluator.search_runs / self.evaluator.tuned.len() as u64;
        let least = SMALLEST_ROUND.max(self.evaluator.confirmation_seeds / 16);
        least.max((GROWTH * so_far as f64) as u64)
    }

    /// Fitting is cubic in the settings played, for every response. And each setting is a start.
    fn settings_in_a_round(&self, forecast: &Forecast) -> usize {
        let is_cheap = self.evaluator.samples.len() * (forecast.responses() + 2) < 256;
        match self.evaluator.seeds_per_start {
            1 if is_cheap => 2 * BATCH_SIZE,
            1 => BATCH_SIZE,
            _ => 2,
        }
    }

    /// For one setting. A program that plays many seeds to a start is given more of them at once.
    fn fewest_seeds(&self) -> u64 {
        let seeds = self.evaluator.confirmation_seeds;
        let worth_a_start = (seeds / 16).max(10).min(self.evaluator.seeds_per_start);
        worth_a_start.max(seeds / 128).max(2)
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

/// The share of the responses whose bounds are cleared with less than `chance`.
fn share_under(scored: &Scored, chance: f64) -> f64 {
    let under = scored.scores.iter().filter(|scores| libm::exp(ln_chance_of(scores)) < chance);
    under.count() as f64 / scored.scores.len().max(1) as f64
}
