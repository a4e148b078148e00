//! Files of any format to a [`RawTable`] of named columns, and each column's text to values.

mod delimited;
mod file;
mod header;
mod join;
mod json;
mod raw;
mod summaries;
pub(crate) mod typing;
mod workbook;

use std::path::{Path, PathBuf};

use sweepgate_core::text::with_slashes;

pub use file::FileOptions;
pub(crate) use file::TableFileReader;
pub use raw::{
    ExportNotes, ExportedColumn, MOST_TEXT_BYTES, RareValue, RawColumn, RawTable, RawValues,
    check_size, repeated,
};
pub use typing::ColumnParser;

/// Reads the file at `path`, or else joins the files that it matches as a glob.
pub fn open(path: &Path, options: FileOptions) -> Result<RawTable, String> {
    let mut reader = TableFileReader::new(options);
    if path.exists() || !path.to_string_lossy().contains(['*', '?', '[']) {
        return reader.read(path);
    }
    reader.is_one_of_many = true;
    let (folder, files) = matching(path)?;
    join::join(files.iter().map(|file| {
        let name = with_slashes(&file.strip_prefix(folder).unwrap_or(file).to_string_lossy());
        let table = reader.read(file).map_err(|why| format!("in {name}, {why}"))?;
        Ok((name, table))
    }))
}

/// The folder that a glob starts from, and its files in order of name.
fn matching(path: &Path) -> Result<(&Path, Vec<PathBuf>), String> {
    // The folders that exist are taken as they are spelt, brackets and all.
    let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy()))
        .join(path.strip_prefix(folder).unwrap_or(path));
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&pattern.to_string_lossy(), options)
        .map_err(|error| format!("this is no file, and no glob either: {}", error.msg))?;
    let mut files = found.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    // `**/*.json` must not read the report of its own last sweep.
    let is_our_report = |file: &Path| {
        file.with_file_name("manifest.json").exists()
            && file.with_file_name("report.json").exists()
            && !file.ends_with("runs.parquet")
    };
    files.retain(|file| file.is_file() && !is_our_report(file));
    match files.is_empty() {
        true => Err("no file matches this glob".into()),
        false => Ok((folder.strip_prefix(".").unwrap_or(folder), files)),
    }
}
