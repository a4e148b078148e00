//! The value of a knob that brings a stat to its target.
//!
//! The search's seeds only say where to look. The answer is a value at which fresh seeds put the
//! stat on target, and its interval is the values that those seeds cannot rule out (Fieller, 1954),
//! which assumes that the response does not turn back nearby.

use serde::Serialize;
use sweepgate_spec::{Cell, Plan, Target};

use super::equation::Equation;
use super::evaluator::LineEvaluator;
use super::problem::{LineProblem, fewest_for_an_interval};
use super::range::Range;
use super::residual::{Residual, aim, crossing};
use super::root::{self, Guess};
use super::{Question, Trace, serialize_knob};
use crate::{Error, Runner};

/// The search plays this many times fewer seeds a value than the confirmation.
const SEARCH_THRIFT: u64 = 3;
/// The first fresh values lie this many reaches of their noise to each side of the guess.
const FIRST_SPREAD: f64 = 1.75;
/// Between values whose residuals differ by at most this many reaches, the response counts as straight.
const STRAIGHT: f64 = 3.0;
/// A residual within this share of its reach is not worth improving on.
const CENTRED: f64 = 0.35;
const MOST_CENTRINGS: usize = 2;
const MOST_ROUNDS: usize = 24;
/// A jump holds over half of the change across this many more units of the knob on each side.
const JUMP_SURROUNDINGS: f64 = 4.0;

