//! Scan, bisect, and confirm on fresh seeds.
//!
//! Bisection always halves whichever stretch holds the largest change. A slope's changes shrink as
//! it is halved and a cliff's does not, so the first stretch to get narrow is the largest cliff.

use serde::Serialize;
use sweepgate_measure::{LEVEL, SIGNIFICANT};
use sweepgate_spec::Plan;
use sweepgate_stats::paired_t;
use sweepgate_stats::response::{self, Bracket, confirm_cliff};

use super::evaluator::LineEvaluator;
use super::problem::{LineProblem, usage};
use super::{Question, Trace};
use crate::{Error, Runner};

/// A scan this clear is not called flat, even if fresh seeds fail to repeat it.
const CLEAR_SCAN: f64 = 0.01;
/// Bisection is misled by noise unless the whole change is this many standard errors of a step.
const CLEAR_OF_NOISE: f64 = 4.5;
/// A cliff holds at least this share of the response's range.
const SMALLEST_CLIFF: f64 = 0.2;
/// A cliff is compared with the stretch that it was halved from this many times.
const HALVINGS: usize = 4;
/// A stretch stands out from those surroundings if it holds this share of their change.
const STANDS_OUT: f64 = 2.0 / 3.0;
/// Once found, a cliff is halved up to this many times more, while one half holds nearly all of it.
const POLISHES: usize = 2;
/// Whole numbers are worth following down to two neighbours.
const WHOLE_POLISHES: usize = 6;
const NEARLY_ALL: f64 = 0.9;
const MOST_SPLITS: usize = 24;
/// A step between whole numbers is compared with at least this many steps round it.
const WHOLE_SURROUNDINGS: f64 = 5.0;

#[derive(Clone, Debug, Serialize)]
pub struct Cliff {
    pub finding: CliffFinding,
    /// The cliff or the unresolved step; otherwise the range searched.
    pub between: [f64; 2],
    /// Across the steepest stretch, if the search found one worth testing.
    pub step: Option<StatChange>,
    /// Between the values at which the scan was lowest and highest.
    pub overall: StatChange,
    #[serde(flatten)]
    pub trace: Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CliffFinding {
    Cliff,
    /// The stat changes, and no narrow stretch holds much of the change.
    Gradual,
    /// No change was detected, which does not show that there is none.
    Flat,
    Unresolved,
}

/// How the stat changes between two values of the knob, on the fresh seeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct StatChange {
    pub between: [f64; 2],
    pub difference: f64,
    /// At 95%; `None` for `min` and `max`.
    pub ci: Option<[f64; 2]>,
}

/// Looks for a narrow stretch of the knob that holds much of the response of `stat`.
pub fn cliff(
    plan: &Plan,
    question: &Question,
    stat: &str,
    runner: &mut dyn Runner,
) -> Result<Cliff, Error> {
    let line = LineProblem::new(
        plan,
        question,
        plan.parse_stat(stat).map_err(Error::Usage)?,
        None,
        &|_| true,
    )?;
    let scan = line.range.scan();
    if scan.len() < 4 {
        return usage(format!(
            "`{}` has only {} values in that range, too few to tell a cliff from a slope",
            line.knob,
            scan.len()
        ));
    }
    let [mut search, mut fresh] =
        line.seeds(line.size)?.map(|seeds| LineEvaluator::new(&line, seeds, None));
    search.play(runner, &scan)?;
    let extremes = extremes(&search);
    fresh.play(runner, &extremes)?;

    let scores: Vec<&[f64]> = scan.iter().map(|&value| &search.at(value).scores[..]).collect();
    let is_clear = response::importance(&[scores], search.pairing())[0].p_adjusted < CLEAR_SCAN;
    let repeats =
        is_real(&fresh, extremes) && rise(&fresh, extremes) * rise(&search, extremes) > 0.0;
    let never_moves = |evaluator: &LineEvaluator| {
        evaluator.values().iter().all(|&to| shown_rise(evaluator, [scan[0], to]) == 0.0)
    };
    let (mut finding, mut step) = if repeats {
        match steepest(&mut search, runner, extremes)? {
            Some(step) => (confirm(&mut fresh, runner, &step, extremes)?, Some(step.between)),
            None => (CliffFinding::Gradual, None),
        }
    } else if is_clear && !never_moves(&search) {
        (CliffFinding::Unresolved, None)
    } else {
        (CliffFinding::Flat, None)
    };
    let could_hide_a_step =
        rise(&fresh, extremes).abs() < CLEAR_OF_NOISE * step_noise(&search, &scan);
    if finding == CliffFinding::Gradual && could_hide_a_step {
        (finding, step) = (CliffFinding::Unresolved, None);
    }
    let located = step.filter(|_| finding != CliffFinding::Gradual);
    Ok(Cliff {
        finding,
        between: located.unwrap_or([line.range.low, line.range.high]),
        step: step.map(|between| change(&fresh, between)),
        overall: change(&fresh, extremes),
        trace: search.trace(&fresh, |_, _| None)?,
    })
}

