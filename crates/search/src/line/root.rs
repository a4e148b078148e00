//! Finds roughly where the stat crosses its target, on few seeds.

use sweepgate_spec::Target;

use super::gap::{Gap, crossing};
use super::lab::Lab;
use crate::{Error, Player};

const MOST_STEPS: usize = 40;
/// A gap within this share of the noise's reach is as near zero as these seeds can tell.
const NEAR_ENOUGH: f64 = 0.5;

/// Where the fresh seeds should look.
pub(super) struct Guess {
    pub value: f64,
    /// How far the knob must move to change the stat by the reach of the search's noise.
    pub reach: f64,
    /// Whether the gap grows with the knob there.
    pub rises: bool,
    /// False if the stat stayed on one side of its target; `value` is then where it came closest.
    pub crosses: bool,
}

/// Regula falsi, with a bisection whenever it fails to halve the bracket in two steps.
pub(super) fn guess(
    lab: &mut Lab,
    player: &mut dyn Player,
    target: &Target,
) -> Result<Guess, Error> {
    let range = lab.line.range;
    lab.play(player, &[range.low, range.high])?;
    if bracket(&Gap::all(lab, target)).is_none() {
        lab.play(player, &range.scan())?;
    }
    let gaps = Gap::all(lab, target);
    let Some([mut left, mut right]) = bracket(&gaps) else { return Ok(closest(&gaps)) };
    let rises = right.size > left.size;
    let mut reach = reach_between(left, right);
    let mut widths = vec![f64::INFINITY; 2];
    for _ in 0..MOST_STEPS {
        let width = right.at - left.at;
        let is_slow = width > widths[widths.len() - 2] / 2.0;
        let share = if is_slow { 0.5 } else { crossing(left.size, right.size).clamp(0.05, 0.95) };
        let Some(value) = range.inside(left.at, right.at, share) else { break };
        widths.push(width);
        lab.play(player, &[value])?;
        let gap = Gap::at(lab, target, value);
        if (gap.size > 0.0) == rises {
            right = gap
        } else {
            left = gap
        }
        // A slope taken over less than the noise would be mostly noise.
        if (right.size - left.size).abs() > left.reach + right.reach {
            reach = reach_between(left, right);
        }
        if gap.size.abs() <= NEAR_ENOUGH * gap.reach {
            break;
        }
    }
    let value = left.at + crossing(left.size, right.size) * (right.at - left.at);
    Ok(Guess { value: range.round(value), reach, rises, crosses: true })
}

/// The first neighbours that have the target between them.
fn bracket(gaps: &[Gap]) -> Option<[Gap; 2]> {
    let holds = |pair: &&[Gap]| pair[0].size * pair[1].size <= 0.0 && pair[0].size != pair[1].size;
    gaps.windows(2).find(holds).map(|pair| [pair[0], pair[1]])
}

fn reach_between(left: Gap, right: Gap) -> f64 {
    (right.at - left.at) * left.reach.midpoint(right.reach) / (right.size - left.size).abs()
}

fn closest(gaps: &[Gap]) -> Guess {
    let (first, last) = (gaps[0], gaps[gaps.len() - 1]);
    let nearest =
        gaps.iter().min_by(|a, b| a.size.abs().total_cmp(&b.size.abs())).unwrap_or(&first);
    Guess {
        value: nearest.at,
        reach: gaps[1].at - first.at,
        rises: last.size > first.size,
        crosses: false,
    }
}
