//! A chart as a PNG with a palette, which is a fraction of the size of a full-colour one.

use std::cmp::Reverse;
use std::io::Write;

use plotters::prelude::*;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::canvas::{Align, Chart, MARGIN, Primitive, SCALE, WIDTH, Xy, device};
use super::font::SMALL;
use super::lettering::{INSTALLED_FONTS, Lettering};
use super::style::Colour;
use super::svg::{draw, failed, rgba};
use crate::Error;

type Rgb = [u8; 3];

/// A chart is painted this many rows at a time. A whole one has megabytes of pixels, and getting that
/// memory took longer than drawing on it.
const BAND_ROWS: u32 = 96;

const NO_FONT: &str =
    "Boxes are letters that no installed font has. The SVG of this chart shows them.";

impl Chart {
    pub(super) fn png(&self) -> Result<Vec<u8>, Error> {
        let (width, height) = self.pixels();
        let letters = self.texts().flat_map(|(font, text)| text.nfc().map(move |c| (font, c)));
        let lettering = Lettering::new(letters, || &INSTALLED_FONTS);
        let note = lettering.has_boxes.then(|| Primitive::Text {
            text: NO_FONT.to_owned(),
            at: (WIDTH - MARGIN, 8.0),
            align: Align::Right,
            font: SMALL,
            colour: Colour::Muted,
        });
        let shapes: Vec<_> = self.shapes.iter().chain(&note).map(|it| (it, rows_of(it))).collect();
        let (mut pixels, mut runs, row_bytes) = (Vec::new(), Vec::new(), 3 * width as usize);
        for first in (0..height).step_by(BAND_ROWS as usize) {
            // plotters rounds what lies just above its first row into it, so that row is a spare.
            let (top, rows) = (first as i32 - 1, BAND_ROWS.min(height - first) + 1);
            pixels.clear();
            pixels.resize(row_bytes * rows as usize, u8::MAX);
            let mut band =
                Band { backend: BitMapBackend::with_buffer(&mut pixels, (width, rows)), top };
            for (shape, [highest, lowest]) in &shapes {
                if *lowest > top && *highest < top + rows as i32 {
                    paint(&mut band, shape, &lettering)?;
                }
            }
            drop(band);
            add_runs(&pixels[row_bytes..], &mut runs);
        }
        let (palette, places) = palette(&runs);

        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.as_flattened());
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut stream = writer.stream_writer_with_size(1 << 16).map_err(failed)?;
        pixels.clear();
        for (colour, length) in runs {
            pixels.resize(pixels.len() + length as usize, places[&colour]);
            if pixels.len() >= (BAND_ROWS * width) as usize {
                stream.write_all(&pixels).map_err(failed)?;
                pixels.clear();
            }
        }
        stream.write_all(&pixels).map_err(failed)?;
        stream.finish().map_err(failed)?;
        writer.finish().map_err(failed)?;
        Ok(bytes)
    }
}

/// Some rows of a chart, from `top` on.
struct Band<'a> {
    backend: BitMapBackend<'a>,
    top: i32,
}

impl Band<'_> {
    fn draw(&mut self, mut shape: Primitive) -> Result<(), Error> {
        let raise = |at: &mut Xy| at.1 = (f64::from(device(*at).1) - f64::from(self.top)) / SCALE;
        match &mut shape {
            Primitive::Rect { from, to, .. } => [from, to].into_iter().for_each(raise),
            Primitive::Polygon { points, .. } | Primitive::Path { points, .. } => {
                points.iter_mut().for_each(raise)
            }
            Primitive::Disc { centre: at, .. } | Primitive::Text { at, .. } => raise(at),
        }
        draw(&mut self.backend, &shape)
    }
}

