//! Finds the point with the best balance of a high chance and a small change.
//!
//! Each bound of each target has a score that is nearly linear in the knobs. Gauss-Newton steps on
//! the whole vector of scores therefore settle dozens of knobs in a few evaluations.

use sweepgate_core::Rng;

use super::power::{Scores, ln_chance_of, ln_normal_cdf};
use super::space::{Point, Space};
use super::surface::dot;

/// What all round values together may cost, against the log of the chance of passing.
const PRICE_OF_ROUNDNESS: f64 = 0.06;
/// A climb ends at a step that gains less merit than this.
const NEGLIGIBLE_GAIN: f64 = 2e-3;

pub struct Chooser<'a> {
    pub space: &'a Space<'a>,
    /// One for each response, at a point.
    pub scores: &'a dyn Fn(&[f64]) -> Vec<Scores>,
    /// Finalists that have failed, and would again on the same blocks.
    pub spent: &'a [Point],
    /// What the log of the chance is multiplied by.
    pub weight: f64,
}

#[derive(Clone)]
pub struct Scored {
    pub point: Point,
    pub scores: Vec<Scores>,
    pub chance: f64,
    /// The log of the chance, less the cost of the move.
    pub merit: f64,
}

/// For each knob, the slope of every score along it.
type Jacobian = Vec<Vec<f64>>;

impl<'a> Chooser<'a> {
    pub fn new(space: &'a Space<'a>, scores: &'a dyn Fn(&[f64]) -> Vec<Scores>) -> Self {
        Self { space, scores, spent: &[], weight: 1.0 }
    }

    /// Climbs from home and from the best of `starts`.
    pub fn best(&self, starts: &[Point], rng: &mut Rng) -> Scored {
        let (free, home) = (self.space.free(), self.score(self.space.home()));
        let mut pool = starts.to_vec();
        for _ in 0..12 {
            let anywhere: Point = home.point.iter().map(|_| rng.uniform()).collect();
            pool.push(self.space.settle(&anywhere));
        }
        let first =
            pool.into_iter().fold(home.clone(), |best, at| self.better(best, self.score(at)));
        let [a, b] = [first, home].map(|start| self.refine(start, &free));
        self.better(self.pruned(a), self.pruned(b))
    }

    /// Undoes each change that the others can make up for.
    fn pruned(&self, mut best: Scored) -> Scored {
        let slopes = self.jacobian(&best);
        let effect = |&knob: &usize| {
            let steepness = dot(&slopes[knob], &slopes[knob]).sqrt();
            steepness * (best.point[knob] - self.space.axes[knob].home).abs()
        };
        let mut changed = self.space.changed(&best.point);
        changed.sort_by(|a, b| effect(a).total_cmp(&effect(b)));
        for knob in changed {
            let without = self.score(self.space.put_back(&best.point, knob));
            let others = self.space.changed(&without.point);
            best = self.better(best, self.climb(without, &slopes, &others, 5));
        }
        let changed = self.space.changed(&best.point);
        self.refine(best, &changed)
    }

    /// Gives each changed knob the roundest value that costs next to nothing.
    pub fn rounded(&self, exact: &Scored) -> Scored {
        let (slopes, mut left) = (self.jacobian(exact), self.space.changed(&exact.point));
        let price = PRICE_OF_ROUNDNESS / left.len().max(3) as f64;
        let mut best = exact.clone();
        while let Some(knob) = left.pop() {
            let places = self.space.axes[knob].round_places(best.point[knob]).into_iter();
            let round = places.map(|place| self.score(self.space.moved(&best.point, knob, place)));
            let found = round
                .map(|round| self.climb(round, &slopes, &left, 1))
                .find(|found| found.merit >= best.merit - price && self.space.allows(&found.point));
            best = found.unwrap_or(best);
        }
        best
    }

