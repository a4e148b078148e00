//! `.xlsx` workbooks. A sheet becomes delimited text, so that titles, totals and numbers typed as
//! text are treated as they are in CSV, and a line in a message is the sheet's row.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use sweepgate_core::text::list;
use zip::ZipArchive;

use super::delimited;
use super::raw::{RawTable, check_size};
use crate::scalar::{Scalar, shift};
use crate::spelling::{composed, fold_label};

const TOO_LARGE: &str = "the workbook is over 2 GB, unpacked, which is the limit";

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Reads the sheet called `wanted`, or else the only visible one with a table of numbers.
pub(super) fn read(
    bytes: &[u8],
    wanted: Option<&str>,
    spell_option: fn(&str, &str) -> String,
    bytes_left: &mut u64,
) -> Result<RawTable, String> {
    check_unpacked_size(bytes, *bytes_left)?;
    let mut book = Workbook::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = book.sheets_metadata().to_vec();
    let mut read = |name: &str| sheet_text(&mut book, name, bytes_left);
    let parse = |name: &str, text: &str| {
        delimited::read(&composed(text), Some(b'\t'))
            .map_err(|why| format!("in sheet `{name}`, {why}"))
    };
    if let Some(wanted) = wanted {
        let names = sheets.iter().map(|sheet| &sheet.name);
        let name = (names.clone().find(|name| fold_label(name) == fold_label(wanted))).ok_or_else(
            || format!("there is no sheet `{wanted}`; the sheets are {}", list(names)),
        )?;
        return parse(name, &read(name)?);
    }
    let mut tables = Vec::new();
    for sheet in &sheets {
        if sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet {
            tables.push((&sheet.name, read(&sheet.name)?));
        }
    }
    // A sheet of notes has no header of several names above values.
    let is_table = |text: &str| {
        let cells = |line: &str| line.split('\t').filter(|cell| !cell.is_empty()).count();
        let mut rows = text.lines().skip_while(|line| cells(line) < 2).skip(1);
        rows.any(|line| line.split('\t').any(|cell| Scalar::of(cell).is_value()))
    };
    if tables.len() > 1 {
        tables.retain(|(_, text)| is_table(text));
    }
    match &tables[..] {
        [(name, text)] => parse(name, text),
        [] => Err(format!(
            "no sheet clearly holds a table; name one with {}",
            spell_option("sheet", "NAME")
        )),
        [(first, _), ..] => Err(format!(
            "the sheets {} each hold a table; choose one, as in {}",
            list(tables.iter().map(|(name, _)| name)),
            spell_option("sheet", first)
        )),
    }
}

fn damaged(why: impl ToString) -> String {
    format!(
        "this is not an .xlsx workbook that can be read ({}); save the table as CSV",
        why.to_string()
    )
}

/// The sizes that an archive states can be false, so this unpacks and counts.
fn check_unpacked_size(bytes: &[u8], mut bytes_left: u64) -> Result<(), String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(bytes_left + 1);
        let size = io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        bytes_left = bytes_left.checked_sub(size).ok_or(TOO_LARGE)?;
    }
    Ok(())
}

/// A sheet as tab-separated text, with a line for each row.
fn sheet_text(book: &mut Workbook, name: &str, bytes_left: &mut u64) -> Result<String, String> {
    let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
    let is_percent: Vec<bool> = (reader.styles().iter())
        .map(|style| style.number_format.as_ref().is_some_and(|f| f.format_code.ends_with("0%")))
        .collect();
    let (mut rows, mut width) = (Vec::<Vec<String>>::new(), 2);
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let text = cell_text(cell.get_value(), is_percent.get(style) == Some(&true));
        if text.is_empty() {
            continue;
        }
        let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
        width = width.max(column + 1);
        check_size(rows.len().max(row + 1), width)?;
        // Many cells may share one long text.
        *bytes_left = bytes_left.checked_sub(text.len() as u64).ok_or(TOO_LARGE)?;
        rows.resize(rows.len().max(row + 1), Vec::new());
        let cells = &mut rows[row];
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
    }
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    for mut cells in rows {
        cells.resize(width, String::new());
        writer.write_record(cells).map_err(damaged)?;
    }
    String::from_utf8(writer.into_inner().map_err(damaged)?).map_err(damaged)
}

fn cell_text(value: &DataRef, is_percent: bool) -> String {
    let one_line = |text: &str| text.replace(['\n', '\r'], " ");
    match value {
        DataRef::Float(share) if is_percent => format!("{}%", shift(*share, 2)),
        DataRef::Float(number) => number.to_string(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => one_line(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            one_line(text)
        }
        // A length of time is stored in days, and one typed as `0:03:45` is a time on day 0.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            format!("{}s", (time.as_f64() * 86_400_000.0).round() / 1000.0)
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let clock = format!(" {hour:02}:{minute:02}:{second:02}");
            format!(
                "{year}-{month:02}-{day:02}{}",
                if time.as_f64().fract() == 0.0 { "" } else { &clock }
            )
        }
        DataRef::Error(_) => "#N/A".to_owned(),
        DataRef::Empty => String::new(),
    }
}
