//! The knobs to search, as a unit cube, and what it costs to move in it.

use libm::{exp, log};
use sweepgate_core::{KnobKind, KnobValues, Rng, Value};
use sweepgate_spec::{Plan, Tune, TuneRange};

use crate::Error;

/// Each knob's place in its range, from 0 to 1.
pub type Point = Vec<f64>;

// Costs are set against the log of the chance of passing: 0.08 is worth about 8% of it.
const COST_OF_A_CHANGE: f64 = 0.12;
const COST_OF_A_WHOLE_RANGE: f64 = 0.08;
const COST_OF_A_BOUND: f64 = 0.15;
/// The share of a range, at each end, in which the cost of the bound sets in.
const BRIM: f64 = 0.05;
/// A positive range whose ends are this many times apart is searched by ratios.
const WIDE: f64 = 30.0;
/// A knob of undeclared type takes whole numbers if its ends are whole and this far apart.
const LIKELY_WHOLE: f64 = 20.0;

pub struct Space<'a> {
    plan: &'a Plan,
    pub tune: &'a Tune,
    pub axes: Vec<KnobAxis>,
    /// Scales the cost of distance.
    pub thrift: f64,
}

pub struct KnobAxis {
    pub range: TuneRange,
    /// The knob's value before tuning, which may lie outside the range.
    pub was: Option<f64>,
    /// The nearest place to that value; the middle without one.
    pub home: f64,
    /// The search has found that moving it is of no use.
    pub held: bool,
    whole: bool,
    by_ratio: bool,
}

impl<'a> Space<'a> {
    pub fn new(plan: &'a Plan, tune: &'a Tune) -> Result<Self, Error> {
        let starts: Vec<_> = tune.cells.iter().map(|&id| plan.knobs_of(&plan.cells[id])).collect();
        let axis = |range: &TuneRange| {
            crate::check_reaches_the_game(plan, &range.name)?;
            let kind = plan.knobs.find(&range.name).map_err(Error::Usage)?.kind;
            // Where the arms differ, any one value is a change for some of them.
            let was = starts[0].get(&range.name);
            let was = was.filter(|_| starts.iter().all(|start| start.get(&range.name) == was));
            Ok(KnobAxis::new(range, &kind, was.and_then(Value::as_number)))
        };
        let axes = tune.knobs.iter().map(axis).collect::<Result<_, _>>()?;
        let space = Self { plan, tune, axes, thrift: 1.0 };
        space.check(&space.home())?;
        for (knob, end) in (0..space.axes.len()).flat_map(|knob| [(knob, 0.0), (knob, 1.0)]) {
            space.check(&space.moved(&space.home(), knob, end))?;
        }
        Ok(space)
    }

    pub fn home(&self) -> Point {
        self.axes.iter().map(|axis| axis.home).collect()
    }

    /// The knobs that the search may still move.
    pub fn free(&self) -> Vec<usize> {
        (0..self.axes.len()).filter(|&knob| !self.axes[knob].held).collect()
    }

    /// The knobs that `point` takes away from home.
    pub fn changed(&self, point: &[f64]) -> Vec<usize> {
        (0..point.len()).filter(|&knob| point[knob] != self.axes[knob].home).collect()
    }

    pub fn moved(&self, point: &[f64], knob: usize, place: f64) -> Point {
        let mut moved = point.to_vec();
        moved[knob] = self.axes[knob].settle(place);
        moved
    }

    pub fn put_back(&self, point: &[f64], knob: usize) -> Point {
        self.moved(point, knob, self.axes[knob].home)
    }

    /// The nearest point that respects the ranges, whole numbers and held knobs.
    pub fn settle(&self, point: &[f64]) -> Point {
        self.axes.iter().zip(point).map(|(axis, &place)| axis.settle(place)).collect()
    }

    pub fn values(&self, point: &[f64]) -> KnobValues {
        let value =
            |(axis, &place): (&KnobAxis, _)| (axis.range.name.clone(), axis.value(place).into());
        self.axes.iter().zip(point).map(value).collect()
    }

    /// False where linked knobs together drive a knob out of its bounds.
    pub fn allows(&self, point: &[f64]) -> bool {
        self.plan.knobs.links.is_empty() || self.check(point).is_ok()
    }

