//! A text file's bytes to text.

use sweepgate_core::text;

const LONGEST_LINE: usize = 16 << 20;

/// What Windows-1252 has at 0x80 to 0x9f. Its other bytes are their own code points.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

/// Returns text whose lines end in `\n`, and a notice if the encoding was a guess.
pub(super) fn decode(bytes: Vec<u8>) -> Result<(String, Option<String>), String> {
    if let Some(format) = other_format(&bytes) {
        return Err(format!("this is {format}; save the table as CSV"));
    }
    let (text, notice) = match text::decode(&bytes) {
        Ok(text) => (text, None),
        Err(why) if may_be_windows_1252(&bytes) => {
            let letter = |&byte: &u8| match byte {
                0x80..=0x9f => WINDOWS_1252[usize::from(byte - 0x80)],
                _ => char::from(byte),
            };
            let text = text::decode(bytes.iter().map(letter).collect::<String>().as_bytes())?;
            let cause = why.split(';').next().unwrap_or_default();
            (text, Some(format!("{cause}, so the file was read as Windows-1252")))
        }
        Err(why) => return Err(why),
    };
    for (line, number) in text.split('\n').zip(1..) {
        if line.contains('\0') {
            return Err(format!(
                "line {number} holds a NUL byte: the file is damaged, or not text"
            ));
        }
        if line.len() > LONGEST_LINE {
            return Err(format!("line {number} is longer than 16 MB, which is the limit"));
        }
    }
    Ok((text, notice))
}

fn other_format(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => Some("a spreadsheet workbook or a zip archive"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some("an Excel workbook"),
        [0x1f, 0x8b, ..] => Some("a gzip archive"),
        _ if bytes.starts_with(b"SQLite format") => Some("an SQLite database"),
        _ if bytes.starts_with(b"ARROW1") => Some("an Arrow file"),
        _ => None,
    }
}

/// A file with a byte-order mark or any UTF-8 letter is a damaged one, and guessing would give
/// one name two spellings.
fn may_be_windows_1252(bytes: &[u8]) -> bool {
    !matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        && !bytes.contains(&0)
        && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii())
}
