//! Some successful runs of one series, as two blobs: their seeds, and their metrics by column.
//!
//! The seeds stand apart so that runs can be counted without reading them. Decoding trusts nothing:
//! any bytes give a table or an error, in bounded memory.

mod bytes;
mod metrics;
mod seeds;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use sweepgate_core::RunTable;

use bytes::Malformed;
pub use seeds::SeedRange;
pub(crate) use seeds::decode as decode_seeds;

/// The most runs in one chunk. It ends with the run that brings it to this many rows.
const MOST_RUNS: usize = 1 << 16;
/// Leaves room for a last run with as many rows as a program may print for one seed.
const MOST_ROWS: usize = 1 << 21;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chunk {
    pub seeds: Vec<u8>,
    pub metrics: Vec<u8>,
}

/// The runs of `table` that did not fail, in as many chunks as they need.
pub(crate) fn encode(table: &RunTable) -> Vec<Chunk> {
    let whole = |table: &RunTable| Chunk {
        seeds: seeds::encode(&table.distinct_seeds()),
        metrics: metrics::encode(table),
    };
    if table.failures().is_empty() && (1..=MOST_RUNS).contains(&table.len()) {
        return vec![whole(table)];
    }
    let (mut chunks, mut rows) = (Vec::new(), Vec::new());
    for (_, run) in table.runs().filter(|(_, run)| !table.has_failed(run.start)) {
        rows.extend(run);
        if rows.len() >= MOST_RUNS {
            chunks.push(whole(&table.select(&std::mem::take(&mut rows))));
        }
    }
    chunks.extend((!rows.is_empty()).then(|| whole(&table.select(&rows))));
    chunks
}

pub(crate) fn decode(seeds: &[u8], metrics: &[u8]) -> Result<RunTable, Malformed> {
    let seeds: Vec<u64> = seeds::decode(seeds)?.into_iter().flat_map(SeedRange::iter).collect();
    let ascends = seeds.is_sorted_by(|a, b| a < b);
    let (seeds, columns) = metrics::decode(metrics, seeds)?;
    (RunTable::from_parts(seeds, columns, BTreeMap::new()).filter(|_| ascends))
        .ok_or(Malformed("its seeds do not ascend"))
}
