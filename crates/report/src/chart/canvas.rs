//! A drawing as a list of shapes, and the parts that all plots share.

use sweepgate_core::text::file_stem;

use super::font::{BODY, Font, TITLE};
use super::style::{Colour, LineStyle, Marker, SeriesStyle};
use crate::{Error, File, format};

pub(super) const WIDTH: f64 = 880.0;
pub(super) const MARGIN: f64 = 20.0;
pub(super) const LEADING: f64 = 16.0;
/// Device pixels to a pixel of layout. plotters draws on whole pixels and does not smooth edges.
pub(super) const SCALE: f64 = 2.0;

pub(super) type Xy = (f64, f64);

/// A finished drawing.
#[derive(Clone, Debug)]
pub struct Chart {
    pub title: String,
    /// The name of its files, which no other chart may share. It starts as the title's.
    pub stem: String,
    pub(super) height: f64,
    pub(super) shapes: Vec<Primitive>,
}

/// A text's `at` is level with the middle of a lower-case letter.
#[derive(Clone, Debug)]
pub(super) enum Primitive {
    Rect { from: Xy, to: Xy, colour: Colour, opacity: f64 },
    Polygon { points: Vec<Xy>, colour: Colour, opacity: f64 },
    Path { points: Vec<Xy>, colour: Colour, width: f64 },
    Disc { centre: Xy, radius: f64, colour: Colour },
    Text { text: String, at: Xy, align: Align, font: Font, colour: Colour },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
}

impl Chart {
    pub fn named(self, stem: &str) -> Self {
        Self { stem: stem.to_owned(), ..self }
    }

    pub(crate) fn files(&self) -> Result<Vec<File>, Error> {
        let stem = &self.stem;
        Ok(vec![
            File { path: format!("charts/{stem}.svg"), bytes: self.svg()?.into_bytes() },
            File { path: format!("charts/{stem}.png"), bytes: self.png()? },
        ])
    }

    /// Whether the built-in font and a left-to-right row of letters can draw every label.
    pub(crate) fn has_plain_letters(&self) -> bool {
        let runs_leftwards = |c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
        self.texts().all(|(font, text)| text.chars().all(|c| font.has(c) && !runs_leftwards(c)))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = (Font, &str)> {
        self.shapes.iter().filter_map(|shape| match shape {
            Primitive::Text { text, font, .. } => Some((*font, &**text)),
            _ => None,
        })
    }

    /// Starts a chart. `height` is where the next part goes, and grows as parts are added.
    pub(super) fn titled(title: &str, subtitle: &str) -> Self {
        let stem = file_stem(title);
        let mut chart = Self { title: title.to_owned(), stem, height: 14.0, shapes: Vec::new() };
        chart.paragraph(title, TITLE, Colour::Text);
        chart.paragraph(subtitle, BODY, Colour::Muted);
        chart.height += 6.0;
        chart
    }

    pub(super) fn paragraph(&mut self, text: &str, font: Font, colour: Colour) {
        let leading = f64::from(font.size) * 1.5;
        for line in font.wrap(text, WIDTH - 2.0 * MARGIN, 3).iter().filter(|line| !line.is_empty())
        {
            self.text(line, (MARGIN, self.height + leading / 2.0), Align::Left, font, colour);
            self.height += leading;
        }
    }

    pub(super) fn legend<'a>(&mut self, keys: impl IntoIterator<Item = &'a SeriesStyle>) {
        let mut x = MARGIN;
        for key in keys.into_iter().filter(|key| !key.label.is_empty()) {
            let label = BODY.fit(&key.label, WIDTH - 2.0 * MARGIN - 40.0);
            let sample = if key.line.is_some() { 26.0 } else { 10.0 };
            let width = sample + 6.0 + BODY.width(&label);
            if x + width > WIDTH - MARGIN {
                x = MARGIN;
                self.height += LEADING + 2.0;
            }
            let y = self.height + LEADING / 2.0;
            if let Some(line) = key.line {
                self.line(&[(x, y), (x + sample, y)], key.colour, 2.0, line);
            }
            self.marker((x + sample / 2.0, y), key);
            self.text(&label, (x + sample + 6.0, y), Align::Left, BODY, Colour::Text);
            x += width + 20.0;
        }
        if x > MARGIN {
            self.height += LEADING + 8.0;
        }
    }

    pub(super) fn text(&mut self, text: &str, at: Xy, align: Align, font: Font, colour: Colour) {
        if !text.is_empty() {
            self.shapes.push(Primitive::Text {
                text: format::harmless(text),
                at,
                align,
                font,
                colour,
            });
        }
    }

    pub(super) fn rect(&mut self, from: Xy, to: Xy, colour: Colour, opacity: f64) {
        let (from, to) =
            ((from.0.min(to.0), from.1.min(to.1)), (from.0.max(to.0), from.1.max(to.1)));
        self.shapes.push(Primitive::Rect { from, to, colour, opacity });
    }

    pub(super) fn polygon(&mut self, points: Vec<Xy>, colour: Colour, opacity: f64) {
        self.shapes.push(Primitive::Polygon { points, colour, opacity });
    }

    pub(super) fn segment(&mut self, from: Xy, to: Xy, colour: Colour, width: f64) {
        self.line(&[from, to], colour, width, LineStyle::Solid);
    }

