//! runs.parquet and stats.parquet. The same runs give the same bytes.

use std::io::{Write, sink};

use polars::prelude::{
    DataFrame, DataType, Field, KeyValueMetadata, ParquetCompression, ParquetWriter, PolarsResult,
    Schema, StatisticsOptions,
};
use sweepgate_gates::{Counted, Runs};
use sweepgate_spec::Plan;

use crate::frames::{RunsFrame, StatsFrame, notes};

pub fn runs_parquet(plan: &Plan, runs: &Runs, counted: &[Counted]) -> Result<Vec<u8>, String> {
    let runs = RunsFrame::new(plan, runs, counted);
    let notes = serde_json::to_string(runs.notes()).map_err(|error| error.to_string())?;
    let metadata = KeyValueMetadata::from_static(vec![(notes::KEY.to_owned(), notes)]);
    (runs.empty())
        .and_then(|empty| write(empty.schema(), Some(metadata), |add| runs.for_each_batch(add)))
        .map_err(|error| error.to_string())
}

pub fn stats_parquet(stats: &StatsFrame) -> Result<Vec<u8>, String> {
    write(stats.frame.schema(), None, |add| add(&stats.frame)).map_err(|error| error.to_string())
}

/// `batches` is given a function that writes a frame as a row group.
///
/// Polars tries a dictionary for every column of numbers or text, in code that release builds leave
/// unoptimised, and has no option against it. It picks encodings from the schema but encodes each
/// array by its own type, so pages come from a second writer, whose schema of booleans makes them
/// all plain. Compression removes the repeats instead.
fn write(
    schema: &Schema,
    metadata: Option<KeyValueMetadata>,
    batches: impl FnOnce(&mut dyn FnMut(&DataFrame) -> PolarsResult<()>) -> PolarsResult<()>,
) -> PolarsResult<Vec<u8>> {
    let booleans = schema.iter().map(|(name, dtype)| Field::new(name.clone(), as_booleans(dtype)));
    let plain_encoder = configured(sink()).batched(&booleans.collect())?;
    let mut bytes = Vec::new();
    let writer = configured(&mut bytes).with_key_value_metadata(metadata).batched(schema)?;
    batches(&mut |frame| {
        writer.write_row_groups(
            plain_encoder.encode_and_compress(frame).collect::<PolarsResult<_>>()?,
        )
    })?;
    writer.finish()?;
    drop(writer);
    Ok(bytes)
}

fn as_booleans(dtype: &DataType) -> DataType {
    match dtype {
        DataType::List(items) => DataType::List(as_booleans(items).into()),
        _ => DataType::Boolean,
    }
}

fn configured<W: Write>(writer: W) -> ParquetWriter<W> {
    ParquetWriter::new(writer)
        .with_compression(ParquetCompression::Zstd(None))
        .with_statistics(StatisticsOptions::empty())
        .set_parallel(false)
}