#[derive(Clone, Debug, Serialize)]
pub struct Solution {
    pub finding: SolveFinding,
    /// Present when the finding is `solved` or `nearest`.
    #[serde(serialize_with = "serialize_value")]
    pub value: Option<f64>,
    /// At 95%. An end is infinite if the range searched does not hold it.
    pub ci: Option<[f64; 2]>,
    /// For `nearest` and `jumped_over`, the neighbouring values that have the target between them.
    pub between: Option<[f64; 2]>,
    /// The value at which fresh seeds came closest to the target, whatever the finding.
    #[serde(serialize_with = "serialize_knob")]
    pub closest: f64,
    /// As it was given.
    pub target: String,
    #[serde(flatten)]
    pub trace: Trace,
    /// The search saw the stat cross its target elsewhere too.
    #[serde(skip)]
    pub crosses_again: bool,
    /// Capped runs make the stat or its target only a bound at `closest`.
    #[serde(skip)]
    pub is_censored: bool,
    /// The arm that the target is measured from.
    #[serde(skip)]
    pub target_arm: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SolveFinding {
    Solved,
    /// An even response passes the target between two whole numbers.
    Nearest,
    /// The stat leaps from one side of the target to the other.
    JumpedOver,
    OutOfReach,
    /// Noise or capped runs hide whether any value hits the target.
    Unresolved,
}

/// Solves `equation`, which reads `STAT = TARGET`. Without one, it aims at a gate's target.
pub fn solve(
    plan: &Plan,
    question: &Question,
    equation: Option<&str>,
    runner: &mut dyn Runner,
) -> Result<Solution, Error> {
    solve_in(plan, question, &Equation::new(plan, equation, None)?, &|_| true, runner)
}

/// Solves in the cells for which `is_wanted` holds.
pub(super) fn solve_in(
    plan: &Plan,
    question: &Question,
    equation: &Equation,
    is_wanted: &dyn Fn(&Cell) -> bool,
    runner: &mut dyn Runner,
) -> Result<Solution, Error> {
    let is_wanted = |cell: &Cell| is_wanted(cell) && equation.applies_to(cell);
    let line = LineProblem::new(plan, question, equation.stat.clone(), equation.arm(), &is_wanted)?;
    let target = equation.target_in(&line)?;
    let counterpart = target.arm().map(|arm| line.counterpart(arm)).transpose()?;
    let few =
        line.size.div_ceil(SEARCH_THRIFT).max(fewest_for_an_interval(&line.stat)).min(line.size);
    let [mut search, mut fresh] =
        line.seeds(few)?.map(|seeds| LineEvaluator::new(&line, seeds, counterpart.as_ref()));

    let mut guess = root::guess(&mut search, runner, &target)?;
    guess.reach *= (few as f64 / line.size as f64).sqrt();
    let searched = Residual::all(&search, &target);
    let answer = confirm(&mut fresh, runner, &target, &guess, searched[0].size)?;

    let mut sides: Vec<bool> =
        searched.iter().filter(|g| !g.is_on_target()).map(Residual::is_over).collect();
    sides.dedup();
    let has_value = matches!(answer.finding, SolveFinding::Solved | SolveFinding::Nearest);
    Ok(Solution {
        finding: answer.finding,
        value: has_value.then_some(answer.closest),
        ci: answer.ci.filter(|_| has_value && !line.stat.is_extreme()),
        between: answer.between,
        closest: answer.closest,
        target: equation.text.clone(),
        trace: search.trace(&fresh, |evaluator, value| Some(aim(evaluator, &target, value)))?,
        crosses_again: sides.len() > 2,
        is_censored: Residual::at(&fresh, &target, answer.closest).is_censored,
        target_arm: target.arm().map(str::to_owned),
    })
}

struct Answer {
    finding: SolveFinding,
    closest: f64,
    ci: Option<[f64; 2]>,
    between: Option<[f64; 2]>,
}

/// `side` has the sign of the residual, if the search never saw it change.
fn confirm(
    evaluator: &mut LineEvaluator,
    runner: &mut dyn Runner,
    target: &Target,
    guess: &Guess,
    side: f64,
) -> Result<Answer, Error> {
    let range = evaluator.line.range;
    if !guess.crosses {
        evaluator.play(runner, &[guess.value])?;
        let residual = Residual::at(evaluator, target, guess.value);
        if !residual.is_on_target() && residual.size * side > 0.0 {
            let finding = SolveFinding::OutOfReach;
            return Ok(Answer { finding, closest: guess.value, ci: None, between: None });
        }
    }
    let spread = (FIRST_SPREAD * guess.reach).max(range.unit(guess.value));
    evaluator.play(
        runner,
        &[guess.value - spread, guess.value + spread].map(|value| range.round(value)),
    )?;
    let read = |evaluator: &LineEvaluator| {
        let orient = |residual: Residual| if guess.rises { residual } else { residual.flipped() };
        Residuals {
            residuals: Residual::all(evaluator, target).into_iter().map(orient).collect(),
            range,
            spread,
        }
    };
    let mut centrings = 0;
    for _ in 0..MOST_ROUNDS {
        let curve = read(evaluator);
        let mut wanted = curve.wanted();
        if wanted.is_empty() && centrings < MOST_CENTRINGS {
            wanted.extend(curve.centre());
            centrings += 1;
        }
        if wanted.is_empty() {
            break;
        }
        evaluator.play(runner, &wanted)?;
    }

    let curve = read(evaluator);
    let Some([under, over]) = curve.passed_between() else { return Ok(curve.answer()) };
    let margin = JUMP_SURROUNDINGS * (over.at - under.at);
    let wider = [under.at - margin, over.at + margin].map(|value| range.round(value));
    evaluator.play(runner, &wider)?;
    let [before, after] = wider.map(|value| Residual::at(evaluator, target, value).size);
    // At the end of a range there is less to compare with, and a straight line holds more of it.
    let straight = (over.at - under.at) / (wider[1] - wider[0]);
    let finding = match (over.size - under.size) / (after - before).abs() {
        share if share > straight.midpoint(1.0) && straight < 1.0 => SolveFinding::JumpedOver,
        _ if range.is_whole => SolveFinding::Nearest,
        // The game has so little noise that the digits of the knob are the limit.
        _ => SolveFinding::Solved,
    };
    let ends = [under.at, over.at];
    Ok(Answer {
        finding,
        closest: if -under.size <= over.size { under.at } else { over.at },
        ci: Some(ends),
        between: (finding != SolveFinding::Solved).then_some(ends),
    })
}

/// The residuals on the fresh seeds, turned so that they rise through the target.
struct Residuals {
    residuals: Vec<Residual>,
    range: Range,
    /// How far from the guess the first values lay.
    spread: f64,
}

impl Residuals {
    /// The values to play next, to rule out both sides and to find where that starts.
    fn wanted(&self) -> Vec<f64> {
        let (first, last) = (self.residuals[0], self.residuals[self.residuals.len() - 1]);
        let stride = ((last.at - first.at) * 0.75).max(self.spread);
        let mut wanted = Vec::new();
        if !first.is_under() {
            wanted.push(self.range.round(first.at - stride));
        }
        if !last.is_over() {
            wanted.push(self.range.round(last.at + stride));
        }
        for [left, right] in [self.lower_edge(), self.upper_edge()].into_iter().flatten() {
            let is_passed = left.is_under() && right.is_over();
            if is_passed || right.size - left.size > STRAIGHT * left.reach.midpoint(right.reach) {
                // Aiming at the target closes in fast, and keeping off the ends makes it certain.
                let limit = if self.residuals.len() < 5 { 0.1 } else { 0.35 };
                let share = crossing(left.size, right.size).clamp(limit, 1.0 - limit);
                wanted.extend(self.range.inside(left.at, right.at, share));
            } else if (left.is_at_bound() || right.is_at_bound())
                && right.at - left.at > self.spread / 4.0
            {
                wanted.extend(self.range.inside(left.at, right.at, 0.5));
            }
        }
        wanted.retain(|&value| self.residuals.iter().all(|residual| residual.at != value));
        wanted
    }

