//! Tables of runs, as people save them.
//!
//! A file of any format becomes a `Sheet` of named columns. `Typist` settles what each column's
//! text means, and `runs` sorts the rows into cells.

mod columns;
mod delimited;
mod encoding;
mod header;
mod json_lines;
mod keys;
mod number;
mod parquet;
mod records;
mod runs;
mod sheet;
mod spelling;
mod summaries;
#[cfg(test)]
mod tests;
mod typing;

use sweepgate_core::RunTable;
use sweepgate_spec::{DataShape, DataSpec};

pub(crate) use sheet::Sheet;
pub(crate) use typing::Typist;

/// The runs in a `data:` file.
#[derive(Clone, Debug)]
pub struct Data {
    pub shape: DataShape,
    /// One for each of `shape.cells`.
    pub tables: Vec<RunTable>,
    /// What was skipped or assumed, a sentence each.
    pub notices: Vec<String>,
    /// The file is the export of a sweep under `stop_early`.
    pub stop_early: bool,
}

/// Reads a table of runs. The error names the file, the cause and the line.
pub fn read(spec: &DataSpec) -> Result<Data, String> {
    let in_file = |message: String| format!("{}: {message}", spec.file.display());
    let data =
        Sheet::open(&spec.file).and_then(|sheet| runs::sort(sheet, spec)).map_err(in_file)?;
    Ok(Data { notices: data.notices.into_iter().map(in_file).collect(), ..data })
}
