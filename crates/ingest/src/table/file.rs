//! One file's bytes to a table. The format is told from the content, since extensions are often wrong.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use sweepgate_core::text::decode_as;

use super::json::{self, JsonLayout};
use super::raw::{MOST_TEXT_BYTES, RawTable};
use super::{delimited, workbook};
use crate::LONGEST_LINE;
use crate::spelling::composed;

const TOO_LARGE: &str = "the table is over 2 GB, unpacked, which is the limit; save it as Parquet";

#[derive(Clone, Copy)]
pub struct FileOptions<'a> {
    /// Of text without a byte-order mark. `None` is UTF-8.
    pub encoding: Option<&'a str>,
    /// Of a workbook. `None` is its only sheet with a table.
    pub sheet: Option<&'a str>,
    /// How the user gives one of these options, for messages.
    pub spell_option: fn(&str, &str) -> String,
    /// Supplied by the caller, to keep Polars out of this crate.
    pub decode_parquet: fn(Vec<u8>) -> Result<RawTable, String>,
}

pub(crate) struct TableFileReader<'a> {
    options: FileOptions<'a>,
    /// What is left of the limit on unpacked bytes, which the files of a glob share.
    pub bytes_left: u64,
    pub is_one_of_many: bool,
}

impl<'a> TableFileReader<'a> {
    pub fn new(options: FileOptions<'a>) -> Self {
        Self { options, bytes_left: MOST_TEXT_BYTES, is_one_of_many: false }
    }

    pub fn read(&mut self, path: &Path) -> Result<RawTable, String> {
        let unreadable = |error: io::Error| format!("cannot read the file: {error}");
        let about = fs::metadata(path).map_err(unreadable)?;
        if !about.is_file() {
            return Err(
                "this is not a file; name a table, or several with a glob such as `runs/*.csv`"
                    .into(),
            );
        }
        if about.len() > self.bytes_left {
            let mut start = [0; 4];
            File::open(path)
                .and_then(|mut file| file.read_exact(&mut start))
                .map_err(unreadable)?;
            if &start != b"PAR1" {
                return Err(TOO_LARGE.into());
            }
        }
        let table = self.parse(fs::read(path).map_err(unreadable)?)?;
        if table.rows == 0 { Err("the table has no rows".into()) } else { Ok(table) }
    }

    pub fn parse(&mut self, mut bytes: Vec<u8>) -> Result<RawTable, String> {
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = self.gunzip(&bytes)?;
        }
        let other = match &bytes[..] {
            [b'P', b'A', b'R', b'1', ..] => return (self.options.decode_parquet)(bytes),
            [b'P', b'K', 3, 4, ..] => {
                let FileOptions { sheet, spell_option, .. } = self.options;
                return workbook::read(&bytes, sheet, spell_option, &mut self.bytes_left);
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => "an .xls workbook, or one with a password",
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                "packed with zstd or xz"
            }
            _ if bytes.starts_with(b"SQLite format") => "an SQLite database",
            _ if bytes.starts_with(b"ARROW1") => "an Arrow file",
            _ => return self.parse_text(bytes),
        };
        Err(format!("this is {other}; save the table as CSV"))
    }

    fn gunzip(&self, packed: &[u8]) -> Result<Vec<u8>, String> {
        let unpacked = || MultiGzDecoder::new(packed).take(self.bytes_left + 1);
        let damaged = |error| format!("the gzip file is damaged or cut short: {error}");
        // Measured first, so that a file past the limit costs no memory.
        let size = io::copy(&mut unpacked(), &mut io::sink()).map_err(damaged)?;
        if size > self.bytes_left {
            return Err(TOO_LARGE.into());
        }
        let mut bytes = Vec::with_capacity(size as usize);
        unpacked().read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    fn parse_text(&mut self, bytes: Vec<u8>) -> Result<RawTable, String> {
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64).ok_or(TOO_LARGE)?;
        let name_it = |encoding| (self.options.spell_option)("encoding", encoding);
        let mut text = decode_as(&bytes, self.options.encoding).map_err(|why| {
            match self.options.encoding {
                None => format!("{why}, or name its encoding, as in {}", name_it("windows-1252")),
                Some(_) => why,
            }
        })?;
        drop(bytes);
        if let Cow::Owned(changed) = composed(&text) {
            text = changed;
        }
        for (line, number) in text.split('\n').zip(1..) {
            // Exports of fixed width pad a value with NULs, which is harmless.
            let is_padding =
                |after: &str| after.is_empty() || after.starts_with([',', ';', '\t', '|', '"']);
            if line.starts_with('\0') || !line.split('\0').skip(1).all(is_padding) {
                return Err(format!(
                    "line {number} holds a NUL byte: the file is damaged, or needs {}",
                    name_it("utf-16le")
                ));
            }
            if line.len() > LONGEST_LINE {
                return Err(format!("line {number} is longer than 16 MB, which is the limit"));
            }
        }
        match JsonLayout::of(&text) {
            Some(layout) => json::read(&text, layout, self.is_one_of_many),
            None => delimited::read(&text, None),
        }
    }
}