    /// A value nearer the target than any played, if that is worth the runs.
    fn centre(&self) -> Option<f64> {
        let best = self.closest();
        if best.size.abs() <= CENTRED * best.reach {
            return None;
        }
        let pair =
            self.residuals.windows(2).find(|pair| pair[0].size < 0.0 && pair[1].size > 0.0)?;
        self.range.inside(pair[0].at, pair[1].at, crossing(pair[0].size, pair[1].size))
    }

    /// Neighbours that miss the target on opposite sides, if no value at all is on it.
    fn passed_between(&self) -> Option<[Residual; 2]> {
        let misses = !self.residuals.iter().any(Residual::is_on_target);
        self.lower_edge().filter(|[_, right]| misses && right.is_over())
    }

    fn answer(&self) -> Answer {
        let best = self.closest();
        let is_reached = self.residuals.iter().any(|residual| residual.size <= 0.0)
            && self.residuals.iter().any(|residual| residual.size >= 0.0);
        let ci = [self.lower_end(), self.upper_end()];
        let says_where = ci.iter().any(|end| end.is_finite());
        let finding = if is_reached && says_where && best.is_on_target() && !best.is_censored {
            SolveFinding::Solved
        } else if self.residuals.iter().all(Residual::is_under)
            || self.residuals.iter().all(Residual::is_over)
        {
            SolveFinding::OutOfReach
        } else {
            SolveFinding::Unresolved
        };
        Answer { finding, closest: best.at, ci: Some(ci), between: None }
    }

    /// Of the values on target, or failing that of all, the one with the smallest residual.
    fn closest(&self) -> Residual {
        let is_better = |a: &Residual, b: &Residual| {
            let rank = |residual: &Residual| {
                (!residual.is_on_target(), residual.is_censored, residual.size.abs())
            };
            rank(a) < rank(b)
        };
        self.residuals.iter().fold(self.residuals[0], |best, residual| {
            if is_better(residual, &best) { *residual } else { best }
        })
    }

    /// The last of the values that are all under the target, and the next one.
    fn lower_edge(&self) -> Option<[Residual; 2]> {
        let next = self.residuals.iter().position(|residual| !residual.is_under())?;
        Some([self.residuals[next.checked_sub(1)?], self.residuals[next]])
    }

    fn upper_edge(&self) -> Option<[Residual; 2]> {
        let previous = self.residuals.iter().rposition(|residual| !residual.is_over())?;
        Some([self.residuals[previous], *self.residuals.get(previous + 1)?])
    }

    fn lower_end(&self) -> f64 {
        self.lower_edge().map_or(f64::NEG_INFINITY, |[left, right]| {
            let share = if right.is_at_bound() { 0.0 } else { crossing(left.high, right.high) };
            self.outwards(right.at, left.at, share)
        })
    }

    fn upper_end(&self) -> f64 {
        self.upper_edge().map_or(f64::INFINITY, |[left, right]| {
            let share = if left.is_at_bound() { 0.0 } else { crossing(right.low, left.low) };
            self.outwards(left.at, right.at, share)
        })
    }

    /// The value `share` of the way from `outer` to `inner`, rounded away from `inner`.
    fn outwards(&self, inner: f64, outer: f64, share: f64) -> f64 {
        let exact = outer + share * (inner - outer);
        let beyond = exact + (outer - inner).signum() * self.range.unit(exact) / 2.0;
        self.range.round(beyond).clamp(inner.min(outer), inner.max(outer))
    }
}

fn serialize_value<S: serde::Serializer>(
    value: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value.map(sweepgate_core::Value::Number).serialize(serializer)
}
