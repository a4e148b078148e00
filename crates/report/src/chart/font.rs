//! Measuring, fitting and rasterising text in the built-in DejaVu Sans.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::{LazyLock, Once};

use ab_glyph::{Font as _, FontRef};
use plotters::style::{FontDesc, FontFamily, FontStyle, register_font};
use unicode_width::UnicodeWidthChar;

use crate::format;

/// An SVG viewer that lacks DejaVu falls back on Verdana, whose letters are about as wide.
const FAMILY: &str = "DejaVu Sans,Verdana,sans-serif";
/// plotters sizes a font by its line height, which for DejaVu Sans is this many ems.
const LINE_HEIGHT: f64 = 1.164;
/// From the middle of a lower-case letter down to the baseline, in ems.
pub(super) const BASELINE: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Font {
    /// The em, in pixels.
    pub size: u8,
    pub bold: bool,
}

pub(crate) const TITLE: Font = Font { size: 16, bold: true };
pub(crate) const BODY: Font = Font { size: 12, bold: false };
pub(crate) const STRONG: Font = Font { size: 12, bold: true };
pub(crate) const SMALL: Font = Font { size: 11, bold: false };

/// A letter's inked pixels, from the left of its advance and the middle of a lower-case letter.
pub(super) type Glyph = Rc<[(i32, i32, f32)]>;

thread_local! {
    static ADVANCES: RefCell<HashMap<(bool, char), f64>> = RefCell::default();
    static GLYPHS: RefCell<HashMap<(Font, char), Glyph>> = RefCell::default();
}

impl Font {
    pub fn width(self, text: &str) -> f64 {
        format::harmless(text).chars().map(|c| self.advance(c)).sum()
    }

    /// `text`, cut in the middle if it is wider than `width`.
    pub fn fit(self, text: &str, width: f64) -> String {
        let mut most = text.chars().count().min(width as usize / 3 + 1);
        loop {
            let short = format::shortened(text, most);
            if most <= 1 || self.width(&short) <= width {
                return short;
            }
            most -= 1;
        }
    }

    /// At most `most` lines no wider than `width`; the last is cut to fit.
    pub fn wrap(self, text: &str, width: f64, most: usize) -> Vec<String> {
        let text = format::harmless(text);
        let mut lines = format::wrap(&text, width, |c| self.advance(c));
        if lines.len() > most {
            lines.truncate(most - 1);
            let rest = lines.iter().fold(&text[..], |rest, line| rest[line.len()..].trim_start());
            lines.push(self.fit(rest, width));
        }
        lines
    }

    /// Whether DejaVu has the letter.
    pub(super) fn has(self, c: char) -> bool {
        static FACES: LazyLock<[FontRef; 2]> = LazyLock::new(|| {
            [dejavu::sans::regular(), dejavu::sans::bold()]
                .map(|bytes| FontRef::try_from_slice(bytes).expect("the built-in fonts are valid"))
        });
        matches!(c, ' '..='~') || FACES[usize::from(self.bold)].glyph_id(c).0 != 0
    }

    /// A letter that DejaVu lacks gets the most that other fonts need: an em, or more for emoji.
    pub(super) fn advance(self, c: char) -> f64 {
        const PRECISION: f64 = 2048.0;
        let measure = || {
            match c.width() {
                Some(2) if !c.is_alphanumeric() => return 1.25,
                Some(0) if !self.has(c) => return 0.0,
                _ if !self.has(c) => return 1.0,
                _ => {}
            }
            let font = self.described(PRECISION * LINE_HEIGHT);
            let size = font.box_size(c.encode_utf8(&mut [0; 4]));
            size.map_or(1.0, |(width, _)| f64::from(width) / PRECISION)
        };
        let ems =
            ADVANCES.with_borrow_mut(|all| *all.entry((self.bold, c)).or_insert_with(measure));
        ems * f64::from(self.size)
    }

    /// Rasterising is most of the cost of a chart, so each letter is done once.
    pub(super) fn glyph(self, c: char) -> Glyph {
        let draw = || {
            let em = f64::from(self.size) * super::canvas::SCALE;
            let mut pixels = Vec::new();
            let font = self.described(em * LINE_HEIGHT);
            // A letter that cannot be drawn is left blank.
            let _ = font.draw(c.encode_utf8(&mut [0; 4]), (0, 64), |x, y, cover| {
                pixels.push((x, y - 64, cover));
                Ok::<(), Infallible>(())
            });
            // plotters drops a letter's side bearings, so centre it in its advance.
            let inked = pixels.iter().map(|pixel| pixel.0 + 1).max().unwrap_or(0);
            let left = (self.advance(c) * super::canvas::SCALE - f64::from(inked)) / 2.0;
            let up = (em * (LINE_HEIGHT / 2.0 - BASELINE)) as i32;
            let placed =
                pixels.iter().map(|&(x, y, cover)| (x + left.round() as i32, y - up, shade(cover)));
            placed.filter(|pixel| pixel.2 > 0.0).collect()
        };
        GLYPHS.with_borrow_mut(|all| all.entry((self, c)).or_insert_with(draw).clone())
    }

    pub(super) fn described(self, size: f64) -> FontDesc<'static> {
        static REGISTERED: Once = Once::new();
        REGISTERED.call_once(|| {
            let regular = register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular());
            let bold = register_font(FAMILY, FontStyle::Bold, dejavu::sans::bold());
            assert!(regular.and(bold).is_ok(), "the built-in fonts are valid");
        });
        let style = if self.bold { FontStyle::Bold } else { FontStyle::Normal };
        FontDesc::new(FontFamily::Name(FAMILY), size, style)
    }
}

/// Few shades keep the PNG small.
pub(super) fn shade(cover: f32) -> f32 {
    (cover.min(1.0) * 4.0).round() / 4.0
}
