//! The dip test of unimodality, written from Hartigan and Hartigan (1985), Annals of Statistics 13.

use std::ops::Range;

use super::dip_table::{CRITICAL, SIZES, TAILS};

/// The greatest distance between the distribution function of `sorted` values and the nearest one
/// with a single mode. At least `1 / 2n`, and 0 for an empty sample.
pub fn dip(sorted: &[f64]) -> f64 {
    UnimodalFit::to(sorted).dip
}

/// The chance of a dip this large among `n` uniform values, the least favourable single mode.
///
/// Interpolated in a simulated table that ends at 0.001. Beyond that, the log of the chance goes on
/// falling with the square of the dip. 1 below 8 values.
pub fn dip_p(dip: f64, n: usize) -> f64 {
    if n < SIZES[0] || dip.is_nan() {
        return 1.0;
    }
    // The table holds `dip * sqrt(n)`, which settles as `n` grows.
    let row = SIZES.partition_point(|&size| size <= n).min(SIZES.len() - 1);
    let shrink = |size: usize| 1.0 / (size as f64).sqrt();
    let (smaller, larger) = (shrink(SIZES[row - 1]), shrink(SIZES[row]));
    let weight = ((smaller - shrink(n)) / (smaller - larger)).min(1.0);
    let critical =
        |column: usize| (1.0 - weight) * CRITICAL[row - 1][column] + weight * CRITICAL[row][column];
    let scaled = dip / shrink(n);
    match (0..TAILS.len()).find(|&column| scaled <= critical(column)) {
        None => {
            let (before, last) = (TAILS.len() - 2, TAILS.len() - 1);
            let [from, to, at] = [critical(before), critical(last), scaled].map(|dip| dip * dip);
            TAILS[last] * libm::pow(TAILS[last] / TAILS[before], (at - to) / (to - from))
        }
        Some(0) => 1.0,
        Some(next) => {
            let along = (scaled - critical(next - 1)) / (critical(next) - critical(next - 1));
            TAILS[next - 1] * libm::pow(TAILS[next] / TAILS[next - 1], along)
        }
    }
}

pub(super) struct UnimodalFit {
    pub dip: f64,
    /// The gaps, each named by the index before it, of the sparse stretch that causes the dip.
    pub trough: Range<usize>,
}

impl UnimodalFit {
    /// Narrows the interval that holds the mode. Left of it the fit is the greatest convex minorant
    /// of the distribution function, right of it the least concave majorant, and the dip is half
    /// their largest misfit. Heights are counts: at value `i` the function steps from `i` to `i + 1`.
    pub fn to(sorted: &[f64]) -> Self {
        if sorted.is_empty() {
            return Self { dip: 0.0, trough: 0..0 };
        }
        let steps = Steps(sorted);
        let n = sorted.len();
        let (towards_first, towards_last) =
            (steps.hull_links(0..n), steps.hull_links((0..n).rev()));
        let (mut low, mut high) = (0, n - 1);
        let (mut misfit, mut trough) = (1.0, 0..0);
        while sorted[low] < sorted[high] {
            let mut minorant = follow(&towards_first, high, |index| index <= low);
            minorant.reverse();
            let majorant = follow(&towards_last, low, |index| index >= high);
            let widest = steps.widest_gap(&minorant, &majorant);
            if widest.size <= misfit || (widest.low, widest.high) == (low, high) {
                break;
            }
            for edge in minorant.windows(2).take_while(|edge| edge[1] <= widest.low) {
                for index in edge[0]..edge[1] {
                    let excess = (index + 1) as f64 - steps.chord(edge, index);
                    if excess > misfit {
                        (misfit, trough) = (excess, index..edge[1]);
                    }
                }
            }
            for edge in majorant.windows(2).skip_while(|edge| edge[0] < widest.high) {
                for index in edge[0] + 1..=edge[1] {
                    let shortfall = steps.chord(edge, index) + 1.0 - index as f64;
                    if shortfall > misfit {
                        (misfit, trough) = (shortfall, edge[0]..index);
                    }
                }
            }
            (low, high) = (widest.low.max(low), widest.high.min(high));
        }
        Self { dip: misfit / (2 * n) as f64, trough }
    }
}

/// The points `(value, index)` of a sorted sample.
struct Steps<'a>(&'a [f64]);

/// The distance between the two hulls at a corner of one, and the modal interval that it implies.
struct HullGap {
    size: f64,
    low: usize,
    high: usize,
}

impl Steps<'_> {
    /// For each point, its neighbour on the hull of the points visited up to it: the lower hull when
    /// visiting upwards, the upper when visiting downwards. One pass serves every modal interval.
    fn hull_links(&self, visits: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut links = vec![0; self.0.len()];
        let mut previous = None;
        for index in visits {
            let mut corner = previous.unwrap_or(index);
            while previous.is_some() && !self.turns_left(links[corner], corner, index) {
                corner = links[corner];
            }
            links[index] = corner;
            previous = Some(index);
        }
        links
    }

    /// The first point of a hull links to itself, and is always a corner.
    fn turns_left(&self, from: usize, corner: usize, to: usize) -> bool {
        let rise = |from: usize, to: usize| (to as isize - from as isize) as f64;
        let run = |from: usize, to: usize| self.0[to] - self.0[from];
        from == corner
            || run(from, corner) * rise(corner, to) > rise(from, corner) * run(corner, to)
    }

    /// The height at value `index` of the line between the two points of `edge`.
    fn chord(&self, edge: &[usize], index: usize) -> f64 {
        let run = self.0[edge[1]] - self.0[edge[0]];
        if run == 0.0 {
            return index as f64;
        }
        edge[0] as f64 + (edge[1] - edge[0]) as f64 * ((self.0[index] - self.0[edge[0]]) / run)
    }

    fn widest_gap(&self, minorant: &[usize], majorant: &[usize]) -> HullGap {
        let edge_over = |hull: &[usize], index: usize| {
            let end = hull.partition_point(|&corner| corner < index).clamp(1, hull.len() - 1);
            [hull[end - 1], hull[end]]
        };
        let inner = |hull: &[usize]| 1..hull.len() - 1;
        let at_minorant = minorant[inner(minorant)].iter().map(|&corner| {
            let edge = edge_over(majorant, corner);
            HullGap {
                size: self.chord(&edge, corner) + 1.0 - corner as f64,
                low: corner,
                high: edge[1],
            }
        });
        let at_majorant = majorant[inner(majorant)].iter().map(|&corner| {
            let edge = edge_over(minorant, corner);
            HullGap {
                size: corner as f64 + 1.0 - self.chord(&edge, corner),
                low: edge[0],
                high: corner,
            }
        });
        let widest = at_minorant.chain(at_majorant).max_by(|a, b| a.size.total_cmp(&b.size));
        widest.unwrap_or(HullGap { size: 0.0, low: 0, high: 0 })
    }
}

/// The corners of a hull, from `start` along `links` to the first that `is_last`.
fn follow(links: &[usize], start: usize, is_last: impl Fn(usize) -> bool) -> Vec<usize> {
    std::iter::successors(Some(start), |&corner| (!is_last(corner)).then(|| links[corner]))
        .collect()
}
