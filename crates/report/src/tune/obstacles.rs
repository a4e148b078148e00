//! Says which targets stood in the way of a search that has no answer.

use sweepgate_core::text::count;
use sweepgate_search::tune::{Obstacle, Prospect, Tuning};

use super::document::{estimate, has_several};

const MOST_NAMED: usize = 3;

/// A sentence for each of the worst few, and a count of the rest. A target that is out of reach
/// pulls the others off theirs, so they are not blamed beside it.
pub fn sentences(tuning: &Tuning) -> Vec<String> {
    let mut worst: Vec<&Prospect> = tuning
        .targets
        .iter()
        .filter(|it| it.obstacle == gravest(tuning) && it.obstacle.is_some())
        .collect();
    worst.sort_by(|a, b| a.chance.total_cmp(&b.chance));
    let sentence = |target: &&Prospect| {
        let place =
            if has_several(tuning) { format!(" for `{}`", target.cell) } else { String::new() };
        let name = format!("`{}`{place}", target.check);
        let stat = estimate(target.closest.unwrap_or(target.now), target.is_rate);
        match target.obstacle {
            Some(Obstacle::OutOfReach) => {
                format!(
                    "These knobs cannot reach {name}: the nearest found in their ranges is about {stat}."
                )
            }
            Some(Obstacle::TooClose) => {
                format!("The best try meets {name}, at about {stat}, but by too little to prove.")
            }
            _ if tuning.targets.len() == 1 => {
                format!("The best try misses {name}, at about {stat}.")
            }
            _ => format!(
                "These knobs did not reach {name} together with the other targets: it is at about {stat}."
            ),
        }
    };
    let mut sentences: Vec<String> = worst.iter().take(MOST_NAMED).map(sentence).collect();
    let more = worst.len().saturating_sub(MOST_NAMED);
    sentences
        .extend((more > 0).then(|| format!("The same holds for {}.", count(more, "more target"))));
    sentences
}

pub fn gravest(tuning: &Tuning) -> Option<Obstacle> {
    let is_found = |&kind: &Obstacle| tuning.targets.iter().any(|it| it.obstacle == Some(kind));
    [Obstacle::OutOfReach, Obstacle::Missed, Obstacle::TooClose].into_iter().find(is_found)
}
