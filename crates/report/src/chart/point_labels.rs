//! Finding room for the labels of points, clear of markers, lines and each other.

use super::canvas::Xy;

/// Half the side of a marker, with a gap.
const MARKER: f64 = 6.0;
const HALF_HEIGHT: f64 = 7.0;
/// Between labels side by side, so that two do not read as one.
const SPACING: f64 = 6.0;
/// Markers closer than this could share a label that stands beside either.
const CROWDED: f64 = 18.0;
/// From a point to the near end of its label, for the right side; the left mirrors them.
const BESIDE: [Xy; 3] = [(8.0, -9.0), (8.0, 9.0), (9.0, 0.0)];
const AWAY: [Xy; 7] = [
    (24.0, 0.0),
    (24.0, -14.0),
    (24.0, 14.0),
    (30.0, -28.0),
    (30.0, 28.0),
    (36.0, -42.0),
    (36.0, 42.0),
];

/// An upright rectangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    from: Xy,
    to: Xy,
}

impl Area {
    /// The rectangle between two corners, grown by `gap`.
    pub fn between(a: Xy, b: Xy, gap: f64) -> Self {
        let from = (a.0.min(b.0) - gap, a.1.min(b.1) - gap);
        Self { from, to: (a.0.max(b.0) + gap, a.1.max(b.1) + gap) }
    }

    fn meets(&self, other: &Self) -> bool {
        (self.from.0 < other.to.0 && other.from.0 < self.to.0)
            && (self.from.1 < other.to.1 && other.from.1 < self.to.1)
    }

    fn holds(&self, other: &Self) -> bool {
        (self.from.0 <= other.from.0 && other.to.0 <= self.to.0)
            && (self.from.1 <= other.from.1 && other.to.1 <= self.to.1)
    }
}

/// Where a label goes.
pub(super) struct LabelPlace {
    pub left: Xy,
    /// A line from the point, where nearness alone would not say whose label it is.
    pub leader: Option<[Xy; 2]>,
}

/// A plot, and what is drawn on it so far.
pub(super) struct LabelRoom {
    plot: Area,
    markers: Vec<Xy>,
    lines: Vec<Area>,
    labels: Vec<Area>,
    leaders: Vec<Area>,
}

impl LabelRoom {
    pub fn new(plot: Area, markers: Vec<Xy>, lines: Vec<Area>) -> Self {
        Self { plot, markers, lines, labels: Vec::new(), leaders: Vec::new() }
    }

    /// Takes room for a label of the marker at `point`, if any is near.
    pub fn take(&mut self, point: Xy, width: f64) -> Option<LabelPlace> {
        let near = Area::between(point, point, CROWDED / 2.0);
        let others = || self.markers.iter().filter(move |&&marker| marker != point);
        let is_crowded = others().any(|&at| near.meets(&Area::between(at, at, CROWDED / 2.0)));
        let beside = BESIDE.iter().filter(|_| !is_crowded).map(|&step| (step, false));
        let steps = beside.chain(AWAY.map(|step| (step, true)));
        let places = steps.flat_map(|((dx, dy), is_away)| {
            [1.0, -1.0].map(|side: f64| {
                let end = (point.0 + side * dx, point.1 + dy);
                let start = (point.0 + side * MARKER, point.1 + dy * MARKER / dx);
                LabelPlace {
                    left: (end.0.min(end.0 + side * width), end.1),
                    leader: is_away.then_some([start, (end.0 - side * 3.0, end.1)]),
                }
            })
        });
        let text = |(x, y): Xy, gap: f64| {
            Area::between((x - gap, y - HALF_HEIGHT), (x + width + gap, y + HALF_HEIGHT), 0.0)
        };
        let is_on_a_marker =
            |area: &Area, radius| others().any(|&at| area.meets(&Area::between(at, at, radius)));
        let is_on = |taken: &[Area], area: &Area| taken.iter().any(|other| other.meets(area));
        let is_clear = |place: &LabelPlace| {
            let (area, spaced) = (text(place.left, 0.0), text(place.left, SPACING));
            self.plot.holds(&area)
                && !is_on(&self.labels, &spaced)
                && !is_on(&self.lines, &area)
                && !is_on(&self.leaders, &area)
                && !is_on_a_marker(&area, MARKER)
                && !dots(place).any(|dot| is_on(&self.labels, &dot))
        };
        let crossings = |place: &LabelPlace| {
            let is_crossed = |dot: &Area| is_on_a_marker(dot, 2.0) || is_on(&self.leaders, dot);
            dots(place).filter(is_crossed).count()
        };
        let place = places.filter(is_clear).min_by_key(crossings)?;
        self.labels.push(text(place.left, 0.0));
        self.leaders.extend(dots(&place));
        Some(place)
    }
}

/// Small squares along a label's leader.
fn dots(place: &LabelPlace) -> impl Iterator<Item = Area> + use<> {
    place.leader.into_iter().flat_map(|[from, to]| {
        (0..=12).map(move |step| {
            let share = f64::from(step) / 12.0;
            let at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            Area::between(at, at, 1.5)
        })
    })
}
