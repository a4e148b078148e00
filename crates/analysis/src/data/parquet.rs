//! Parquet.

use std::io::Cursor;
use std::panic::catch_unwind;

use polars::prelude::{
    ArrowDataType, Column, DataFrame, DataType, FileMetadata, ParquetReader, ParquetWriter,
    PolarsResult, SerReader,
};
use sweepgate_core::{MAX_EXACT_INTEGER, Values};
use sweepgate_ingest::spelling::{quote, trim};
use sweepgate_ingest::table::{
    ExportNotes, ExportedColumn, RawColumn, RawTable, RawValues, check_size, repeated,
};

use crate::export::notes::{self, ColumnNote, Notes};

pub(crate) fn read(bytes: Vec<u8>) -> Result<RawTable, String> {
    // Polars panics on some damaged files.
    catch_unwind(|| read_columns(&bytes)).unwrap_or_else(|_| Err(damaged("it cannot be decoded")))
}

fn read_columns(bytes: &[u8]) -> Result<RawTable, String> {
    let open = || ParquetReader::new(Cursor::new(bytes));
    let mut reader = open();
    let metadata = reader.get_metadata().map_err(damaged)?.clone();
    let schema = reader.schema().map_err(damaged)?;
    check_size(metadata.num_rows, schema.len())?;
    let entry = metadata.key_value_metadata.iter().flatten().find(|entry| entry.key == notes::KEY);
    let notes = entry.and_then(|entry| entry.value.as_deref()).map(read_notes).transpose()?;

    let mut table = RawTable { rows: metadata.num_rows, ..RawTable::default() };
    // Our own names and labels are exact, spaces and all.
    let tidy: fn(&str) -> &str = if notes.is_some() { |text| text } else { trim };
    // A column at a time, so that the table is never in memory twice.
    for (at, column) in schema.iter_values().enumerate() {
        if column.name.starts_with("__index_level_") {
            continue;
        }
        if !is_plain(&column.dtype) {
            let name = quote(&column.name);
            table.notices.push(format!("skipped column {name}: not numbers, booleans or text"));
            continue;
        }
        let (metadata, at) = match is_narrow(&column.dtype) {
            true => (as_int32(&metadata, &column.name).map_err(damaged)?.into(), 0),
            false => (metadata.clone(), at),
        };
        let mut reader = open().with_projection(Some(vec![at]));
        reader.set_metadata(metadata);
        let frame = reader.finish().map_err(damaged)?;
        let whole = frame.columns().first().filter(|column| column.len() == table.rows);
        let cells =
            cells(whole.ok_or_else(|| damaged("rows are missing"))?, tidy).map_err(damaged)?;
        table.fields.push(RawColumn { name: tidy(&column.name).to_owned(), cells });
    }
    if let Some((name, ..)) = repeated(table.fields.iter().map(|f| f.name.as_str()).enumerate()) {
        return Err(format!("two columns are both called {}; rename one", quote(name)));
    }
    Ok(RawTable { notes, ..table })
}

fn damaged(why: impl ToString) -> String {
    format!("the Parquet file is damaged or cut short: {}", why.to_string())
}

fn read_notes(json: &str) -> Result<ExportNotes, String> {
    let notes: serde_json::Value = serde_json::from_str(json).map_err(damaged)?;
    if notes["format"].as_u64().is_some_and(|format| format > notes::FORMAT.into()) {
        return Err("a newer sweepgate wrote this file; upgrade to read it".into());
    }
    let Notes { seeded, stop_early, blocks, knobs, metrics, .. } =
        serde_json::from_value(notes).map_err(damaged)?;
    let column = |note: &ColumnNote, is_metric: bool| {
        let metric = is_metric.then(|| note.to_metric()).transpose()?;
        let (header, name) = (note.column.clone(), note.name.clone());
        Ok(ExportedColumn { header, name, mixed: note.mixed, metric })
    };
    let knobs = knobs.iter().map(|note| column(note, false));
    let columns = knobs.chain(metrics.iter().map(|note| column(note, true)));
    Ok(ExportNotes { seeded, stop_early, blocks, columns: columns.collect::<Result<_, String>>()? })
}

fn is_plain(data_type: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    match data_type {
        Dictionary(_, values, _) => is_plain(values),
        Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 | UInt64 => true,
        Null | Boolean | Float32 | Float64 | Utf8 | LargeUtf8 | Utf8View => true,
        _ => false,
    }
}

fn is_narrow(data_type: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    matches!(data_type, Int8 | Int16 | UInt8 | UInt16)
}

/// Our build of Polars has no integers under 32 bits, but Parquet stores them in 32. This gives the
/// file the Arrow schema of an empty one whose only column is an `Int32` called `name`.
fn as_int32(metadata: &FileMetadata, name: &str) -> PolarsResult<FileMetadata> {
    let column = Column::new_empty(name.into(), &DataType::Int32);
    let mut empty = Vec::new();
    ParquetWriter::new(&mut empty).finish(&mut DataFrame::new(0, vec![column])?)?;
    let mut reader = ParquetReader::new(Cursor::new(empty));
    let key_value_metadata = reader.get_metadata()?.key_value_metadata.clone();
    Ok(FileMetadata { key_value_metadata, ..metadata.clone() })
}

/// Walks the Arrow arrays itself, because Polars' iterators are unoptimised in release builds.
fn cells(column: &Column, tidy: fn(&str) -> &str) -> PolarsResult<RawValues> {
    let numbers = |numbers: Vec<f64>| RawValues::Typed(Values::Numbers(numbers));
    let data_type = column.dtype();
    if data_type.is_bool() {
        let flags = column.bool()?.downcast_iter().flat_map(|array| array.iter());
        return Ok(RawValues::Typed(Values::Bools(flags.collect())));
    }
    if *data_type == DataType::Float32 {
        // Through its shortest text, a stored 0.1 stays 0.1.
        let widen = |number: Option<&f32>| number?.to_string().parse().ok();
        let stored = column.f32()?.downcast_iter().flat_map(|array| array.iter());
        return Ok(numbers(stored.map(|number| widen(number).unwrap_or(f64::NAN)).collect()));
    }
    if data_type.is_primitive_numeric() {
        let floats = column.cast(&DataType::Float64)?;
        let stored = floats.f64()?.downcast_iter().flat_map(|array| array.iter());
        let values: Vec<f64> = stored.map(|number| number.copied().unwrap_or(f64::NAN)).collect();
        // Large seeds stay exact as text.
        if data_type.is_float() || !values.iter().any(|number| number.abs() >= MAX_EXACT_INTEGER) {
            return Ok(numbers(values));
        }
    }
    let texts = column.cast(&DataType::String)?;
    let texts = texts.str()?.downcast_iter().flat_map(|array| array.iter());
    Ok(RawValues::Text(texts.map(|text| tidy(text.unwrap_or_default())).collect()))
}
