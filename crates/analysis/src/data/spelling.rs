//! Which differences between two texts are only accidents of typing and saving.

/// Latin letters with each combining mark, in the order of [`BASES`]. macOS stores them apart.
const ACCENTED: [(char, &str); 7] = [
    ('\u{300}', "àèìòù"),
    ('\u{301}', "áéíóúýńć"),
    ('\u{302}', "âêîôû"),
    ('\u{303}', "ãẽĩõũỹñ"),
    ('\u{308}', "äëïöüÿ"),
    ('\u{30a}', "å"),
    ('\u{327}', ".ȩ....ņç"),
];
const BASES: [char; 8] = ['a', 'e', 'i', 'o', 'u', 'y', 'n', 'c'];

/// What is left of a label without its letter case, colour codes, kinds of space and final stop.
/// Signs and digits stay, since `hp+1` is not `hp-1`.
pub(super) fn fold_label(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next();
    let parts =
        first.into_iter().chain(parts.map(|part| part.split_once('m').map_or(part, |p| p.1)));
    let mut folded = String::new();
    for letter in parts.flat_map(str::chars).map(narrow).flat_map(char::to_lowercase) {
        match split_accent(letter) {
            Some(pair) => folded.extend(pair),
            None if letter.is_control() || (letter == ' ' && folded.ends_with(' ')) => {}
            None => folded.push(letter),
        }
    }
    folded.trim_end_matches(['.', ' ']).to_owned()
}

/// Only the letters and digits of a column's name, in lower case.
pub(super) fn fold_name(name: &str) -> String {
    fold_label(name).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The ASCII form of a full-width character, a typeset minus or a thin space.
pub(super) fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '−' | '–' => '-',
        '’' => '\'',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

fn split_accent(letter: char) -> Option<[char; 2]> {
    if letter.is_ascii() {
        return None;
    }
    let split = |&(mark, letters): &(char, &str)| {
        Some([BASES[letters.chars().position(|accented| accented == letter)?], mark])
    };
    ACCENTED.iter().find_map(split)
}
