//! Points, lines and intervals over two axes.

use super::axis::{AxisScale, PlotAxis, left_edge};
use super::canvas::{Align, Chart, MARGIN, WIDTH};
use super::font::{BODY, SMALL};
use super::point_labels::{Area, LabelRoom};
use super::style::{Colour, LineStyle, Rule, SeriesStyle};

const PLOT_HEIGHT: f64 = 300.0;
/// About as many as fit. Each is held against every marker.
const MOST_LABELS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct XyPlot {
    pub title: String,
    /// How to read the chart, in a sentence.
    pub subtitle: String,
    pub x: PlotAxis,
    pub y: PlotAxis,
    pub series: Vec<PlotSeries>,
    /// Vertical lines, at values of x.
    pub x_rules: Vec<Rule>,
    /// Horizontal lines, at values of y.
    pub y_rules: Vec<Rule>,
    pub ranges: Vec<MarkedRange>,
}

#[derive(Clone, Debug, Default)]
pub struct PlotSeries {
    pub key: SeriesStyle,
    /// In the order that a line joins them.
    pub points: Vec<PlotPoint>,
    /// Draw the intervals as one shaded band, not a bar each.
    pub band: bool,
}

#[derive(Clone, Debug, Default)]
pub struct PlotPoint {
    pub x: f64,
    pub y: f64,
    /// An interval for y.
    pub ci: Option<[f64; 2]>,
    /// Written beside the point, if there is room.
    pub label: String,
}

/// A shaded, labelled stretch of the x axis.
#[derive(Clone, Debug)]
pub struct MarkedRange {
    pub from: f64,
    pub to: f64,
    pub label: String,
    pub colour: Colour,
}

impl PlotPoint {
    pub fn new(x: f64, y: f64, ci: Option<[f64; 2]>) -> Self {
        Self { x, y, ci, label: String::new() }
    }

    fn interval(&self) -> Option<[f64; 2]> {
        self.ci.filter(|[low, high]| low <= high)
    }
}

impl MarkedRange {
    pub fn new(from: f64, to: f64, label: impl Into<String>) -> Self {
        Self { from, to, label: label.into(), colour: Colour::Bad }
    }

    fn ends(&self, x: &AxisScale) -> [f64; 2] {
        [self.from.min(self.to), self.from.max(self.to)].map(|end| x.at(end))
    }
}

impl PlotSeries {
    pub fn new(key: SeriesStyle, points: impl IntoIterator<Item = PlotPoint>) -> Self {
        Self { key, points: points.into_iter().collect(), band: false }
    }

    /// Markers with interval bars, in the nth style.
    pub fn nth(index: usize, label: &str, points: impl IntoIterator<Item = PlotPoint>) -> Self {
        Self::new(SeriesStyle::nth(index, label), points)
    }

    pub fn joined(mut self, line: LineStyle) -> Self {
        self.key.line = Some(line);
        self
    }

    pub fn without_markers(mut self) -> Self {
        self.key.marker = None;
        self
    }

    pub fn banded(mut self) -> Self {
        self.band = true;
        self
    }

    fn drawable(&self) -> impl DoubleEndedIterator<Item = &PlotPoint> {
        self.points.iter().filter(|point| point.x.is_finite() && point.y.is_finite())
    }

    fn draw_band(&self, chart: &mut Chart, x: &AxisScale, y: &AxisScale) {
        let edge = |end: usize| {
            self.drawable()
                .filter_map(move |point| Some((x.at(point.x), y.at(point.interval()?[end]))))
        };
        let outline: Vec<_> = edge(0).chain(edge(1).rev()).collect();
        if outline.len() > 2 {
            chart.polygon(outline, self.key.colour, 0.16);
        }
    }

    fn draw(&self, chart: &mut Chart, x: &AxisScale, y: &AxisScale) {
        let places: Vec<_> = self.drawable().map(|point| (x.at(point.x), y.at(point.y))).collect();
        if let Some(line) = self.key.line {
            chart.line(&places, self.key.colour, 2.0, line);
        }
        for (point, &place) in self.drawable().zip(&places) {
            if let Some(ci) = point.interval().filter(|_| !self.band) {
                let ends = ci.map(|end| (place.0, y.at(end)));
                chart.interval(ends, ci.map(|end| y.is_outside(end)), self.key.colour);
            }
            chart.marker(place, &self.key);
        }
    }
}

