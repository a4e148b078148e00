//! Finds roughly where the stat crosses its target, on few seeds.

use sweepgate_spec::Target;

use super::evaluator::LineEvaluator;
use super::residual::{Residual, crossing};
use crate::{Error, Runner};

const MOST_STEPS: usize = 40;
/// A residual within this share of the noise's reach is as near zero as these seeds can tell.
const NEAR_ENOUGH: f64 = 0.5;

/// Where the fresh seeds should look.
pub(super) struct Guess {
    pub value: f64,
    /// How far the knob must move to change the stat by the reach of the search's noise.
    pub reach: f64,
    /// Whether the residual grows with the knob there.
    pub rises: bool,
    /// False if the stat stayed on one side of its target; `value` is then where it came closest.
    pub crosses: bool,
}

/// Regula falsi, with a bisection whenever it fails to halve the bracket in two steps.
pub(super) fn guess(
    evaluator: &mut LineEvaluator,
    runner: &mut dyn Runner,
    target: &Target,
) -> Result<Guess, Error> {
    let range = evaluator.line.range;
    evaluator.play(runner, &[range.low, range.high])?;
    if bracket(&Residual::all(evaluator, target)).is_none() {
        evaluator.play(runner, &range.scan())?;
    }
    let residuals = Residual::all(evaluator, target);
    let Some([mut left, mut right]) = bracket(&residuals) else { return Ok(closest(&residuals)) };
    let rises = right.size > left.size;
    let mut reach = reach_between(left, right);
    let mut widths = vec![f64::INFINITY; 2];
    for _ in 0..MOST_STEPS {
        let width = right.at - left.at;
        let is_slow = width > widths[widths.len() - 2] / 2.0;
        let share = if is_slow { 0.5 } else { crossing(left.size, right.size).clamp(0.05, 0.95) };
        let Some(value) = range.inside(left.at, right.at, share) else { break };
        widths.push(width);
        evaluator.play(runner, &[value])?;
        let residual = Residual::at(evaluator, target, value);
        if (residual.size > 0.0) == rises {
            right = residual
        } else {
            left = residual
        }
        // A slope taken over less than the noise would be mostly noise.
        if (right.size - left.size).abs() > left.reach + right.reach {
            reach = reach_between(left, right);
        }
        if residual.size.abs() <= NEAR_ENOUGH * residual.reach {
            break;
        }
    }
    let value = left.at + crossing(left.size, right.size) * (right.at - left.at);
    Ok(Guess { value: range.round(value), reach, rises, crosses: true })
}

/// The first neighbours that have the target between them.
fn bracket(residuals: &[Residual]) -> Option<[Residual; 2]> {
    let holds =
        |pair: &&[Residual]| pair[0].size * pair[1].size <= 0.0 && pair[0].size != pair[1].size;
    residuals.windows(2).find(holds).map(|pair| [pair[0], pair[1]])
}

fn reach_between(left: Residual, right: Residual) -> f64 {
    (right.at - left.at) * left.reach.midpoint(right.reach) / (right.size - left.size).abs()
}

fn closest(residuals: &[Residual]) -> Guess {
    let (first, last) = (residuals[0], residuals[residuals.len() - 1]);
    let nearest =
        residuals.iter().min_by(|a, b| a.size.abs().total_cmp(&b.size.abs())).unwrap_or(&first);
    Guess {
        value: nearest.at,
        reach: residuals[1].at - first.at,
        rises: last.size > first.size,
        crosses: false,
    }
}
