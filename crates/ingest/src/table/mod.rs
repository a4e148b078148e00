//! A file of any format to a [`RawTable`] of named columns, and each column's text to values.

mod delimited;
mod header;
mod json;
mod raw;
mod summaries;
pub(crate) mod typing;

use std::fs;
use std::path::Path;

use sweepgate_core::text::decode;

use crate::LONGEST_LINE;
pub use raw::{ExportNotes, ExportedColumn, RawColumn, RawTable, RawValues, check_size, repeated};
pub use typing::ColumnParser;

const MOST_TEXT_BYTES: u64 = 2 << 30;

/// Decodes the bytes of a Parquet file. The caller supplies it, to keep Polars out of this crate.
pub type ParquetDecoder = fn(Vec<u8>) -> Result<RawTable, String>;

/// Tells the format from the content, since extensions are often wrong.
pub fn open(path: &Path, parquet: ParquetDecoder) -> Result<RawTable, String> {
    let unreadable = |error: std::io::Error| format!("cannot read the file: {error}");
    let about = fs::metadata(path).map_err(unreadable)?;
    if !about.is_file() {
        return Err("this is not a file; name a table, such as a folder's runs.parquet".into());
    }
    let mut start = [0; 4];
    let _ = fs::File::open(path).and_then(|mut file| std::io::Read::read(&mut file, &mut start));
    if about.len() > MOST_TEXT_BYTES && &start != b"PAR1" {
        return Err("a text table may be 2 GB; save this one as Parquet".into());
    }
    let bytes = fs::read(path).map_err(unreadable)?;
    let table = if &start == b"PAR1" { parquet(bytes)? } else { of_bytes(bytes)? };
    if table.rows == 0 { Err("the table has no rows".into()) } else { Ok(table) }
}

pub(crate) fn of_bytes(bytes: Vec<u8>) -> Result<RawTable, String> {
    if let Some(format) = other_format(&bytes) {
        return Err(format!("this is {format}; save the table as CSV"));
    }
    let text = decode(&bytes)?;
    drop(bytes);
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
    if json::is_json(&text) { json::read(&text) } else { delimited::read(&text) }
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