impl XyPlot {
    pub fn draw(&self) -> Chart {
        let mut chart = Chart::titled(&self.title, &self.subtitle);
        chart.legend(self.series.iter().map(|series| &series.key));
        chart.paragraph(&self.y.label, BODY, Colour::Text);

        let points = || self.series.iter().flat_map(PlotSeries::drawable);
        let ys = points().flat_map(|point| point.ci.into_iter().flatten().chain([point.y]));
        let mut y = self.y.scale(ys.chain(self.y_rules.iter().map(|rule| rule.at)), [0.0; 2]);
        let xs = (points().map(|point| point.x))
            .chain(self.x_rules.iter().map(|rule| rule.at))
            .chain(self.ranges.iter().flat_map(|range| [range.from, range.to]));
        let beside =
            self.y_rules.iter().map(|rule| SMALL.width(&rule.label) + 6.0).fold(0.0, f64::max);
        let (left, right) = (left_edge(&y), WIDTH - MARGIN - beside.min(170.0));
        let x = self.x.scale(xs, [left, right]);

        let x_rules = || self.x_rules.iter().filter(|rule| rule.at.is_finite());
        let labels: Vec<_> = (self.ranges.iter())
            .map(|range| (range.ends(&x), &*range.label, range.colour))
            .chain(x_rules().map(|rule| ([x.at(rule.at); 2], &*rule.label, Colour::Text)))
            .collect();
        chart.labels_above(&labels);
        let (top, bottom) = (chart.height + 4.0, chart.height + 4.0 + PLOT_HEIGHT);
        y.ends = [bottom, top];

        for (at, _) in &y.ticks {
            chart.segment((left, y.at(*at)), (right, y.at(*at)), Colour::Grid, 1.0);
        }
        chart.side_labels(&y, left);
        for range in &self.ranges {
            let [from, to] = range.ends(&x);
            chart.rect((from - 1.0, top), (to + 1.0, bottom), range.colour, 0.1);
        }
        for series in self.series.iter().filter(|series| series.band) {
            series.draw_band(&mut chart, &x, &y);
        }
        for x in x_rules().map(|rule| x.at(rule.at)) {
            chart.line(&[(x, top), (x, bottom)], Colour::Text, 1.0, LineStyle::Dashed);
        }
        self.draw_horizontal_rules(&mut chart, &x, &y);
        for series in &self.series {
            series.draw(&mut chart, &x, &y);
        }
        self.label_points(&mut chart, &x, &y);
        chart.height = bottom;
        chart.bottom_axis(&x, &self.x.label);
        chart
    }

    fn draw_horizontal_rules(&self, chart: &mut Chart, x: &AxisScale, y: &AxisScale) {
        let [left, right] = x.ends;
        let mut rules: Vec<_> = self.y_rules.iter().filter(|rule| rule.at.is_finite()).collect();
        rules.sort_by(|a, b| a.at.total_cmp(&b.at));
        let mut lowest_free = y.ends[0] - 4.0;
        for rule in rules {
            let level = y.at(rule.at);
            chart.line(&[(left, level), (right, level)], Colour::Text, 1.0, LineStyle::Dashed);
            let label = SMALL.fit(&rule.label, WIDTH - MARGIN - right - 5.0);
            let at = (right + 6.0, level.min(lowest_free));
            chart.text(&label, at, Align::Left, SMALL, Colour::Text);
            lowest_free = level.min(lowest_free) - 14.0;
        }
    }

    fn label_points(&self, chart: &mut Chart, x: &AxisScale, y: &AxisScale) {
        let place = |point: &PlotPoint| (x.at(point.x), y.at(point.y));
        let marked = self.series.iter().filter(|series| series.key.marker.is_some());
        let markers = marked.flat_map(PlotSeries::drawable).map(place).collect();
        let barred = self.series.iter().filter(|series| !series.band);
        let bars = barred
            .flat_map(PlotSeries::drawable)
            .filter_map(|point| Some(point.interval()?.map(|end| (x.at(point.x), y.at(end)))));
        let levels = self.y_rules.iter().map(|rule| x.ends.map(|end| (end, y.at(rule.at))));
        let uprights = self.x_rules.iter().map(|rule| y.ends.map(|end| (x.at(rule.at), end)));
        let lines = bars.chain(levels).chain(uprights).map(|[a, b]| Area::between(a, b, 1.0));
        let plot = Area::between((x.ends[0], y.ends[0]), (x.ends[1], y.ends[1] - 3.0), 0.0);
        let mut room = LabelRoom::new(plot, markers, lines.collect());

        let labelled = self.series.iter().flat_map(|series| {
            let points = series.drawable().filter(|point| !point.label.is_empty());
            points.map(|point| (point, series.key.colour))
        });
        for (point, colour) in labelled.take(MOST_LABELS) {
            let label = SMALL.fit(&point.label, 220.0);
            let Some(found) = room.take(place(point), SMALL.width(&label)) else { continue };
            if let Some([from, to]) = found.leader {
                chart.segment(from, to, colour, 1.0);
            }
            chart.text(&label, found.left, Align::Left, SMALL, colour);
        }
    }
}
