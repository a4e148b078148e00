//! A file's bytes and its text, and edits that keep its encoding.

use std::fmt;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use crate::formats;
use crate::outline::Outline;

/// Larger files are refused.
pub const MOST_BYTES: usize = 32 << 20;

/// One of a game's files, as it was read.
#[derive(Clone, PartialEq)]
pub struct PatchFile {
    name: String,
    bytes: Vec<u8>,
    /// Without the byte-order mark. A byte that is not UTF-8 is a `?` here, so offsets agree.
    pub(crate) text: String,
    encoding: &'static Encoding,
    mark_length: usize,
    line_starts: Vec<usize>,
}

impl PatchFile {
    /// The extension of `name` tells the format.
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self, String> {
        if bytes.len() > MOST_BYTES {
            return Err(format!("{name}: it is over {} MB, too large to patch", MOST_BYTES >> 20));
        }
        let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let body = &bytes[mark_length..];
        let text: Option<String> = if encoding == UTF_8 {
            let mask = |chunk: std::str::Utf8Chunk| {
                chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())
            };
            Some(body.utf8_chunks().map(mask).collect())
        } else {
            encoding.decode_without_bom_handling_and_without_replacement(body).map(Into::into)
        };
        let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| {
            format!("{name}: it is not a text file; have the editor save it as text, in UTF-8")
        })?;
        let is_line_end =
            |&(at, end): &(usize, &str)| end == "\n" || !text[at..].starts_with("\r\n");
        let ends = text.match_indices(['\n', '\r']).filter(is_line_end);
        let line_starts = std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect();
        Ok(Self { name: name.to_owned(), bytes, text, encoding, mark_length, line_starts })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn outline(&self) -> Result<Outline, String> {
        formats::read(&self.name, &self.text).map_err(|(at, why)| match at {
            Some(at) => self.error_at(at, &why),
            None => format!("{}: {why}", self.name),
        })
    }

    pub(crate) fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub(crate) fn error_at(&self, offset: usize, why: &str) -> String {
        format!("{}:{}: {why}", self.name, self.line(offset))
    }

    /// The file's bytes with each span of its text replaced. Spans ascend and do not overlap.
    pub(crate) fn edited(&self, edits: &[(Range<usize>, String)]) -> Result<Vec<u8>, String> {
        let (mark, body) = self.bytes.split_at(self.mark_length);
        let mut bytes = mark.to_vec();
        let encode = |text: &str| -> Vec<u8> {
            match self.encoding {
                encoding if encoding == UTF_8 => text.into(),
                encoding if encoding == UTF_16LE => {
                    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
                }
                _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            }
        };
        let kept = |span: Range<usize>| match self.encoding == UTF_8 {
            true => body[span].to_vec(),
            false => encode(&self.text[span]),
        };
        let mut done = 0;
        for (span, text) in edits {
            if !text.is_ascii() && self.encoding == UTF_8 && body != self.text.as_bytes() {
                let why = format!("the file is not UTF-8, so {text} cannot be written into it");
                return Err(self.error_at(span.start, &why));
            }
            bytes.extend(kept(done..span.start));
            bytes.extend(encode(text));
            done = span.end;
        }
        bytes.extend(kept(done..self.text.len()));
        Ok(bytes)
    }
}

impl fmt::Debug for PatchFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PatchFile").field(&self.name).finish()
    }
}
