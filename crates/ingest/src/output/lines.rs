//! Bytes to clean lines of text.

use std::borrow::Cow;
use std::io::BufRead;

use crate::LONGEST_LINE;

#[derive(Default)]
pub(super) struct LineSplitter {
    unfinished: Vec<u8>,
}

impl LineSplitter {
    /// Hands over each line that `bytes` completes. A carriage return ends a line too, as progress
    /// bars use it; empty lines are left out.
    pub fn feed(&mut self, mut bytes: &[u8], take: &mut dyn FnMut(&str)) -> Result<(), String> {
        let has_return = bytes.contains(&b'\r');
        while !bytes.is_empty() {
            let length = match has_return {
                true => bytes.iter().position(is_line_end).map_or(bytes.len(), |end| end + 1),
                // The standard library's search is many times faster than a loop.
                false => (&mut &*bytes).skip_until(b'\n').unwrap_or(bytes.len()),
            };
            let (piece, rest) = bytes.split_at(length);
            bytes = rest;
            let is_whole = is_line_end(&piece[length - 1]);
            let piece = &piece[..length - usize::from(is_whole)];
            if self.unfinished.len() + piece.len() > LONGEST_LINE {
                return Err("an output line is longer than the limit of 16 MB".to_owned());
            }
            if is_whole && self.unfinished.is_empty() {
                hand_over(piece, take);
            } else {
                self.unfinished.extend_from_slice(piece);
                if is_whole {
                    self.finish(take);
                }
            }
        }
        Ok(())
    }

    pub fn finish(&mut self, take: &mut dyn FnMut(&str)) {
        hand_over(&self.unfinished, take);
        self.unfinished.clear();
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn hand_over(line: &[u8], take: &mut dyn FnMut(&str)) {
    if !line.is_empty() {
        let line = clean(line);
        take(line.strip_prefix('\u{feff}').unwrap_or(&line));
    }
}

/// Text without terminal escape sequences, and with U+FFFD for invalid UTF-8.
pub fn clean(bytes: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if bytes.contains(&0x1b) {
        anstream::adapter::strip_str(&text).to_string().into()
    } else {
        text
    }
}
