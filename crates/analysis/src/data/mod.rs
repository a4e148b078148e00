//! Tables of runs. `ingest` reads them, with the Parquet decoder from here.

pub(crate) mod parquet;
mod parquet_nesting;
mod parquet_values;

use std::path::Path;

use sweepgate_core::Column;
use sweepgate_ingest::runs::{self, RunData};
use sweepgate_ingest::table::{self, ColumnParser, FileOptions, RawColumn};
use sweepgate_spec::DataSpec;

/// Reads a table of runs. The error names the file, the cause and the line.
pub fn read(spec: &DataSpec) -> Result<RunData, String> {
    let in_file = |message: String| format!("{}: {message}", spec.file.display());
    let options = FileOptions {
        encoding: spec.encoding.as_deref(),
        sheet: spec.sheet.as_deref(),
        spell_option: |key, value| format!("`{key}: {value}` under `data`"),
        decode_parquet: parquet::read,
    };
    let table = table::open(&spec.file, options).map_err(in_file)?;
    let data = runs::sort(table, spec).map_err(in_file)?;
    Ok(RunData { notices: data.notices.into_iter().map(in_file).collect(), ..data })
}

/// Reads a small table of values, such as targets.
pub fn read_columns(file: &Path) -> Result<Vec<Column>, String> {
    let spell_option = |_: &str, _: &str| "a copy of it saved as CSV in UTF-8".to_owned();
    let options =
        FileOptions { encoding: None, sheet: None, spell_option, decode_parquet: parquet::read };
    let table = table::open(file, options)?;
    let mut parser = ColumnParser::new(&table, None, "write its numbers with a decimal point");
    parser.reads_shares = true;
    let column = |field: &RawColumn| {
        Ok(Column {
            name: field.name.clone(),
            values: parser.values(field, Some(&Default::default()))?,
        })
    };
    table.fields.iter().map(column).collect()
}
