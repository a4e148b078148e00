//! A value over two axes, as coloured squares.

use super::axis::{PlotAxis, left_edge};
use super::canvas::{Align, Chart, MARGIN, WIDTH};
use super::font::{BODY, SMALL};
use super::style::Colour;
use crate::format;

const COLOUR_BAR: f64 = 110.0;

#[derive(Clone, Debug)]
pub struct HeatPlot {
    pub title: String,
    pub subtitle: String,
    /// With a category for each column.
    pub x: PlotAxis,
    /// With a category for each row, from the bottom up.
    pub y: PlotAxis,
    pub is_rate: bool,
    /// A value that is neither good nor bad. Squares are then tinted by their side of it, with no scale.
    pub even: Option<f64>,
    /// By row, then by column.
    pub squares: Vec<Vec<Square>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Square {
    /// NaN leaves the square empty.
    pub value: f64,
    /// Such squares are outlined together.
    pub passes: bool,
    /// Written before the value, where there is room.
    pub sign: Option<char>,
}

impl HeatPlot {
    pub fn draw(&self) -> Chart {
        let mut chart = Chart::titled(&self.title, &self.subtitle);
        chart.paragraph(&self.y.label, BODY, Colour::Text);
        let rows = self.squares.len() as f64;
        let top = chart.height + 6.0;
        let bottom = top + (rows * 36.0).clamp(140.0, 400.0);
        let y = self.y.scale([], [bottom, top]);
        let x = self
            .x
            .scale([], [left_edge(&y), WIDTH - MARGIN - self.even.map_or(COLOUR_BAR, |_| 0.0)]);
        let corner =
            |column: usize, row: usize| (x.at(column as f64 - 0.5), y.at(row as f64 - 0.5));

        let values =
            self.squares.iter().flatten().map(|square| square.value).filter(|v| v.is_finite());
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let high = values.fold(f64::NEG_INFINITY, f64::max);
        let step = |square: &Square| {
            let share = (square.value - low) / (high - low);
            square
                .value
                .is_finite()
                .then(|| (share * (Colour::HEAT_STEPS - 1) as f64).round() as usize)
        };
        for (row, squares) in self.squares.iter().enumerate() {
            let mut column = 0;
            for alike in squares.chunk_by(|a, b| self.even.is_none() && step(a) == step(b)) {
                if let Some(step) = step(&alike[0]) {
                    let to = corner(column + alike.len(), row + 1);
                    let (colour, opacity) =
                        match self.even.map(|even| (alike[0].value - even) / even) {
                            Some(lead) => (
                                Colour::Series((lead < 0.0).into()),
                                0.04 + 0.8 * lead.abs().min(0.8),
                            ),
                            None => (Colour::Heat(step), 1.0),
                        };
                    chart.rect(corner(column, row), to, colour, opacity);
                }
                column += alike.len();
            }
        }

        let label = |square: &Square| {
            let sign = square.sign.map(|sign| format!("{sign} ")).unwrap_or_default();
            sign + &format::value(square.value, self.is_rate)
        };
        let room = corner(1, 0).0 - corner(0, 0).0 - 6.0;
        let has_room = (bottom - top) / rows >= 16.0
            && self.squares.iter().flatten().all(|square| SMALL.width(&label(square)) <= room);
        for (row, squares) in self.squares.iter().enumerate() {
            for (column, square) in squares.iter().enumerate() {
                let Some(step) = step(square) else { continue };
                if has_room {
                    let centre = (x.at(column as f64), y.at(row as f64));
                    chart.text(
                        &label(square),
                        centre,
                        Align::Centre,
                        SMALL,
                        self.even.map_or(Colour::OnHeat(step), |_| Colour::Text),
                    );
                }
                for [from, to] in self.outline(column, row) {
                    chart.segment(
                        corner(from.0, from.1),
                        corner(to.0, to.1),
                        Colour::Series(1),
                        2.0,
                    );
                }
            }
        }
        chart.side_labels(&y, x.ends[0]);
        if self.even.is_none() {
            self.colour_bar(&mut chart, [low, high], [bottom, top]);
        }
        chart.height = bottom;
        chart.bottom_axis(&x, &self.x.label);
        chart
    }

    /// The sides of a passing square that touch no other, each from corner to corner.
    fn outline(&self, column: usize, row: usize) -> impl Iterator<Item = [(usize, usize); 2]> {
        let passes = |column: usize, row: usize| {
            self.squares
                .get(row)
                .and_then(|row| row.get(column))
                .is_some_and(|square| square.passes)
        };
        let (right, above) = (column + 1, row + 1);
        let sides = [
            (passes(column.wrapping_sub(1), row), [(column, row), (column, above)]),
            (passes(right, row), [(right, row), (right, above)]),
            (passes(column, row.wrapping_sub(1)), [(column, row), (right, row)]),
            (passes(column, above), [(column, above), (right, above)]),
        ];
        let itself = passes(column, row);
        sides.into_iter().filter(move |side| itself && !side.0).map(|side| side.1)
    }

    fn colour_bar(&self, chart: &mut Chart, [low, high]: [f64; 2], [bottom, top]: [f64; 2]) {
        let left = WIDTH - MARGIN - COLOUR_BAR + 18.0;
        let level = |step: usize| bottom + (top - bottom) * step as f64 / Colour::HEAT_STEPS as f64;
        for step in 0..Colour::HEAT_STEPS {
            chart.rect(
                (left, level(step)),
                (left + 14.0, level(step + 1)),
                Colour::Heat(step),
                1.0,
            );
        }
        for share in [0.0, 0.5, 1.0] {
            let label = format::value(low + share * (high - low), self.is_rate);
            let at = (left + 20.0, bottom - 6.0 + share * (top - bottom + 12.0));
            chart.text(&SMALL.fit(&label, 88.0), at, Align::Left, SMALL, Colour::Muted);
        }
    }
}
