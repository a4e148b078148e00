//! A game whose response to the knob `x` each test writes down.

use std::collections::HashSet;
use std::path::Path;

use sweepgate_core::{Failure, GameInfo, KnobInfo, KnobKind, MetricInfo, MetricKind};
use sweepgate_core::{Rng, RunTable};
use sweepgate_search::line::{Cliff, Question, Solution, cliff, solve};
use sweepgate_search::{Error, Runner, Trial};
use sweepgate_spec::{Environment, Options, Plan, Source};

pub type Curve = fn(f64) -> f64;

/// `y` is lognormal with the median `curve(x + n) * lift`, and `win` has a hundredth of that as its
/// chance. A run fails where the curve is NaN.
pub struct World {
    pub plan: Plan,
    pub question: Question,
    curve: Curve,
    /// The deviation of the log of `y`.
    pub sigma: f64,
    /// The correlation between settings that share a seed.
    pub correlation: f64,
    pub played: HashSet<(String, u64)>,
}

impl World {
    pub fn new(curve: Curve) -> Self {
        Self::with_spec("", curve)
    }

    pub fn with_spec(spec: &str, curve: Curve) -> Self {
        let seeds = if spec.contains("seeds:") { "" } else { "seeds: {A: {from: 0, count: 40}}" };
        let text = format!("model: curve\n{seeds}\n{spec}");
        let source = Source::decode(Path::new("test.yaml"), text.as_bytes()).unwrap();
        let plan = sweepgate_spec::plan(&source, &mut Games::new(), &Options::default())
            .unwrap_or_else(|problems| panic!("{}", problems.render(false)));
        let question =
            Question { knob: "x".to_owned(), between: [0.0, 1.0], ..Question::default() };
        Self { plan, question, curve, sigma: 0.45, correlation: 0.5, played: HashSet::new() }
    }

    pub fn along(mut self, knob: &str, low: f64, high: f64) -> Self {
        (self.question.knob, self.question.between) = (knob.to_owned(), [low, high]);
        self
    }

    pub fn noise(self, sigma: f64, correlation: f64) -> Self {
        Self { sigma, correlation, ..self }
    }

    pub fn arm(mut self, name: &str) -> Self {
        self.question.arm = Some(name.to_owned());
        self
    }

    pub fn cliff(&mut self, stat: &str) -> Result<Cliff, Error> {
        cliff(&self.plan.clone(), &self.question.clone(), stat, self)
    }

    pub fn solve(&mut self, equation: &str) -> Result<Solution, Error> {
        solve(&self.plan.clone(), &self.question.clone(), Some(equation), self)
    }

    /// The results of independent searches: 60, or as many as `SEARCHES` says.
    pub fn repeat<T>(&mut self, search: impl Fn(&mut Self) -> Result<T, Error>) -> Vec<T> {
        let searches = std::env::var("SEARCHES").map_or(60, |text| text.parse().unwrap());
        let once = |search_seed| {
            self.question.search_seed = search_seed;
            self.played.clear();
            search(self).unwrap()
        };
        (0..searches).map(once).collect()
    }

    fn table(&mut self, trial: &Trial) -> RunTable {
        let [x, n, lift] = ["x", "n", "lift"].map(|knob| trial.setting[knob].as_number().unwrap());
        let (median, setting) = ((self.curve)(x + n) * lift, format!("{x} {n} {lift}"));
        let mut table = RunTable::default();
        for seed in trial.seeds.iter() {
            assert!(self.played.insert((setting.clone(), seed)), "a run was asked for twice");
            let draw = |stream: &str, share: f64| Rng::new(seed, stream).normal(0.0, share.sqrt());
            let luck = draw("shared", self.correlation) + draw(&setting, 1.0 - self.correlation);
            let win = sweepgate_stats::normal_cdf(luck) < median / 100.0;
            match median * (self.sigma * luck).exp() {
                y if y.is_nan() => table.push_failure(seed, Failure::new("it crashed")),
                y => table.push(seed, [("y", y.into()), ("win", win.into())]),
            }
        }
        table
    }
}

impl Runner for World {
    fn play(&mut self, trials: &[Trial]) -> Result<Vec<RunTable>, Error> {
        Ok(trials.iter().map(|trial| self.table(trial)).collect())
    }
}

/// The percentage of `results` for which `holds`.
pub fn share<T>(results: &[T], holds: impl Fn(&T) -> bool) -> f64 {
    100.0 * results.iter().filter(|result| holds(result)).count() as f64 / results.len() as f64
}

/// From 0 to 1 round `middle`, with the middle 80% of the rise within `width`.
pub fn sigmoid(x: f64, middle: f64, width: f64) -> f64 {
    1.0 / (1.0 + (-4.4 * (x - middle) / width).exp())
}

pub fn step(x: f64, at: f64) -> f64 {
    f64::from(x >= at)
}

struct Games(GameInfo);

impl Games {
    fn new() -> Self {
        let knob = |name, kind, default: f64| KnobInfo {
            default: Some(default.into()),
            ..KnobInfo::new(name, kind)
        };
        Self(GameInfo {
            name: "curve".to_owned(),
            knobs: vec![
                knob("x", KnobKind::Number, 0.0),
                knob("n", KnobKind::Integer, 0.0),
                KnobInfo { min: Some(0.0), ..knob("lift", KnobKind::Number, 1.0) },
                KnobInfo { default: Some(false.into()), ..KnobInfo::new("hard", KnobKind::Bool) },
            ],
            metrics: vec![
                MetricInfo::new("y", MetricKind::Number),
                MetricInfo::new("win", MetricKind::Bool),
            ],
            ..GameInfo::default()
        })
    }
}

impl Environment for Games {
    fn games(&self) -> Vec<&GameInfo> {
        vec![&self.0]
    }
}
