//! From the search's runs to any setting's chance of passing the confirmation.

mod driver;
mod reader;
mod requirement;
mod target;
mod threshold;

use std::collections::BTreeMap;

use sweepgate_core::Rng;
use sweepgate_stats::{normal_cdf, one_sample_t};

use super::evaluator::SettingEvaluator;
use super::power::Scores;
use super::surface::{KernelShape, Normal, SHAPES, Site, Surface};
use crate::Error;
use reader::RequirementReader;
use requirement::{Readout, Requirement, lately};
use threshold::Threshold;

/// Each has a surface to fit, so only those nearest to failing steer the search. All are confirmed.
const MOST_TARGETS: usize = 100;

/// What one round's fit leaves for the next.
#[derive(Default)]
pub struct Forecaster {
    reader: RequirementReader,
    shapes: BTreeMap<String, KernelShape>,
}

pub struct Forecast {
    fitted: Vec<Fitted>,
    pub targets: Vec<TargetForecast>,
}

pub struct TargetForecast {
    pub requirement: Requirement,
    response: usize,
    thresholds: Vec<Threshold>,
}

/// One response, and its surface.
struct Fitted {
    name: String,
    surface: Surface,
    /// Each of the evaluator's samples that has a value, and the surface there.
    levels: Vec<(usize, Normal)>,
}

impl Forecaster {
    /// `candidates` is the correction that the confirmation will get.
    pub fn fit(
        &mut self,
        evaluator: &SettingEvaluator,
        candidates: usize,
        rng: &mut Rng,
    ) -> Result<Forecast, Error> {
        let requirements = nearest_to_failing(self.reader.read(evaluator, candidates));
        let mut fitted: Vec<Fitted> = Vec::new();
        for name in requirements.iter().map(|requirement| &requirement.response) {
            if fitted.iter().all(|known| known.name != *name) {
                let sharing: Vec<_> = requirements.iter().filter(|r| r.response == *name).collect();
                fitted.extend(Fitted::new(evaluator, &sharing, &mut self.shapes, rng));
            }
        }
        let place = |requirement: Requirement| {
            let response = fitted.iter().position(|it| it.name == requirement.response)?;
            let thresholds =
                requirement.demands.iter().map(|d| Threshold::place(d, &fitted[response]));
            Some(TargetForecast { response, thresholds: thresholds.collect(), requirement })
        };
        let mut unseen: Vec<usize> = requirements.iter().filter_map(|it| it.gate).collect();
        let targets: Vec<TargetForecast> = requirements.into_iter().filter_map(place).collect();
        // A group may be empty, such as a stage that nobody reached, but not a whole gate.
        unseen.retain(|&gate| targets.iter().all(|target| target.requirement.gate != Some(gate)));
        let runs = evaluator.search_runs;
        let why = match evaluator.failures() {
            Some((failed, cause)) if !unseen.is_empty() || failed as u64 == runs => format!(
                "{failed} of the search's {runs} runs failed, which leaves a gate with none: {cause}"
            ),
            _ if unseen.is_empty() => return Ok(Forecast { fitted, targets }),
            _ => format!("none of the search's {runs} runs has a value for one of the gates"),
        };
        Err(Error::FailedRuns(why))
    }
}

impl Forecast {
    /// For each response, allowing for what the search does not know.
    pub fn scores(&self, point: &[f64]) -> Vec<Scores> {
        self.scores_given(self.fitted.iter().map(|it| it.surface.at(point)).collect(), true)
    }

