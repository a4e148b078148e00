//! A Parquet file's columns.
//!
//! They are decoded to Arrow arrays, not to a frame: our build of Polars has no narrow integers,
//! decimals or durations.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use polars_arrow::array::Array;
use polars_arrow::datatypes::Field;
use polars_buffer::Buffer;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    BasicDecompressor, FileMetadata, PageReader, column_iter_to_arrays, infer_schema, read_metadata,
};
use sweepgate_ingest::spelling::{composed, quote, trim};
use sweepgate_ingest::table::{
    ExportNotes, ExportedColumn, RareValue, RawColumn, RawTable, check_size, repeated,
};
use sweepgate_spec::{Stopping, UntilDecided};

use super::parquet_nesting::leaves;
use super::parquet_values::ColumnType;
use crate::export::notes::{self, ColumnNote, Notes};
use crate::frames::rare;

pub(crate) fn read(bytes: Vec<u8>) -> Result<RawTable, String> {
    // Polars panics on some damaged files.
    catch_unwind(AssertUnwindSafe(|| read_columns(bytes)))
        .unwrap_or_else(|_| Err(damaged("it cannot be decoded")))
}

fn read_columns(mut bytes: Vec<u8>) -> Result<RawTable, String> {
    let metadata = read_metadata(&mut Cursor::new(&bytes)).or_else(|error| {
        hide_newer_types(&mut bytes);
        read_metadata(&mut Cursor::new(&bytes)).map_err(|_| damaged(error))
    })?;
    let (bytes, columns) = (Buffer::from(bytes), metadata.schema().fields());
    check_size(metadata.num_rows, columns.len())?;
    let entry = metadata.key_value_metadata.iter().flatten().find(|entry| entry.key == notes::KEY);
    let notes = entry.and_then(|entry| entry.value.as_deref()).map(read_notes).transpose()?;
    let (notes, rare_metrics) = notes.unzip();
    // Our own names and labels are exact, spaces and all.
    let is_exact = notes.is_some();
    // Parquet has no type for a duration; Arrow's writers note it in a schema of their own.
    let (stored, noted) = (parquet_to_arrow_schema(columns), infer_schema(&metadata).ok());

    let mut table = RawTable { rows: metadata.num_rows, notes, ..RawTable::default() };
    for column in columns.iter().filter(|column| !column.name().starts_with("__index_level_")) {
        let name = column.name();
        let leaves = stored.get(name).map(|field| {
            leaves(field, noted.as_ref().and_then(|schema| Some(&schema.get(name)?.dtype)))
        });
        let primitives = metadata.schema().columns().iter().filter(|c| c.path_in_schema[0] == name);
        let mut is_whole = leaves.as_ref().is_some_and(|leaves| !leaves.is_empty());
        for (at, (leaf, primitive)) in leaves.iter().flatten().zip(primitives).enumerate() {
            let primitive = &primitive.descriptor.primitive_type;
            let read = match ColumnType::of(primitive, leaf.stored(), leaf.noted) {
                Some(column_type) if leaf.is_readable => {
                    let arrays = decode(&bytes, &metadata, &leaf.field(&column_type), at)?;
                    if arrays.iter().map(|array| array.len()).sum::<usize>() != table.rows {
                        return Err(damaged("rows are missing"));
                    }
                    (leaf.columns(arrays, &column_type, is_exact))
                        .map_err(|why| format!("in column {}, {why}", quote(name)))?
                }
                _ => None,
            };
            let width = |read: &Vec<_>| table.fields.len() + read.len();
            let read = read.filter(|read| check_size(table.rows, width(read)).is_ok());
            is_whole &= read.is_some();
            for RawColumn { name, cells } in read.into_iter().flatten() {
                let name = if is_exact { name } else { composed(trim(&name)).into() };
                table.fields.push(RawColumn { name, cells });
            }
        }
        if !is_whole {
            table.notices.push(format!(
                "skipped column {}, or part of it: not numbers, durations, booleans or text, or \
                 nested too widely",
                quote(name)
            ));
        }
    }
    if let Some((name, ..)) = repeated(table.fields.iter().map(|f| f.name.as_str()).enumerate()) {
        return Err(format!("two columns are both called {}; rename one", quote(name)));
    }
    if let Some(name) = rare_metrics.flatten() {
        unpack_rare_metrics(&mut table, &name)?;
    }
    Ok(table)
}