    /// How far `point` is from the least change.
    pub fn cost(&self, point: &[f64]) -> f64 {
        let moves = self.axes.iter().zip(point).map(|(axis, &at)| axis.cost(at, self.thrift));
        moves.sum::<f64>() + self.cost_of_changes(point)
    }

    /// The part of the cost that is the same for any move of a knob. Among dozens of knobs it is less,
    /// or the risks that are taken to spare each would add up to a failure.
    pub fn cost_of_changes(&self, point: &[f64]) -> f64 {
        let is_changed =
            |(axis, at): &(&KnobAxis, &f64)| axis.kept().is_some() && **at != axis.home;
        let each = COST_OF_A_CHANGE.min(1.0 / self.axes.len() as f64);
        each * self.axes.iter().zip(point).filter(is_changed).count() as f64
    }

    /// The place within `window` that gains most over its cost, if the gain has this `slope` and
    /// `curvature` at `from`. The cost is piecewise linear, so the best is a kink or a piece's peak.
    pub fn best_place(
        &self,
        knob: usize,
        from: f64,
        [slope, curvature]: [f64; 2],
        window: [f64; 2],
    ) -> f64 {
        let (axis, distance) = (&self.axes[knob], self.thrift * COST_OF_A_WHOLE_RANGE);
        let brim = COST_OF_A_BOUND / BRIM;
        let pieces = [0.0, brim, -brim].map(|brim| [brim + distance, brim - distance]);
        let peaks = pieces.as_flattened().iter().map(|cost| from + (slope - cost) / curvature);
        let places = peaks.chain([axis.home, BRIM, 1.0 - BRIM]).filter(|at| !at.is_nan());
        let net = |at: f64| {
            (slope - 0.5 * curvature * (at - from)) * (at - from) - axis.cost(at, self.thrift)
        };
        let places = places.map(|at| axis.settle(at.clamp(window[0], window[1])));
        places.fold(from, |best, at| if net(at) > net(best) { at } else { best })
    }

    /// `count` points that evenly cover every knob's range within `reach` of home, leaning to the ends,
    /// where slopes show best. Of several such Latin hypercubes, the one whose knobs are least correlated.
    pub fn spread(&self, count: usize, reach: f64, rng: &mut Rng) -> Vec<Point> {
        let mut column = |_| {
            let level = |rank: usize| {
                let even = (rank as f64 + 0.5) / count as f64;
                0.3 * (even - 0.5) - 0.35 * libm::cos(std::f64::consts::PI * even)
            };
            let mut levels: Vec<f64> = (0..count).map(level).collect();
            (1..count).for_each(|last| levels.swap(last, rng.below(last + 1)));
            levels
        };
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for _ in &self.axes {
            let overlap = |offered: &Vec<f64>| -> f64 {
                let with = |taken: &Vec<f64>| offered.iter().zip(taken).map(|(a, b)| a * b).sum();
                columns.iter().map(with).map(|sum: f64| sum * sum).sum()
            };
            let offers = (0..40).map(&mut column).map(|offered| (overlap(&offered), offered));
            let best = offers.min_by(|a, b| a.0.total_cmp(&b.0));
            columns.extend(best.map(|(_, offered)| offered));
        }
        let place = |axis: &KnobAxis, level: f64| {
            let (low, high) = ((axis.home - reach).max(0.0), (axis.home + reach).min(1.0));
            low.midpoint(high) + level * (high - low)
        };
        let point = |row: usize| -> Point {
            self.axes.iter().zip(&columns).map(|(axis, column)| place(axis, column[row])).collect()
        };
        (0..count).map(|row| self.settle(&point(row))).filter(|point| self.allows(point)).collect()
    }

    fn check(&self, point: &[f64]) -> Result<(), Error> {
        let values = self.values(point);
        self.tune.cells.iter().map(|&id| &self.plan.cells[id]).try_for_each(|cell| {
            let unfit = |why| Error::Usage(format!("`{}` cannot be tuned: {why}", cell.name));
            self.plan.vary(cell, &values).map(drop).map_err(unfit)
        })
    }
}