    pub(super) fn line(&mut self, points: &[Xy], colour: Colour, width: f64, line: LineStyle) {
        let pieces = match line {
            LineStyle::Solid => vec![points.to_vec()],
            LineStyle::Dashed => dashes(points, 7.0, 4.0),
            LineStyle::Dotted => dashes(points, 2.0, 3.0),
        };
        let drawn = pieces.into_iter().filter(|points| points.len() > 1);
        self.shapes.extend(drawn.map(|points| Primitive::Path { points, colour, width }));
    }

    /// A bar between two points. An end that is `open` gets an arrowhead.
    pub(super) fn interval(&mut self, ends: [Xy; 2], open: [bool; 2], colour: Colour) {
        self.segment(ends[0], ends[1], colour, 1.5);
        let vertical = ends[0].1 != ends[1].1;
        for ((x, y), back) in [0, 1]
            .into_iter()
            .filter(|&end| open[end])
            .map(|end| (ends[end], 6.0 - 12.0 * end as f64))
        {
            let base =
                |side: f64| if vertical { (x + side, y - back) } else { (x + back, y + side) };
            self.polygon(vec![(x, y), base(-3.5), base(3.5)], colour, 1.0);
        }
    }

    pub(super) fn marker(&mut self, (x, y): Xy, key: &SeriesStyle) {
        let colour = key.colour;
        let around = |offsets: &[Xy]| offsets.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
        match key.marker {
            None => {}
            Some(Marker::Circle) => {
                self.shapes.push(Primitive::Disc { centre: (x, y), radius: 4.0, colour })
            }
            Some(Marker::Ring) => {
                self.shapes.push(Primitive::Disc { centre: (x, y), radius: 4.5, colour });
                self.shapes.push(Primitive::Disc {
                    centre: (x, y),
                    radius: 3.0,
                    colour: Colour::Background,
                });
            }
            Some(Marker::Square) => self.rect((x - 3.5, y - 3.5), (x + 3.5, y + 3.5), colour, 1.0),
            Some(Marker::Triangle) => {
                self.polygon(around(&[(0.0, -5.0), (4.5, 3.5), (-4.5, 3.5)]), colour, 1.0);
            }
            Some(Marker::Diamond) => {
                self.polygon(
                    around(&[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)]),
                    colour,
                    1.0,
                );
            }
            Some(Marker::Cross) => {
                self.segment((x - 4.0, y - 4.0), (x + 4.0, y + 4.0), colour, 2.0);
                self.segment((x - 4.0, y + 4.0), (x + 4.0, y - 4.0), colour, 2.0);
            }
        }
    }

    /// Adds lines of labels, each centred on its stretch of x and moved down a line where it would
    /// collide. A stretch of some width is underlined, which tells overlapping ones apart.
    pub(super) fn labels_above(&mut self, labels: &[([f64; 2], &str, Colour)]) {
        const PITCH: f64 = LEADING + 4.0;
        let mut lines: Vec<Vec<[f64; 2]>> = Vec::new();
        for &([from, to], label, colour) in labels.iter().filter(|label| !label.1.is_empty()) {
            let label = BODY.fit(label, WIDTH / 2.0);
            let width = BODY.width(&label);
            let left = ((from + to - width) / 2.0).clamp(MARGIN, WIDTH - MARGIN - width);
            let span = [from.min(left) - 5.0, to.max(left + width) + 5.0];
            let is_free =
                |line: &Vec<[f64; 2]>| line.iter().all(|s| s[1] < span[0] || span[1] < s[0]);
            let line = lines.iter().position(is_free).unwrap_or(lines.len());
            lines.resize(lines.len().max(line + 1), Vec::new());
            lines[line].push(span);
            let y = self.height + line as f64 * PITCH + LEADING / 2.0;
            self.text(&label, (left, y), Align::Left, BODY, colour);
            if from < to {
                self.segment((from, y + 10.0), (to, y + 10.0), colour, 2.0);
            }
        }
        self.height += lines.len() as f64 * PITCH;
    }

    pub(super) fn pixels(&self) -> (u32, u32) {
        ((WIDTH * SCALE) as u32, (self.height.ceil() * SCALE) as u32)
    }
}

pub(super) fn device((x, y): Xy) -> (i32, i32) {
    ((x * SCALE).round() as i32, (y * SCALE).round() as i32)
}

fn dashes(points: &[Xy], dash: f64, gap: f64) -> Vec<Vec<Xy>> {
    let mut pieces = vec![points.iter().take(1).copied().collect::<Vec<_>>()];
    let mut left = dash;
    for pair in points.windows(2) {
        let (dx, dy) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
        let length = (dx * dx + dy * dy).sqrt();
        let mut done = 0.0;
        while length - done > left {
            done += left;
            let point = (pair[0].0 + dx * done / length, pair[0].1 + dy * done / length);
            pieces.last_mut().expect("there is a first piece").push(point);
            pieces.push(vec![point]);
            left = if pieces.len() % 2 == 0 { gap } else { dash };
        }
        left -= length - done;
        pieces.last_mut().expect("there is a first piece").push(pair[1]);
    }
    pieces.into_iter().step_by(2).collect()
}
