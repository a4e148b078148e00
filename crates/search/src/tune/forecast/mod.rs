//! From the search's runs to any setting's chance of passing the confirmation.

mod driver;
mod from_gates;
mod groups;
mod paired;
mod quantiles;
mod requirement;
mod samples;
mod threshold;

use std::collections::BTreeMap;

use libm::{exp, log};
use sweepgate_core::Rng;
use sweepgate_spec::CellId;
use sweepgate_stats::normal_cdf;

use super::evaluator::SettingEvaluator;
use super::surface::{KernelShape, Normal, Scale, Site, Surface};
use requirement::{Evidence, ModelledValues, Readout, Requirement};
use samples::RequirementReader;
use threshold::Threshold;

/// Each response's shape as the last round left it.
#[derive(Default)]
pub struct WarmStart {
    shapes: BTreeMap<String, KernelShape>,
    turn: usize,
}

pub struct Forecast {
    fitted: Vec<Fitted>,
    pub gates: Vec<GateForecast>,
}

pub struct GateForecast {
    pub cell: CellId,
    /// A position in the plan's gates; `None` is the demand that runs do not fail.
    pub gate: Option<usize>,
    /// Which of the gate's groups it is about; empty if it has none.
    pub group: String,
    response: usize,
    thresholds: Vec<Threshold>,
    readout: Readout,
    /// The first bound's nominal mark, in the response's own units.
    mark: f64,
}

/// One response, and its surface.
struct Fitted {
    name: String,
    is_share: bool,
    /// The surface is of the response's logarithm.
    logged: bool,
    surface: Surface,
    sites: Vec<Site>,
    /// For each site, its place among the evaluator's samples, and the surface there.
    samples: Vec<usize>,
    levels: Vec<Normal>,
}

impl Forecast {
    /// `candidates` is the correction that the confirmation will get. `None` while some gate has no
    /// run with a value.
    pub fn fit(
        evaluator: &SettingEvaluator,
        candidates: usize,
        warm_start: &mut WarmStart,
        rng: &mut Rng,
    ) -> Option<Self> {
        let requirements =
            RequirementReader { evaluator, candidates, turn: warm_start.turn }.requirements();
        warm_start.turn += 1;
        let mut forecast = Self { fitted: Vec::new(), gates: Vec::new() };
        for requirement in &requirements {
            let name = &requirement.response.name;
            let known = forecast.fitted.iter().position(|fitted| fitted.name == *name);
            if known.is_none() {
                let requirements: Vec<&Requirement> =
                    requirements.iter().filter(|other| other.response.name == *name).collect();
                forecast.fitted.push(Fitted::new(evaluator, &requirements, warm_start, rng)?);
            }
            let response = known.unwrap_or(forecast.fitted.len() - 1);
            let place = |demand| Threshold::place(demand, &forecast.fitted[response]);
            forecast.gates.push(GateForecast {
                cell: requirement.cell,
                gate: requirement.gate,
                group: requirement.group.clone(),
                response,
                thresholds: requirement.demands.iter().map(place).collect(),
                readout: requirement.readout,
                mark: requirement.demands[0].mark,
            });
        }
        Some(forecast)
    }

    /// The log of the chance that `point` passes, allowing for what the search does not know.
    pub fn ln_chance(&self, point: &[f64]) -> f64 {
        let of_response = |(index, fitted): (usize, &Fitted)| {
            ln_clear(self.thresholds_on(index), fitted.surface.at(point), true)
        };
        self.fitted.iter().enumerate().map(of_response).sum()
    }

    pub fn chance(&self, point: &[f64]) -> f64 {
        exp(self.ln_chance(point))
    }

    /// [`ln_chance`](Self::ln_chance) in one of the games that the runs leave possible.
    pub fn imagine(&self, rng: &mut Rng) -> impl Fn(&[f64]) -> f64 + use<'_> {
        let draws: Vec<_> = self.fitted.iter().map(|fitted| fitted.surface.draw(rng)).collect();
        move |point| {
            let level = |index: usize| Normal { mean: draws[index].at(point), variance: 0.0 };
            (0..draws.len())
                .map(|index| ln_clear(self.thresholds_on(index), level(index), false))
                .sum()
        }
    }

    /// The log of the chance that `point` passes one gate.
    pub fn ln_chance_of(&self, gate: &GateForecast, point: &[f64]) -> f64 {
        ln_clear(gate.thresholds.iter(), self.fitted[gate.response].surface.at(point), true)
    }

    /// The gate's stat at `point`.
    pub fn stat(&self, gate: &GateForecast, point: &[f64]) -> f64 {
        let (fitted, threshold) = (&self.fitted[gate.response], gate.thresholds[0]);
        let level = fitted.surface.at(point);
        match gate.readout {
            Readout::Share { inverse } => {
                let spread = (threshold.spread * threshold.spread + level.variance).sqrt();
                let good = normal_cdf(threshold.sign * (level.mean - threshold.mark) / spread);
                if inverse { 1.0 - good } else { good }
            }
            Readout::Amount { threshold: limit, deviations } => {
                let rise = level.mean - threshold.mark + deviations * threshold.spread;
                limit + if fitted.logged { gate.mark * libm::expm1(rise) } else { rise }
            }
        }
    }

    /// In standard errors, the clearest difference that any response shows between two points.
    pub fn difference_shown(&self, base: &[f64], point: &[f64]) -> f64 {
        let rises = self.fitted.iter().map(|fitted| fitted.surface.rise(base, point));
        rises.map(|rise| rise.mean.abs() / rise.variance.sqrt()).fold(0.0, f64::max)
    }

    /// Whether two samples of one batch gave every response the very same values, and those were
    /// varied enough that this cannot be luck.
    pub fn are_twins(&self, a: usize, b: usize) -> bool {
        self.fitted.iter().all(|fitted| {
            let site = |sample| fitted.samples.binary_search(&sample).map(|at| &fitted.sites[at]);
            let (Ok(a), Ok(b)) = (site(a), site(b)) else { return false };
            let varied = a.values.windows(2).filter(|pair| pair[0] != pair[1]).count() >= 2;
            a.values == b.values && varied && !fitted.is_share
        })
    }

    /// Whether some rate has no number behind it. Its surface cannot take out the seeds' luck.
    pub fn has_bare_rate(&self) -> bool {
        self.gates.iter().any(|gate| gate.gate.is_some() && self.fitted[gate.response].is_share)
    }

    fn thresholds_on(&self, response: usize) -> impl Iterator<Item = &Threshold> {
        self.gates
            .iter()
            .filter(move |gate| gate.response == response)
            .flat_map(|gate| &gate.thresholds)
    }
}

