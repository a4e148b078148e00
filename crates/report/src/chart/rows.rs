//! Labelled rows of estimates with intervals, over one axis.

use super::axis::{AxisScale, PlotAxis};
use super::canvas::{Align, Chart, LEADING, MARGIN, WIDTH};
use super::font::{BODY, SMALL, STRONG};
use super::style::{Colour, LineStyle, Rule, SeriesStyle};

const WIDEST_LABEL: f64 = 300.0;
const WIDEST_NOTE: f64 = 170.0;
const LANE: f64 = 9.0;

/// The chart grows with its rows, so pass a few dozen at most.
#[derive(Clone, Debug, Default)]
pub struct RowPlot {
    pub title: String,
    /// How to read the chart, in a sentence.
    pub subtitle: String,
    pub axis: PlotAxis,
    /// The legend, which each [`Mark`] points into.
    pub keys: Vec<SeriesStyle>,
    pub rows: Vec<PlotRow>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Default)]
pub struct PlotRow {
    pub label: String,
    pub bold: bool,
    /// Drawn one under another.
    pub marks: Vec<Mark>,
    /// Written to the right of the plot, such as a verdict.
    pub note: String,
    pub note_colour: Colour,
    /// The stretch in which this row passes, which is shaded. An open side is infinite.
    pub passing: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct Mark {
    /// A position in [`RowPlot::keys`]. A key without a marker draws a bar from zero.
    pub key: usize,
    pub value: f64,
    pub ci: Option<[f64; 2]>,
}

impl RowPlot {
    pub fn draw(&self) -> Chart {
        let mut chart = Chart::titled(&self.title, &self.subtitle);
        chart.legend(&self.keys);
        let marks = self.rows.iter().flat_map(|row| &row.marks);
        let values = (marks.flat_map(|mark| mark.ci.into_iter().flatten().chain([mark.value])))
            .chain(self.rows.iter().flat_map(|row| row.passing).flatten())
            .chain(self.rules.iter().map(|rule| rule.at));
        let scale = self.axis.scale(values, plot_ends(&self.rows));
        let rules = || self.rules.iter().filter(|rule| rule.at.is_finite());
        let labels: Vec<_> =
            rules().map(|rule| ([scale.at(rule.at); 2], &*rule.label, Colour::Text)).collect();
        chart.labels_above(&labels);

        let top = chart.height;
        for row in &self.rows {
            let [upper, lower] = chart.row(row, &scale, row.marks.len() as f64 * LANE + 10.0);
            if let Some([low, high]) = row.passing.filter(|[low, high]| low <= high) {
                chart.rect((scale.at(low), upper), (scale.at(high), lower), Colour::Good, 0.1);
                for x in
                    [low, high].into_iter().filter(|end| end.is_finite()).map(|end| scale.at(end))
                {
                    chart.segment((x, upper), (x, lower), Colour::Good, 1.5);
                }
            }
            let first = (upper + lower - (row.marks.len() as f64 - 1.0) * LANE) / 2.0;
            for (lane, mark) in row.marks.iter().enumerate() {
                self.draw_mark(&mut chart, mark, &scale, first + lane as f64 * LANE);
            }
        }
        for x in rules().map(|rule| scale.at(rule.at)) {
            chart.line(&[(x, top), (x, chart.height)], Colour::Text, 1.0, LineStyle::Dashed);
        }
        chart.bottom_axis(&scale, &self.axis.label);
        chart
    }

    fn draw_mark(&self, chart: &mut Chart, mark: &Mark, scale: &AxisScale, y: f64) {
        let Some(key) = self.keys.get(mark.key).filter(|_| !mark.value.is_nan()) else { return };
        if key.marker.is_none() {
            let opacity = if mark.ci.is_some() { 0.4 } else { 1.0 };
            chart.rect(
                (scale.at(0.0), y - 4.0),
                (scale.at(mark.value), y + 4.0),
                key.colour,
                opacity,
            );
        }
        if let Some(ci) = mark.ci.filter(|[low, high]| low <= high) {
            chart.interval(
                ci.map(|end| (scale.at(end), y)),
                ci.map(|end| scale.is_outside(end)),
                key.colour,
            );
        }
        chart.marker((scale.at(mark.value), y), key);
    }
}

/// The stretch that the rows' labels and notes leave for the plot.
pub(super) fn plot_ends(rows: &[PlotRow]) -> [f64; 2] {
    let label = |row: &PlotRow| if row.bold { STRONG } else { BODY }.width(&row.label);
    let labels = rows.iter().map(label).fold(0.0, f64::max).min(WIDEST_LABEL);
    let notes = rows.iter().map(|row| SMALL.width(&row.note)).fold(0.0, f64::max).min(WIDEST_NOTE);
    [MARGIN + labels.ceil() + 12.0, WIDTH - MARGIN - notes.ceil() - 12.0]
}

impl Chart {
    /// Adds a row's label, note and grid, and returns its top and bottom.
    pub(super) fn row(&mut self, row: &PlotRow, scale: &AxisScale, least_height: f64) -> [f64; 2] {
        let font = if row.bold { STRONG } else { BODY };
        let [left, right] = scale.ends;
        let label = font.wrap(&row.label, WIDEST_LABEL, 3);
        let note = SMALL.wrap(&row.note, WIDEST_NOTE, 2);
        let height = (label.len().max(note.len()) as f64 * LEADING + 8.0).max(least_height);
        let (top, bottom) = (self.height, self.height + height);
        self.vertical_grid(scale, top, bottom);
        self.segment((MARGIN, top), (WIDTH - MARGIN, top), Colour::Grid, 0.5);
        let level = |line: usize, of: usize| {
            top + height / 2.0 + (line as f64 - (of - 1) as f64 / 2.0) * LEADING
        };
        let label = (label, left - 12.0, Align::Right, font, Colour::Text);
        let note = (note, right + 12.0, Align::Left, SMALL, row.note_colour);
        for (lines, x, align, font, colour) in [label, note] {
            for (index, line) in lines.iter().enumerate() {
                self.text(line, (x, level(index, lines.len())), align, font, colour);
            }
        }
        self.height = bottom;
        [top, bottom]
    }
}