/// A stretch between two played values.
#[derive(Clone)]
struct Stretch {
    between: [f64; 2],
    /// The stretches that it was halved from, widest first.
    ancestors: Vec<[f64; 2]>,
}

/// A stretch that may be a cliff.
struct StretchChange {
    between: [f64; 2],
    surroundings: [f64; 2],
}

/// Halves stretches until the largest change is narrow, or too small to be a cliff.
fn steepest(
    evaluator: &mut LineEvaluator,
    runner: &mut dyn Runner,
    extremes: [f64; 2],
) -> Result<Option<StretchChange>, Error> {
    let (scan, whole) = (evaluator.values(), rise(evaluator, extremes).abs());
    let unsplit = |pair: &[f64]| Stretch { between: [pair[0], pair[1]], ancestors: Vec::new() };
    let mut stretches: Vec<Stretch> = scan.windows(2).map(unsplit).collect();
    for splits in 0.. {
        let size = |stretch: &Stretch| rise(evaluator, stretch.between).abs();
        // Noise alone makes some steps look large, and halving those would never end.
        stretches.retain(|stretch| {
            let is_credible = size(stretch) >= whole / 2.0 || is_real(evaluator, stretch.between);
            size(stretch) >= SMALLEST_CLIFF * whole && is_credible
        });
        stretches.sort_by(|a, b| size(a).total_cmp(&size(b)));
        let Some(largest) = stretches.pop() else { break };
        let step = StretchChange {
            between: largest.between,
            surroundings: surroundings(evaluator, &largest, &scan),
        };
        let stands_out = size(&largest) >= STANDS_OUT * rise(evaluator, step.surroundings).abs();
        let is_most = size(&largest) >= whole / 2.0;
        if stands_out && largest.ancestors.len() >= HALVINGS {
            return polish(evaluator, runner, step).map(Some);
        }
        match halve(evaluator, runner, largest.between)? {
            Some(halves) if splits < MOST_SPLITS => {
                let ancestors = [&largest.ancestors[..], &[largest.between]].concat();
                stretches.extend(
                    halves.map(|between| Stretch { between, ancestors: ancestors.clone() }),
                );
            }
            None if !stands_out && !is_most => {}
            _ => return Ok(Some(step)),
        }
    }
    Ok(None)
}

fn halve(
    evaluator: &mut LineEvaluator,
    runner: &mut dyn Runner,
    [low, high]: [f64; 2],
) -> Result<Option<[[f64; 2]; 2]>, Error> {
    let Some(middle) = evaluator.line.range.inside(low, high, 0.5) else { return Ok(None) };
    evaluator.play(runner, &[middle])?;
    Ok(Some([[low, middle], [middle, high]]))
}

fn polish(
    evaluator: &mut LineEvaluator,
    runner: &mut dyn Runner,
    mut step: StretchChange,
) -> Result<StretchChange, Error> {
    let found = rise(evaluator, step.between);
    for _ in 0..if evaluator.line.range.is_whole { WHOLE_POLISHES } else { POLISHES } {
        let mut halves = halve(evaluator, runner, step.between)?.into_iter().flatten();
        match halves.find(|&half| rise(evaluator, half) / found >= NEARLY_ALL) {
            Some(half) => step.between = half,
            None => break,
        }
    }
    Ok(step)
}

