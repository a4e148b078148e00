//! The letters of a PNG: DejaVu's, then those of the machine's fonts, then boxes with code points.
//!
//! A letter never takes more room than [`Font::advance`] gave it, so layout is the same everywhere.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, PxScale, VariableFont, point};
use fontdb::{Database, FaceInfo, Style};

use super::canvas::SCALE;
use super::font::{BASELINE, Font, Glyph, shade};

/// Read only when a chart has a letter that DejaVu lacks.
pub(super) static INSTALLED_FONTS: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

/// Each system's plain faces. The two languages share characters, but draw some differently.
const CHINESE: [&str; 4] =
    ["Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB"];
const JAPANESE: [&str; 3] = ["Noto Sans CJK JP", "Yu Gothic", "Hiragino Sans"];
const KOREAN: [&str; 2] = ["Malgun Gothic", "Apple SD Gothic Neo"];

#[derive(Clone)]
pub(super) struct Letter {
    pub pixels: Glyph,
    pub advance: f64,
}

/// The letters of one chart.
pub(super) struct Lettering {
    borrowed: HashMap<(Font, char), Letter>,
    /// Whether some letter is in no font.
    pub has_boxes: bool,
}

impl Lettering {
    pub fn new<'a>(
        letters: impl Iterator<Item = (Font, char)>,
        fonts: impl Fn() -> &'a Database,
    ) -> Self {
        let mut missing: HashSet<_> = letters.filter(|&(font, c)| !font.has(c)).collect();
        let has_kana = missing.iter().any(|(_, c)| ('ぁ'..='ヺ').contains(c));
        let mut borrowed = HashMap::new();
        for bold in [false, true] {
            let is_wanted = |&(font, c): &(Font, char)| font.bold == bold && !c.is_whitespace();
            let mut wanted: Vec<_> = missing.extract_if(is_wanted).collect();
            if wanted.is_empty() {
                continue;
            }
            for face in best_first(fonts(), bold, has_kana) {
                fonts().with_face_data(face.id, |bytes, index| {
                    let Ok(mut face) = FontRef::try_from_slice_and_index(bytes, index) else {
                        return;
                    };
                    // A variable font may start at its thinnest.
                    face.set_variation(b"wght", f32::from(weight(bold)));
                    wanted.retain(|&(font, c)| {
                        let letter = draw(&face, font, c);
                        letter.map(|letter| borrowed.insert((font, c), letter)).is_none()
                    });
                });
                if wanted.is_empty() {
                    break;
                }
            }
            missing.extend(wanted);
        }
        let is_visible = |&(font, c): &(Font, char)| !c.is_whitespace() && font.advance(c) > 0.0;
        let has_boxes = missing.iter().any(is_visible);
        borrowed.extend(missing.into_iter().map(|(font, c)| {
            let pixels = if is_visible(&(font, c)) { code_box(font, c) } else { Glyph::default() };
            ((font, c), Letter { pixels, advance: font.advance(c) })
        }));
        Self { borrowed, has_boxes }
    }

    pub fn letter(&self, font: Font, c: char) -> Letter {
        let built_in = || Letter { pixels: font.glyph(c), advance: font.advance(c) };
        self.borrowed.get(&(font, c)).cloned().unwrap_or_else(built_in)
    }
}

fn weight(bold: bool) -> u16 {
    if bold { 700 } else { 400 }
}

fn best_first(fonts: &Database, bold: bool, has_kana: bool) -> Vec<&FaceInfo> {
    let families: [&[&str]; 3] =
        if has_kana { [&JAPANESE, &CHINESE, &KOREAN] } else { [&CHINESE, &JAPANESE, &KOREAN] };
    let families = families.concat();
    // macOS has a font with a placeholder for every character.
    let mut faces: Vec<_> =
        fonts.faces().filter(|face| !face.post_script_name.contains("LastResort")).collect();
    faces.sort_by_cached_key(|&face| {
        let is_named = |family: &&str| face.families.iter().any(|(name, _)| name == family);
        (
            families.iter().position(is_named).unwrap_or(usize::MAX),
            (face.style != Style::Normal, face.monospaced, !face.post_script_name.contains("Sans")),
            face.weight.0.abs_diff(weight(bold)),
            &face.post_script_name,
        )
    });
    faces
}

