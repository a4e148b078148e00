//! What the search's own estimates say of a setting: target by target, and knob by knob.

use serde::Serialize;
use sweepgate_core::Rng;
use sweepgate_spec::Plan;

use super::choose::Chooser;
use super::forecast::{Forecast, TargetForecast};
use super::power::ln_chance_of;
use super::space::Space;

/// Stands in for a gate's text in the demand that runs do not fail.
const USABLE: &str = "usable runs";

/// One gate in one cell or group, before any confirmation.
#[derive(Clone, Debug, Serialize)]
pub struct Prospect {
    pub cell: String,
    pub check: String,
    /// What the stat must lie between. An open side is infinite.
    pub limits: [f64; 2],
    /// The stat, as near to the start as the ranges allow, and at the answer.
    pub was: f64,
    pub now: f64,
    /// Of passing the confirmation.
    pub chance: f64,
    /// Present if the search has no answer and this target is unlikely to pass.
    pub obstacle: Option<Obstacle>,
    /// For `out_of_reach`, the stat at the setting that serves this target alone best.
    pub closest: Option<f64>,
    #[serde(skip)]
    pub is_rate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// No setting in the ranges meets it, even with every other target ignored.
    OutOfReach,
    /// Some setting may meet it, but the one that suits all targets best does not.
    Missed,
    /// The estimate meets it by too little for the blocks to prove.
    TooClose,
}

/// The search's estimates, not measurements.
#[derive(Clone, Debug, Serialize)]
pub struct Worth {
    pub cell: String,
    pub stat: String,
    pub with: f64,
    pub without: f64,
    #[serde(skip)]
    pub is_rate: bool,
}

/// The forecast around the answer.
pub(super) struct Outlook<'a> {
    pub plan: &'a Plan,
    pub space: &'a Space<'a>,
    pub forecast: &'a Forecast,
    pub point: &'a [f64],
}

impl Outlook<'_> {
    pub fn prospects(&self, is_accepted: bool) -> Vec<Prospect> {
        let prospect = |target: &TargetForecast| {
            let (asked, forecast) = (&target.requirement, self.forecast);
            let meets = |stat: f64| asked.limits[0] <= stat && stat <= asked.limits[1];
            let now = forecast.stat(target, self.point);
            let chance = libm::exp(self.ln_chance(target, self.point));
            let alone = || {
                let scores = |at: &[f64]| vec![forecast.scores_of(target, at)];
                let chooser = Chooser::new(self.space, &scores);
                let best = chooser.best(&[self.point.to_vec()], &mut Rng::new(0, "reach"));
                Some(forecast.stat(target, &best.point))
                    .filter(|&it| !meets(it) && best.chance < 0.05)
            };
            let closest = (!is_accepted && !meets(now)).then(alone).flatten();
            let obstacle = match closest {
                Some(_) => Obstacle::OutOfReach,
                None if meets(now) => Obstacle::TooClose,
                None => Obstacle::Missed,
            };
            Prospect {
                cell: asked.subject.clone(),
                check: asked.gate.map_or(USABLE.to_owned(), |gate| self.plan.gate_title(gate)),
                limits: asked.limits,
                was: forecast.stat(target, &self.space.home()),
                obstacle: (!is_accepted && chance < 0.5).then_some(obstacle),
                is_rate: asked.is_rate,
                now,
                chance,
                closest,
            }
        };
        self.forecast.targets.iter().map(prospect).collect()
    }

    /// For the target that would suffer most if this knob's change alone were undone.
    pub fn worth(&self, knob: usize) -> Option<Worth> {
        let axis = &self.space.axes[knob];
        axis.kept().filter(|_| self.point[knob] != axis.home)?;
        let undone = self.space.put_back(self.point, knob);
        let loss = |it| self.ln_chance(it, self.point) - self.ln_chance(it, &undone);
        let target = self.forecast.targets.iter().max_by(|a, b| loss(a).total_cmp(&loss(b)))?;
        let stat = target.requirement.gate.and_then(|gate| self.plan.gates[gate].check.stat());
        Some(Worth {
            cell: target.requirement.subject.clone(),
            stat: stat.map_or(USABLE.to_owned(), ToString::to_string),
            with: self.forecast.stat(target, self.point),
            without: self.forecast.stat(target, &undone),
            is_rate: target.requirement.is_rate,
        })
    }

    fn ln_chance(&self, target: &TargetForecast, point: &[f64]) -> f64 {
        ln_chance_of(&self.forecast.scores_of(target, point))
    }
}