fn unpack_rare_metrics(table: &mut RawTable, column: &str) -> Result<(), String> {
    // Another tool may have dropped the column and kept our notes.
    let Some(at) = table.fields.iter().position(|field| field.name == column) else {
        return Ok(());
    };
    let field = table.fields.remove(at);
    for row in (0..table.rows).filter(|&row| !field.text(row).is_empty()) {
        let metrics = rare::unpacked(&field.text(row)).ok_or_else(|| {
            format!("in column {}, {} holds no JSON object", quote(column), table.place(row))
        })?;
        table.rare.extend(metrics.map(|(name, value)| RareValue { row, name, value }));
    }
    Ok(())
}

/// The leaf at position `leaf` of a column, from every row group.
fn decode(
    bytes: &Buffer<u8>,
    metadata: &FileMetadata,
    field: &Field,
    leaf: usize,
) -> Result<Vec<Box<dyn Array>>, String> {
    let mut arrays = Vec::new();
    let chunks = metadata.row_groups.iter().filter_map(|g| g.columns_under_root_iter(&field.name));
    for chunk in chunks.filter_map(|mut leaves| leaves.nth(leaf)) {
        let range = chunk.byte_range();
        if range.end > bytes.len() as u64 {
            return Err(damaged("a column lies outside it"));
        }
        let packed = Cursor::new(bytes.clone().sliced(range.start as usize..range.end as usize));
        let pages =
            BasicDecompressor::new(PageReader::new(packed, chunk, vec![], usize::MAX), vec![]);
        let stored = &chunk.descriptor().descriptor.primitive_type;
        let decoded = column_iter_to_arrays(vec![pages], vec![stored], field.clone(), None);
        arrays.extend(decoded.map_err(damaged)?.0);
    }
    Ok(arrays)
}

/// Polars refuses a whole file for one VARIANT, GEOMETRY or GEOGRAPHY column. This renumbers their
/// annotations in the footer, so that it passes over them as fields that it does not know.
///
/// In Thrift's compact form a field's first byte holds its type (0xC is a struct) and, in the upper
/// half, its distance from the field before. `logicalType` is the last field of a `SchemaElement`,
/// and those three are members 16 to 18 of it, whose numbers follow in a byte of their own, doubled.
fn hide_newer_types(bytes: &mut [u8]) {
    let Some((rest, &[a, b, c, d, ..])) = bytes.split_last_chunk_mut::<8>().map(|(r, t)| (r, &*t))
    else {
        return;
    };
    let start = rest.len().saturating_sub(u32::from_le_bytes([a, b, c, d]) as usize);
    for at in start..rest.len() {
        if let [header @ 0x1c..=0x6c, 0x0c, 0x20 | 0x22 | 0x24, ..] = &mut rest[at..]
            && *header & 0x0f == 0x0c
        {
            *header += 0x10;
        }
    }
}

fn damaged(why: impl ToString) -> String {
    format!("the Parquet file is damaged or cut short: {}", why.to_string())
}

/// With the name of the column of rare metrics, if there is one.
fn read_notes(json: &str) -> Result<(ExportNotes, Option<String>), String> {
    let notes: serde_json::Value = serde_json::from_str(json).map_err(damaged)?;
    if notes["format"].as_u64().is_some_and(|format| format > notes::FORMAT.into()) {
        return Err("a newer sweepgate wrote this file; upgrade to read it".into());
    }
    let Notes {
        seeded,
        stop_early,
        until_decided,
        keeps_all_rows,
        blocks,
        knobs,
        metrics,
        rare_metrics,
        ..
    } = serde_json::from_value(notes).map_err(damaged)?;
    let column = |note: &ColumnNote, is_metric: bool| {
        let metric = is_metric.then(|| note.to_metric()).transpose()?;
        let (header, name) = (note.column.clone(), note.name.clone());
        Ok(ExportedColumn { header, name, mixed: note.mixed, metric })
    };
    let knobs = knobs.iter().map(|note| column(note, false));
    let columns = knobs.chain(metrics.iter().map(|note| column(note, true)));
    let notes = ExportNotes {
        seeded,
        stopping: match until_decided {
            Some(max_seeds) => Stopping::UntilDecided(UntilDecided { max_seeds, is_timed: false }),
            None if stop_early => Stopping::Early,
            None => Stopping::Never,
        },
        keeps_all_rows,
        blocks,
        columns: columns.collect::<Result<_, String>>()?,
    };
    Ok((notes, rare_metrics))
}