/// Two rows of pixels that the shape lies between.
fn rows_of(shape: &Primitive) -> [i32; 2] {
    let (points, reach) = match shape {
        Primitive::Rect { from, to, .. } => (&[*from, *to][..], 0.0),
        Primitive::Polygon { points, .. } => (&points[..], 0.0),
        Primitive::Path { points, width, .. } => (&points[..], *width),
        Primitive::Disc { centre, radius, .. } => (&[*centre][..], *radius),
        Primitive::Text { at, font, .. } => (&[*at][..], 1.5 * f64::from(font.size)),
    };
    let heights = || points.iter().map(|point| point.1);
    let (high, low) = (heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
    [high - reach - 1.0, low + reach + 1.0].map(|y| device((0.0, y)).1)
}

fn paint(band: &mut Band, shape: &Primitive, lettering: &Lettering) -> Result<(), Error> {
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
                    let at = (left + dx, middle + dy - band.top);
                    band.backend.draw_pixel(at, shade).map_err(failed)?;
                }
                x += letter.advance;
            }
            Ok(())
        }
        Primitive::Path { points, colour, width } => {
            points.windows(2).try_for_each(|ends| stroke(band, ends[0], ends[1], *colour, *width))
        }
        _ => band.draw(shape.clone()),
    }
}

/// plotters' own thick lines vary in width with their direction and spike at sharp corners.
fn stroke(band: &mut Band, from: Xy, to: Xy, colour: Colour, width: f64) -> Result<(), Error> {
    let (dx, dy, half) = (to.0 - from.0, to.1 - from.1, width / 2.0);
    if dx == 0.0 || dy == 0.0 {
        let corner = (from.0.min(to.0) - half, from.1.min(to.1) - half);
        let to = (from.0.max(to.0) + half, from.1.max(to.1) + half);
        return band.draw(Primitive::Rect { from: corner, to, colour, opacity: 1.0 });
    }
    // A polygon is filled up to and including its edge, which adds a device pixel.
    let across = (half - 0.5 / SCALE) / (dx * dx + dy * dy).sqrt();
    let beside = |(x, y): Xy, side: f64| (x - side * dy * across, y + side * dx * across);
    let points = vec![beside(from, 1.0), beside(to, 1.0), beside(to, -1.0), beside(from, -1.0)];
    band.draw(Primitive::Polygon { points, colour, opacity: 1.0 })
}

/// The 256 commonest colours, and for each colour the position of the nearest of them.
fn palette(runs: &[(u32, u32)]) -> (Vec<Rgb>, FxHashMap<u32, u8>) {
    let mut counts = FxHashMap::<u32, u32>::default();
    for &(colour, length) in runs {
        *counts.entry(colour).or_default() += length;
    }
    let rgb = |colour: u32| [0, 1, 2].map(|channel| colour.to_le_bytes()[channel]);
    let mut colours: Vec<_> = counts.keys().copied().collect();
    colours.sort_by_key(|colour| (Reverse(counts[colour]), *colour));
    let palette: Vec<_> = colours.iter().take(256).copied().map(rgb).collect();
    let nearest = |colour: Rgb| {
        let distance =
            |other: Rgb| (0..3).map(|c| u32::from(colour[c].abs_diff(other[c]))).sum::<u32>();
        (0..palette.len()).min_by_key(|&index| distance(palette[index])).unwrap_or(0)
    };
    let place = |(rank, &colour)| {
        (colour, u8::try_from(rank).unwrap_or_else(|_| nearest(rgb(colour)) as u8))
    };
    let places = colours.iter().enumerate().map(place).collect();
    (palette, places)
}

/// Stretches of one colour. A stretch ends where a byte differs from that of the pixel before.
fn add_runs(pixels: &[u8], runs: &mut Vec<(u32, u32)>) {
    let mut rest = pixels;
    while let [red, green, blue, ..] = *rest {
        let length = 1 + common_prefix(rest, &rest[3..]) / 3;
        runs.push((u32::from_le_bytes([red, green, blue, 0]), length as u32));
        rest = &rest[3 * length..];
    }
}

/// Most of a chart is background, so bytes are compared sixteen at a time.
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0);
    let mut same = 0;
    for (&a, &b) in words {
        match u128::from_le_bytes(a) ^ u128::from_le_bytes(b) {
            0 => same += 16,
            differing => return same + differing.trailing_zeros() as usize / 8,
        }
    }
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}
