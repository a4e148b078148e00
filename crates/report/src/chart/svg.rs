//! A chart as SVG, and the shapes that SVG and PNG draw alike.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Align, Chart, Primitive, SCALE, device};
use super::style::Colour;
use crate::Error;

/// plotters divides a font's size by this when it writes SVG.
const SVG_FONT_FACTOR: f64 = 1.24;

impl Chart {
    pub(crate) fn svg(&self) -> Result<String, Error> {
        let (width, height) = self.pixels();
        let mut svg = String::new();
        let mut backend = SVGBackend::with_string(&mut svg, (width, height));
        let background = rgba(Colour::Background, 1.0);
        backend
            .draw_rect((0, 0), (width as i32, height as i32), &background, true)
            .map_err(failed)?;
        self.shapes.iter().try_for_each(|shape| draw(&mut backend, shape))?;
        backend.present().map_err(failed)?;
        drop(backend);
        let size = |scale| {
            format!(
                r#"width="{}" height="{}""#,
                f64::from(width) / scale,
                f64::from(height) / scale
            )
        };
        Ok(svg.replacen(&size(1.0), &size(SCALE), 1).replace(r#" opacity="1""#, ""))
    }
}

pub(super) fn draw(backend: &mut impl DrawingBackend, shape: &Primitive) -> Result<(), Error> {
    match shape {
        Primitive::Rect { from, to, colour, opacity } => {
            backend.draw_rect(device(*from), device(*to), &rgba(*colour, *opacity), true)
        }
        Primitive::Polygon { points, colour, opacity } => {
            backend.fill_polygon(points.iter().copied().map(device), &rgba(*colour, *opacity))
        }
        Primitive::Path { points, colour, width } => {
            let style = rgba(*colour, 1.0).stroke_width((width * SCALE) as u32);
            backend.draw_path(points.iter().copied().map(device), &style)
        }
        Primitive::Disc { centre, radius, colour } => {
            backend.draw_circle(device(*centre), (radius * SCALE) as u32, &rgba(*colour, 1.0), true)
        }
        Primitive::Text { text, at, align, font, colour } => {
            let side = match align {
                Align::Left => HPos::Left,
                Align::Centre => HPos::Center,
                Align::Right => HPos::Right,
            };
            let font = font.described(f64::from(font.size) * SCALE * SVG_FONT_FACTOR);
            let style = font.color(&rgba(*colour, 1.0)).pos(Pos::new(side, VPos::Center));
            backend.draw_text(text, &style, device(*at))
        }
    }
    .map_err(failed)
}

pub(super) fn rgba(colour: Colour, opacity: f64) -> RGBAColor {
    let [red, green, blue] = colour.rgb();
    RGBAColor(red, green, blue, opacity)
}

pub(super) fn failed(error: impl std::fmt::Display) -> Error {
    Error::Chart(error.to_string())
}