/// `None` if `face` has no outline for `c`, as with colour emoji.
fn draw(face: &FontRef, font: Font, c: char) -> Option<Letter> {
    let id = Some(face.glyph_id(c)).filter(|id| id.0 != 0)?;
    let unit = f64::from(font.size) / f64::from(face.units_per_em()?);
    let (natural, room) = (f64::from(face.h_advance_unscaled(id)) * unit, font.advance(c));
    let narrowing = if room > 0.0 && natural > room { room / natural } else { 1.0 };
    let height = f64::from(face.height_unscaled()) * unit * SCALE;
    let scale = PxScale { x: (height * narrowing) as f32, y: height as f32 };
    let baseline = (BASELINE * f64::from(font.size) * SCALE).round() as f32;
    let outline = face.outline_glyph(id.with_scale_and_position(scale, point(0.0, baseline)))?;
    let bounds = outline.px_bounds();
    // A damaged font can claim a letter of any size.
    let largest = 4.0 * f32::from(font.size) * SCALE as f32;
    if !(bounds.width() <= largest && bounds.height() <= largest) {
        return None;
    }
    let (left, top) = (bounds.min.x as i32, bounds.min.y as i32);
    let mut pixels = Vec::new();
    outline.draw(|x, y, cover| pixels.push((left + x as i32, top + y as i32, shade(cover))));
    pixels.retain(|pixel| pixel.2 > 0.0);
    Some(Letter { pixels: pixels.into(), advance: natural.min(room) })
}

/// A box with the last four hexadecimal digits of `c`, which tell one label from another.
fn code_box(font: Font, c: char) -> Glyph {
    let side = (f64::from(font.size) * SCALE) as i32 - 2;
    let (left, top) = (1, -side / 2 - 1);
    let edges = (0..side).flat_map(|at| [(at, 0), (at, side - 1), (0, at), (side - 1, at)]);
    let mut pixels: Vec<_> = edges.map(|(x, y)| (left + x, top + y, 0.5)).collect();
    let small = Font { size: font.size / 2, bold: false };
    let width = (small.advance('0') * SCALE).round() as i32;
    for (place, digit) in (0..).zip(format!("{:04X}", u32::from(c) & 0xffff).chars()) {
        let x = left + side / 2 + (place % 2 - 1) * width;
        let y = top + side * (2 + 3 * (place / 2)) / 7 + place / 2;
        pixels.extend(small.glyph(digit).iter().map(|&(dx, dy, cover)| (x + dx, y + dy, cover)));
    }
    pixels.into()
}

#[cfg(test)]
mod tests {
    use super::super::font::{BODY, TITLE};
    use super::*;

    fn lettering(text: &str, font: Font, fonts: &Database) -> Lettering {
        Lettering::new(text.chars().map(|c| (font, c)), || fonts)
    }

    /// The left, right and height of a letter's ink, in ems.
    fn extent(letter: &Letter, font: Font) -> [f64; 3] {
        let ems = |pixels: Option<i32>| f64::from(pixels.unwrap()) / SCALE / f64::from(font.size);
        let (xs, ys) = (letter.pixels.iter().map(|p| p.0), letter.pixels.iter().map(|p| p.1));
        [ems(xs.clone().min()), ems(xs.max()), ems(ys.clone().max()) - ems(ys.min())]
    }

    #[test]
    fn chinese_japanese_and_korean_come_from_the_machines_fonts() {
        // Each is one level stroke, which no box is.
        let strokes = "一ーㅡ";
        if std::env::var_os("CI").is_none() && lettering(strokes, BODY, &INSTALLED_FONTS).has_boxes
        {
            return eprintln!("skipped: no font of this machine has {strokes}");
        }
        for font in [BODY, TITLE] {
            let text = format!("{strokes}火球ゴブリン고블린");
            let lettering = lettering(&text, font, &INSTALLED_FONTS);
            assert!(!lettering.has_boxes);
            for c in text.chars() {
                let letter = lettering.letter(font, c);
                let [left, right, height] = extent(&letter, font);
                assert!(left >= -0.05 && right <= 1.0 && letter.advance <= font.advance(c), "{c}");
                assert_eq!(right - left > 0.6 && height < 0.25, strokes.contains(c), "{c}");
            }
        }
    }

    #[test]
    fn without_a_font_each_letter_is_a_box_of_its_own() {
        let none = Database::new();
        let boxes = lettering("火水", BODY, &none);
        let [fire, water] = ['火', '水'].map(|c| boxes.letter(BODY, c));
        assert!(boxes.has_boxes && fire.pixels != water.pixels);
        assert!(extent(&fire, BODY)[1] < 1.0 && fire.advance == 12.0);

        let blanks = lettering("\u{3000}\u{e0100}", BODY, &none);
        assert!(!blanks.has_boxes && blanks.letter(BODY, '\u{3000}').pixels.is_empty());
    }

    #[test]
    fn the_machines_fonts_are_not_read_for_letters_that_are_built_in() {
        let letters = "Żółw Ωμέγα Ящер ✓≥".chars().map(|c| (BODY, c));
        assert!(!Lettering::new(letters, || panic!("fonts were read")).has_boxes);
    }
}