    /// [`scores`](Self::scores) in one of the games that the runs leave possible: each surface has one
    /// of its shapes, and is off by a random number of standard errors.
    pub fn imagine(&self, rng: &mut Rng) -> impl Fn(&[f64]) -> Vec<Scores> + use<'_> {
        let draws: Vec<_> =
            self.fitted.iter().map(|_| (rng.below(SHAPES), rng.normal(0.0, 1.0))).collect();
        move |point| {
            let levels = self.fitted.iter().zip(&draws).map(|(fitted, &(shape, luck))| {
                let Normal { mean, variance } = fitted.surface.given(shape..shape + 1, point);
                Normal { mean: mean + luck * variance.sqrt(), variance: 0.0 }
            });
            self.scores_given(levels.collect(), false)
        }
    }

    /// [`scores`](Self::scores) if every estimate were exact.
    pub fn expected(&self, point: &[f64]) -> Vec<Scores> {
        let exact = |fitted: &Fitted| Normal { variance: 0.0, ..fitted.surface.at(point) };
        self.scores_given(self.fitted.iter().map(exact).collect(), false)
    }

    pub fn scores_of(&self, target: &TargetForecast, point: &[f64]) -> Scores {
        let level = self.fitted[target.response].surface.at(point);
        target.lower([f64::INFINITY; 2], level, true)
    }

    /// The target's stat at `point`.
    pub fn stat(&self, target: &TargetForecast, point: &[f64]) -> f64 {
        let (fitted, threshold) = (&self.fitted[target.response], target.thresholds[0]);
        let level = fitted.surface.at(point);
        match target.requirement.readout {
            Readout::Share { inverse } => {
                let spread = (threshold.spread * threshold.spread + level.variance).sqrt();
                let good = normal_cdf(threshold.sign * (level.mean - threshold.mark) / spread);
                if inverse { 1.0 - good } else { good }
            }
            Readout::Amount { threshold: limit, deviations } => {
                let stat = limit + level.mean - threshold.mark + deviations * threshold.spread;
                stat.clamp(target.requirement.range[0], target.requirement.range[1])
            }
        }
    }

    /// Whether the runs have shown that some response depends on `knob`.
    pub fn depends_on(&self, knob: usize) -> bool {
        self.fitted.iter().any(|fitted| fitted.surface.depends_on(knob))
    }

    pub fn responses(&self) -> usize {
        self.fitted.len()
    }

    fn scores_given(&self, levels: Vec<Normal>, with_mark_variance: bool) -> Vec<Scores> {
        let mut scores = vec![[f64::INFINITY; 2]; levels.len()];
        for target in &self.targets {
            let at = target.response;
            scores[at] = target.lower(scores[at], levels[at], with_mark_variance);
        }
        scores
    }
}

impl TargetForecast {
    /// Bounds that face one way on one surface are cleared by much the same runs, so the worst decides.
    fn lower(&self, mut scores: Scores, level: Normal, with_mark_variance: bool) -> Scores {
        for threshold in &self.thresholds {
            let side = &mut scores[usize::from(threshold.sign > 0.0)];
            *side = side.min(threshold.score(level, with_mark_variance));
        }
        scores
    }
}

impl Fitted {
    /// `requirements` all have the same response. `None` if no run has a value for it.
    fn new(
        evaluator: &SettingEvaluator,
        requirements: &[&Requirement],
        shapes: &mut BTreeMap<String, KernelShape>,
        rng: &mut Rng,
    ) -> Option<Self> {
        let Requirement { response: name, values, .. } = requirements[0];
        let has_value = |&sample: &usize| values[sample].iter().any(|value| !value.is_nan());
        let samples: Vec<usize> = (0..values.len()).filter(has_value).collect();
        let site = |&sample: &usize| Site {
            point: evaluator.samples[sample].point.clone(),
            batch: evaluator.samples[sample].batch,
            values: values[sample].clone(),
        };
        let sites: Vec<Site> = samples.iter().map(site).collect();
        let marks = requirements.iter().flat_map(|it| &it.demands).map(|demand| demand.mark);
        let (low, high) = (marks.clone().reduce(f64::min)?, marks.reduce(f64::max)?);
        let knobs = sites.first().filter(|_| (high - low).is_finite())?.point.len();
        let shape = shapes.entry(name.clone()).or_insert_with(|| KernelShape::new(knobs));
        let surface = Surface::fit(&sites, [low, high], shape, rng);
        let levels =
            samples.into_iter().zip(sites.iter().map(|site| surface.at(&site.point))).collect();
        Some(Self { name: name.clone(), surface, levels })
    }
}

/// Those that lately had the least room, in standard errors, in their own order.
fn nearest_to_failing(mut requirements: Vec<Requirement>) -> Vec<Requirement> {
    let room = |it: &Requirement| {
        let values = one_sample_t(&lately(&it.values));
        let error = (values.estimate(0.68).interval.high - values.mean).max(f64::MIN_POSITIVE);
        it.demands
            .iter()
            .map(|it| it.sign * (values.mean - it.mark) / error)
            .fold(f64::MAX, f64::min)
    };
    let mut rooms: Vec<f64> = requirements.iter().map(room).collect();
    if rooms.len() > MOST_TARGETS {
        let most = *rooms.select_nth_unstable_by(MOST_TARGETS - 1, f64::total_cmp).1;
        requirements.retain(|requirement| room(requirement) <= most);
        requirements.truncate(MOST_TARGETS);
    }
    requirements
}