/// The stretch whose change a cliff must hold most of.
fn surroundings(evaluator: &LineEvaluator, stretch: &Stretch, scan: &[f64]) -> [f64; 2] {
    let mut widening: Vec<[f64; 2]> = vec![stretch.between];
    widening.extend(stretch.ancestors.iter().rev().take(HALVINGS));
    // Whole numbers, and ranges near the resolution, run out of halves early.
    let wanted = WHOLE_SURROUNDINGS * (stretch.between[1] - stretch.between[0]);
    let [mut low, mut high] = widening[widening.len() - 1];
    while high - low < wanted && [low, high] != [scan[0], scan[scan.len() - 1]] {
        low = scan.iter().copied().rfind(|&value| value < low).unwrap_or(low);
        high = scan.iter().copied().find(|&value| value > high).unwrap_or(high);
        widening.push([low, high]);
    }
    // Where the response turns back, a wider stretch cancels the step and is no measure of it.
    let keeps_it =
        |wider: &[f64; 2]| rise(evaluator, *wider) / rise(evaluator, stretch.between) >= 0.5;
    widening.into_iter().rfind(keeps_it).unwrap_or(stretch.between)
}

fn confirm(
    fresh: &mut LineEvaluator,
    runner: &mut dyn Runner,
    step: &StretchChange,
    extremes: [f64; 2],
) -> Result<CliffFinding, Error> {
    fresh.play(runner, &[step.between, step.surroundings].concat())?;
    let bracket = |[low, high]: [f64; 2]| Bracket {
        low: &fresh.at(low).scores,
        high: &fresh.at(high).scores,
    };
    let test = confirm_cliff(bracket(step.surroundings), bracket(step.between));
    let (size, whole) = (shown_rise(fresh, step.between).abs(), shown_rise(fresh, extremes).abs());
    let noise = paired_t(bracket(step.between).high, bracket(step.between).low);
    let at_most = noise.interval(0.9).high.abs().max(noise.interval(0.9).low.abs());
    Ok(match test.finding {
        response::BracketFinding::Cliff if size >= SMALLEST_CLIFF * whole => CliffFinding::Cliff,
        response::BracketFinding::Cliff | response::BracketFinding::Gradual => {
            CliffFinding::Gradual
        }
        // The step may be sharp or not, but it is too small to matter either way.
        _ if at_most < SMALLEST_CLIFF * whole => CliffFinding::Gradual,
        _ => CliffFinding::Unresolved,
    })
}

/// The played values at which the stat is lowest and highest, ascending; the ends if it never moves.
fn extremes(evaluator: &LineEvaluator) -> [f64; 2] {
    let values = evaluator.values();
    let (first, last) = (values[0], values[values.len() - 1]);
    let height =
        |value: &f64| (evaluator.at(*value).estimate.value, rise(evaluator, [first, *value]));
    let order =
        |a: &&f64, b: &&f64| height(a).partial_cmp(&height(b)).unwrap_or(std::cmp::Ordering::Equal);
    let lowest = *values.iter().min_by(order).unwrap_or(&first);
    let highest = *values.iter().max_by(order).unwrap_or(&last);
    [lowest.min(highest), lowest.max(highest)]
}

/// The change in the mean score, which is steadier than a quantile's own.
fn rise(evaluator: &LineEvaluator, [low, high]: [f64; 2]) -> f64 {
    paired_t(&evaluator.at(high).scores, &evaluator.at(low).scores).mean
}

/// The usual standard error of a change between neighbours in `scan`.
fn step_noise(evaluator: &LineEvaluator, scan: &[f64]) -> f64 {
    let error = |pair: &[f64]| {
        paired_t(&evaluator.at(pair[1]).scores, &evaluator.at(pair[0]).scores).standard_error
    };
    scan.windows(2).map(error).sum::<f64>() / (scan.len() - 1) as f64
}

fn shown_rise(evaluator: &LineEvaluator, [low, high]: [f64; 2]) -> f64 {
    evaluator.at(high).estimate.value - evaluator.at(low).estimate.value
}

/// Whether the knob changes the stat at all between two values.
fn is_real(evaluator: &LineEvaluator, between: [f64; 2]) -> bool {
    let [low, high] = between.map(|value| evaluator.at(value));
    let p = match low.slice.is_rate() {
        true => evaluator.change(between).p(),
        false => paired_t(&high.scores, &low.scores).p(),
    };
    p < SIGNIFICANT && shown_rise(evaluator, between) != 0.0
}

fn change(evaluator: &LineEvaluator, between: [f64; 2]) -> StatChange {
    let ci = evaluator.change(between).estimate(LEVEL).ci;
    StatChange { between, difference: shown_rise(evaluator, between), ci }
}