impl KnobAxis {
    fn new(range: &TuneRange, kind: &KnobKind, was: Option<f64>) -> Self {
        let looks_whole = [range.from, range.to, was.unwrap_or(0.0)].map(f64::fract) == [0.0; 3]
            && range.to - range.from >= LIKELY_WHOLE;
        let mut axis = Self {
            range: range.clone(),
            was,
            home: f64::NAN,
            held: false,
            whole: *kind == KnobKind::Integer || (*kind == KnobKind::Any && looks_whole),
            by_ratio: range.from > 0.0 && range.to >= WIDE * range.from,
        };
        axis.home = match was {
            Some(was) => axis.place(was),
            None => axis.round_places(0.5)[0],
        };
        axis
    }

    /// The value before tuning, if the search may keep it.
    pub fn kept(&self) -> Option<f64> {
        self.was.filter(|was| (self.range.from..=self.range.to).contains(was))
    }

    pub fn value(&self, place: f64) -> f64 {
        match self.kept() {
            Some(was) if place == self.home => was,
            _ if place <= 0.0 => self.range.from,
            _ if place >= 1.0 => self.range.to,
            _ => self.rounded(place, self.steps(place).last().unwrap_or(Spacing::ONE)),
        }
    }

    /// The places of round values near `place`, roundest first.
    pub fn round_places(&self, place: f64) -> Vec<f64> {
        let mut places: Vec<f64> = Vec::new();
        for step in self.steps(place) {
            let (exact, nearest) = (self.exact(place), self.rounded(place, step));
            let other = step.round(nearest + step.size().copysign(exact - nearest));
            for value in [nearest, other] {
                if (self.range.from..=self.range.to).contains(&value)
                    && !places.contains(&self.place(value))
                {
                    places.push(self.place(value));
                }
            }
        }
        places.push(self.settle(place));
        places
    }

    /// Whether `place` is a move that leaves no room to go further.
    pub fn is_at_bound(&self, place: f64) -> bool {
        Some(self.value(place)) != self.kept() && (place <= 0.0 || place >= 1.0)
    }

    fn settle(&self, place: f64) -> f64 {
        match place.clamp(0.0, 1.0) {
            _ if self.held => self.home,
            place if self.whole && place != self.home => self.place(self.exact(place).round()),
            place => place,
        }
    }

    fn cost(&self, place: f64, thrift: f64) -> f64 {
        if self.kept().is_some() && place == self.home {
            return 0.0;
        }
        let distance = thrift * COST_OF_A_WHOLE_RANGE * (place - self.home).abs();
        let brim = (1.0 - place.min(1.0 - place) / BRIM).max(0.0);
        distance + COST_OF_A_BOUND * brim
    }

    fn place(&self, value: f64) -> f64 {
        let TuneRange { from, to, .. } = self.range;
        let value = value.clamp(from, to);
        match self.by_ratio {
            true => log(value / from) / log(to / from),
            false => (value / 2.0 - from / 2.0) / (to / 2.0 - from / 2.0),
        }
    }

    fn exact(&self, place: f64) -> f64 {
        let TuneRange { from, to, .. } = self.range;
        if self.by_ratio {
            from * exp(place * log(to / from))
        } else {
            from * (1.0 - place) + to * place
        }
    }

    fn rounded(&self, place: f64, step: Spacing) -> f64 {
        step.round(self.exact(place)).clamp(self.range.from, self.range.to)
    }

    /// Steps of 1 and 5 times a power of ten, from about a sixth of the range to a ten-thousandth.
    fn steps(&self, place: f64) -> impl Iterator<Item = Spacing> {
        let span = ((self.exact(place + 0.01) - self.exact(place)) * 100.0).min(f64::MAX);
        let top = libm::floor(libm::log10(span)) as i32;
        let steps =
            (top - 4..=top).rev().flat_map(|power| [5, 1].map(|digit| Spacing { digit, power }));
        let whole = self.whole;
        let fits = move |step: &Spacing| step.size() <= span / 6.0 && (!whole || step.power >= 0);
        steps.filter(fits).chain(whole.then_some(Spacing::ONE))
    }
}

#[derive(Clone, Copy)]
struct Spacing {
    digit: u8,
    power: i32,
}

impl Spacing {
    const ONE: Self = Self { digit: 1, power: 0 };

    fn size(self) -> f64 {
        f64::from(self.digit) * libm::exp10(self.power.into())
    }

    /// Through decimal text, so that three steps of 0.1 are 0.3.
    fn round(self, value: f64) -> f64 {
        let units = (value / self.size()).round() * f64::from(self.digit);
        format!("{units}e{}", self.power).parse().unwrap_or(value) + 0.0
    }
}
