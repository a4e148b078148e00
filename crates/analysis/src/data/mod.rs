//! Tables of runs, as people save them.

use sweepgate_core::RunTable;
use sweepgate_spec::{DataShape, DataSpec};

/// The runs in a `data:` file.
#[derive(Clone, Debug)]
pub struct Data {
    pub shape: DataShape,
    /// One for each of `shape.cells`.
    pub tables: Vec<RunTable>,
    /// What was skipped or assumed, a sentence each.
    pub notices: Vec<String>,
}

/// Reads a table of runs. The error names the file, the cause and the line.
pub fn read(spec: &DataSpec) -> Result<Data, String> {
    Err(format!("cannot read `{}`: tables of runs are not supported yet", spec.file.display()))
}