impl GateForecast {
    pub fn is_share(&self) -> bool {
        matches!(self.readout, Readout::Share { .. })
    }
}

impl Fitted {
    /// `requirements` all have the same response.
    fn new(
        evaluator: &SettingEvaluator,
        requirements: &[&Requirement],
        warm_start: &mut WarmStart,
        rng: &mut Rng,
    ) -> Option<Self> {
        let ModelledValues { name, values, is_share } = &requirements[0].response;
        let has_value = |&sample: &usize| values[sample].iter().any(|value| !value.is_nan());
        let samples: Vec<usize> = (0..values.len()).filter(has_value).collect();
        let sites_of = |values: &samples::SampleValues| -> Vec<Site> {
            let site = |&sample: &usize| Site {
                point: evaluator.samples[sample].point.clone(),
                batch: evaluator.samples[sample].batch,
                values: values[sample].clone(),
            };
            samples.iter().map(site).collect()
        };
        let demands = requirements.iter().flat_map(|requirement| &requirement.demands);
        let marks = demands.clone().map(|demand| demand.mark);
        let (low, high) = (marks.clone().reduce(f64::min)?, marks.reduce(f64::max)?);
        let plain = sites_of(values);
        let knobs = plain.first().filter(|_| (high - low).is_finite())?.point.len();
        let may_log = low > 0.0
            && values.iter().flatten().all(|&value| value > 0.0 || value.is_nan())
            && !demands.clone().any(|demand| matches!(demand.evidence, Evidence::Quantiles(_)));
        let logs = may_log.then(|| sites_of(&samples::map(values, log)));
        let logs = logs.filter(|logs| evens_out_noise(&plain, logs));
        let logged = logs.is_some();
        let (sites, scale) = match logs {
            _ if *is_share => (plain, Scale::Share),
            Some(logs) => (logs, Scale::Amount { low: log(low), high: log(high) }),
            None => (plain, Scale::Amount { low, high }),
        };
        let shape =
            warm_start.shapes.entry(name.clone()).or_insert_with(|| KernelShape::new(knobs));
        let surface = Surface::fit(&sites, scale, shape, rng);
        let levels = sites.iter().map(|site| surface.at(&site.point)).collect();
        Some(Self {
            name: name.clone(),
            is_share: *is_share,
            logged,
            surface,
            sites,
            samples,
            levels,
        })
    }

    fn warp(&self, value: f64) -> f64 {
        if self.logged { log(value) } else { value }
    }
}

/// Box and Cox's (1964) likelihood, on the scatter within each site.
fn evens_out_noise(plain: &[Site], logs: &[Site]) -> bool {
    let squares = |sites: &[Site]| sites.iter().map(Site::squares).sum::<f64>();
    let freedom: f64 = logs.iter().map(|site| site.count() - 1.0).sum();
    let typical = logs.iter().map(|site| (site.count() - 1.0) * site.mean()).sum::<f64>() / freedom;
    squares(logs) * exp(2.0 * typical) < 0.9 * squares(plain)
}

/// The log of the chance of clearing thresholds that stand on one surface.
fn ln_clear<'a>(
    thresholds: impl Iterator<Item = &'a Threshold>,
    level: Normal,
    with_mark_variance: bool,
) -> f64 {
    // Bars that face one way are cleared by much the same runs, so the highest one decides.
    let mut scores = [f64::INFINITY; 2];
    for threshold in thresholds {
        let side = usize::from(threshold.sign > 0.0);
        scores[side] = scores[side].min(threshold.score(level, with_mark_variance));
    }
    let (worse, better) = (scores[0].min(scores[1]), scores[0].max(scores[1]));
    // No runs are both too high and too low, so the two ways to miss add up. The floor keeps a
    // slope to follow where they leave nothing.
    let between = normal_cdf(worse) - normal_cdf(-better);
    let floor = log(0.02) + ln_normal_cdf(worse) + ln_normal_cdf(better);
    if better == f64::INFINITY { ln_normal_cdf(worse) } else { log(between.max(0.0)).max(floor) }
}

fn ln_normal_cdf(z: f64) -> f64 {
    match z > -30.0 {
        true => log(normal_cdf(z)),
        false => -0.5 * z * z - log(-z * std::f64::consts::TAU.sqrt()),
    }
}
