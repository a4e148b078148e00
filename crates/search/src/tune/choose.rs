//! Finds the point with the best balance of a high chance and a small change.

use sweepgate_core::Rng;

use super::space::{Point, Space};

/// What a round value may cost, against the log of the chance of passing.
const PRICE_OF_ROUNDNESS: f64 = 0.02;

pub struct Chooser<'a> {
    pub space: &'a Space<'a>,
    pub ln_chance: &'a dyn Fn(&[f64]) -> f64,
}

#[derive(Clone)]
pub struct Scored {
    pub point: Point,
    pub merit: f64,
}

impl Chooser<'_> {
    /// Climbs from home and from the best of `starts`, and then undoes each change that the others
    /// can make up for.
    pub fn best(&self, starts: &[Point], rng: &mut Rng) -> Scored {
        let free = self.space.free();
        let home = self.score(self.space.home());
        let mut pool = starts.to_vec();
        for &knob in &free {
            pool.extend([0.06, 0.5, 0.94].map(|place| self.space.moved(&home.point, knob, place)));
            for _ in 0..4 {
                let anywhere: Point = home.point.iter().map(|_| rng.uniform()).collect();
                pool.push(self.space.settle(&anywhere));
            }
        }
        let first = pool.into_iter().fold(home.clone(), |best, point| self.better(best, point));
        let steps = 20 + 12 * free.len();
        let [a, b] = [first, home].map(|start| self.climb(start, &free, steps, rng));
        let mut best = if a.merit >= b.merit { a } else { b };
        for knob in self.space.changed(&best.point) {
            let without = self.space.put_back(&best.point, knob);
            if self.space.allows(&without) {
                let others = self.space.changed(&without);
                let without = self.climb(self.score(without), &others, 6 * others.len(), rng);
                best = if without.merit > best.merit { without } else { best };
            }
        }
        let changed = self.space.changed(&best.point);
        self.climb(best, &changed, 12 * changed.len(), rng)
    }

    /// Gives each changed knob the roundest value that costs next to nothing.
    pub fn rounded(&self, exact: &Scored, rng: &mut Rng) -> Scored {
        let mut left = self.space.changed(&exact.point);
        let mut best = exact.clone();
        while let Some(knob) = left.pop() {
            let wanted = best.merit - PRICE_OF_ROUNDNESS;
            for place in self.space.axes[knob].round_places(best.point[knob]) {
                let round = self.space.moved(&best.point, knob, place);
                let mut found = self.score(round);
                if found.merit < wanted {
                    found = self.climb(found, &left, 4 * left.len(), rng);
                }
                if found.merit >= wanted && self.space.allows(&found.point) {
                    best = found;
                    break;
                }
            }
        }
        best
    }

    pub fn score(&self, point: Point) -> Scored {
        let merit = (self.ln_chance)(&point) - self.space.cost(&point);
        Scored { point, merit: if merit.is_nan() { f64::NEG_INFINITY } else { merit } }
    }

    fn better(&self, best: Scored, point: Point) -> Scored {
        let other = self.score(point);
        if other.merit > best.merit && self.space.allows(&other.point) { other } else { best }
    }

    /// Random steps of all sizes in one or two of `knobs`. A step that gains is taken again, longer.
    fn climb(&self, mut best: Scored, knobs: &[usize], steps: usize, rng: &mut Rng) -> Scored {
        for _ in 0..if knobs.is_empty() { 0 } else { steps } {
            let fineness = rng.uniform();
            let size = 0.6 * libm::exp(-6.0 * fineness * fineness);
            let mut step = vec![0.0; best.point.len()];
            for _ in 0..=rng.below(2) {
                step[knobs[rng.below(knobs.len())]] = rng.normal(0.0, size);
            }
            for stride in [1.0, 2.0, 4.0, 8.0] {
                let next: Point =
                    best.point.iter().zip(&step).map(|(p, s)| p + stride * s).collect();
                let before = best.merit;
                best = self.better(best, self.space.settle(&next));
                if best.merit == before {
                    break;
                }
            }
        }
        best
    }
}
