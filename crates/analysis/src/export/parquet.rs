//! runs.parquet and stats.parquet. The same runs give the same bytes.

use polars::prelude::{
    CompatLevel, DataFrame, KeyValueMetadata, ParquetCompression, ParquetWriter, PolarsResult,
    Schema, StatisticsOptions,
};
use sweepgate_gates::{Counted, Runs};
use sweepgate_spec::Plan;

use super::pages::pages;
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
fn write(
    schema: &Schema,
    metadata: Option<KeyValueMetadata>,
    batches: impl FnOnce(&mut dyn FnMut(&DataFrame) -> PolarsResult<()>) -> PolarsResult<()>,
) -> PolarsResult<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = ParquetWriter::new(&mut bytes)
        .with_compression(ParquetCompression::Zstd(None))
        .with_statistics(StatisticsOptions::empty())
        .with_key_value_metadata(metadata)
        .batched(schema)?;
    let types = writer.parquet_schema().fields().to_vec();
    batches(&mut |frame| {
        for batch in frame.iter_chunks(CompatLevel::newest(), false).filter(|it| !it.is_empty()) {
            let columns = batch.columns().iter().zip(&types);
            let columns: PolarsResult<Vec<_>> =
                columns.map(|(array, stored_as)| pages(&**array, stored_as)).collect();
            writer.write_row_group(batch.len() as u64, &columns?)?;
        }
        Ok(())
    })?;
    writer.finish()?;
    drop(writer);
    Ok(bytes)
}