    pub fn score(&self, point: Point) -> Scored {
        let scores = (self.scores)(&point);
        let ln_chance = self.weight * scores.iter().map(ln_chance_of).sum::<f64>();
        let is_spent = self.spent.iter().any(|old| distance(old, &point) < 0.01);
        let merit = ln_chance - self.space.cost(&point) - f64::from(is_spent);
        Scored { point, scores, chance: libm::exp(ln_chance), merit: merit.max(f64::MIN) }
    }

    fn better(&self, best: Scored, other: Scored) -> Scored {
        if other.merit > best.merit && self.space.allows(&other.point) { other } else { best }
    }

    /// Climbs, measuring the slopes again for as long as that pays.
    fn refine(&self, mut best: Scored, knobs: &[usize]) -> Scored {
        for _ in 0..4 {
            let (before, slopes) = (self.progress(&best), self.jacobian(&best));
            best = self.climb(best, &slopes, knobs, 10);
            if self.progress(&best) - before < 10.0 * NEGLIGIBLE_GAIN {
                break;
            }
        }
        best
    }

    /// Takes steps in `knobs`, within a trust region that shrinks after each one that loses.
    fn climb(&self, mut best: Scored, slopes: &Jacobian, knobs: &[usize], steps: usize) -> Scored {
        let mut radius = 0.5;
        for _ in 0..steps {
            let point = self.step(&best, slopes, knobs, radius);
            if point == best.point {
                break;
            }
            let next = self.score(point);
            let gain = self.progress(&next) - self.progress(&best);
            if gain > 0.0 && self.space.allows(&next.point) {
                best = next;
                if gain < NEGLIGIBLE_GAIN {
                    break;
                }
            } else {
                radius = 0.4 * distance(&next.point, &best.point);
            }
        }
        best
    }

    /// The merit without the fixed cost of each change, which would bar a first small step.
    fn progress(&self, scored: &Scored) -> f64 {
        scored.merit + self.space.cost_of_changes(&scored.point)
    }

    /// Maximises a quadratic model of the merit by coordinate ascent.
    fn step(&self, from: &Scored, slopes: &Jacobian, knobs: &[usize], radius: f64) -> Point {
        let (mut pulls, weights): (Vec<f64>, Vec<f64>) =
            from.scores.iter().flatten().map(|&score| derivatives(score)).unzip();
        let mut point = from.point.clone();
        for &knob in knobs.iter().cycle().take(30 * knobs.len()) {
            let (slopes, start) = (&slopes[knob], from.point[knob]);
            let curvature: f64 = slopes.iter().zip(&weights).map(|(s, w)| w * s * s).sum();
            let model = [dot(&pulls, slopes), curvature + 1e-9].map(|term| self.weight * term);
            let place =
                self.space.best_place(knob, point[knob], model, [start - radius, start + radius]);
            for ((pull, slope), weight) in pulls.iter_mut().zip(slopes).zip(&weights) {
                *pull -= weight * slope * (place - point[knob]);
            }
            point[knob] = place;
        }
        point
    }

    fn jacobian(&self, at: &Scored) -> Jacobian {
        let along = |knob: usize| {
            let (mut beside, nudge) = (at.point.clone(), 1e-4);
            beside[knob] += nudge;
            let scores = (self.scores)(&beside);
            let rises = scores.iter().flatten().zip(at.scores.iter().flatten()).map(|(a, b)| a - b);
            rises.map(|rise| if rise.is_finite() { rise / nudge } else { 0.0 }).collect()
        };
        (0..at.point.len()).map(along).collect()
    }
}

/// The slope of `ln Φ` at `score`, and minus its curvature.
fn derivatives(score: f64) -> (f64, f64) {
    let density = || libm::exp(-0.5 * score * score - ln_normal_cdf(score));
    match score {
        ..-30.0 => (-score, 1.0),
        ..8.0 => {
            let slope = density() / std::f64::consts::TAU.sqrt();
            (slope, slope * (slope + score))
        }
        _ => (0.0, 0.0),
    }
}

/// The largest gap in any knob.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
