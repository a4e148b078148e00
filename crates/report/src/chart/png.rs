//! A chart as a PNG with a palette, which is a fraction of the size of a full-colour one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use plotters::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::canvas::{Align, Chart, MARGIN, Primitive, SCALE, WIDTH, Xy, device};
use super::font::SMALL;
use super::lettering::{INSTALLED_FONTS, Lettering};
use super::style::Colour;
use super::svg::{draw, failed, rgba};
use crate::Error;

type Rgb = [u8; 3];

const NO_FONT: &str =
    "Boxes are letters that no installed font has. The SVG of this chart shows them.";

impl Chart {
    pub(super) fn png(&self) -> Result<Vec<u8>, Error> {
        let (width, height) = self.pixels();
        let mut pixels = vec![u8::MAX; 3 * width as usize * height as usize];
        let mut backend = BitMapBackend::with_buffer(&mut pixels, (width, height));
        let letters = self.texts().flat_map(|(font, text)| text.nfc().map(move |c| (font, c)));
        let lettering = Lettering::new(letters, || &INSTALLED_FONTS);
        let note = lettering.has_boxes.then(|| Primitive::Text {
            text: NO_FONT.to_owned(),
            at: (WIDTH - MARGIN, 8.0),
            align: Align::Right,
            font: SMALL,
            colour: Colour::Muted,
        });
        for shape in self.shapes.iter().chain(&note) {
            paint(&mut backend, shape, &lettering)?;
        }
        drop(backend);
        let (palette, indices) = indexed(&pixels);

        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.as_flattened());
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header().map_err(failed)?;
        writer.write_image_data(&indices).map_err(failed)?;
        writer.finish().map_err(failed)?;
        Ok(bytes)
    }
}

fn paint(
    backend: &mut BitMapBackend,
    shape: &Primitive,
    lettering: &Lettering,
) -> Result<(), Error> {
    match shape {
        Primitive::Text { text, at, align, font, colour } => {
            let letters: Vec<_> = text.nfc().map(|c| lettering.letter(*font, c)).collect();
            let width: f64 = letters.iter().map(|letter| letter.advance).sum();
            let mut x = match align {
                Align::Left => at.0,
                Align::Centre => at.0 - width / 2.0,
                Align::Right => at.0 - width,
            };
            for letter in letters {
                let (left, middle) = device((x, at.1));
                for &(dx, dy, cover) in letter.pixels.iter() {
                    let shade = rgba(*colour, cover.into()).to_backend_color();
                    backend.draw_pixel((left + dx, middle + dy), shade).map_err(failed)?;
                }
                x += letter.advance;
            }
            Ok(())
        }
        Primitive::Path { points, colour, width } => points
            .windows(2)
            .try_for_each(|ends| stroke(backend, ends[0], ends[1], *colour, *width)),
        _ => draw(backend, shape),
    }
}

/// plotters' own thick lines vary in width with their direction and spike at sharp corners.
fn stroke(
    backend: &mut BitMapBackend,
    from: Xy,
    to: Xy,
    colour: Colour,
    width: f64,
) -> Result<(), Error> {
    let (dx, dy, half) = (to.0 - from.0, to.1 - from.1, width / 2.0);
    if dx == 0.0 || dy == 0.0 {
        let corner = (from.0.min(to.0) - half, from.1.min(to.1) - half);
        let to = (from.0.max(to.0) + half, from.1.max(to.1) + half);
        return draw(backend, &Primitive::Rect { from: corner, to, colour, opacity: 1.0 });
    }
    // A polygon is filled up to and including its edge, which adds a device pixel.
    let across = (half - 0.5 / SCALE) / (dx * dx + dy * dy).sqrt();
    let beside = |(x, y): Xy, side: f64| (x - side * dy * across, y + side * dx * across);
    let points = vec![beside(from, 1.0), beside(to, 1.0), beside(to, -1.0), beside(from, -1.0)];
    draw(backend, &Primitive::Polygon { points, colour, opacity: 1.0 })
}

/// The 256 commonest colours, and for each pixel the nearest of them.
fn indexed(pixels: &[u8]) -> (Vec<Rgb>, Vec<u8>) {
    let runs = runs(pixels);
    let mut counts = BTreeMap::<u32, usize>::new();
    for &(colour, length) in &runs {
        *counts.entry(colour).or_default() += length;
    }
    let rgb = |colour: u32| [0, 1, 2].map(|channel| colour.to_le_bytes()[channel]);
    let mut colours: Vec<_> = counts.keys().copied().collect();
    colours.sort_by_key(|colour| Reverse(counts[colour]));
    let palette: Vec<_> = colours.iter().take(256).copied().map(rgb).collect();
    let nearest = |colour: Rgb| {
        let distance =
            |other: Rgb| (0..3).map(|c| u32::from(colour[c].abs_diff(other[c]))).sum::<u32>();
        (0..palette.len()).min_by_key(|&index| distance(palette[index])).unwrap_or(0)
    };
    let place = |(rank, &colour)| (colour, if rank < 256 { rank } else { nearest(rgb(colour)) });
    let places: BTreeMap<_, _> = colours.iter().enumerate().map(place).collect();
    let mut indices = vec![0; pixels.len() / 3];
    let mut start = 0;
    for (colour, length) in runs {
        if places[&colour] > 0 {
            indices[start..start + length].fill(places[&colour] as u8);
        }
        start += length;
    }
    (palette, indices)
}

/// Stretches of one colour. Most of a chart is background, so they are compared in long strides.
fn runs(pixels: &[u8]) -> Vec<(u32, usize)> {
    let mut runs = Vec::new();
    let mut rest = pixels;
    while let [red, green, blue, ..] = *rest {
        let mut end = 3;
        for stride in [192, 24, 3] {
            while end + stride <= rest.len()
                && rest[end..end + stride] == rest[end - 3..end + stride - 3]
            {
                end += stride;
            }
        }
        runs.push((u32::from_le_bytes([red, green, blue, 0]), end / 3));
        rest = &rest[end..];
    }
    runs
}
