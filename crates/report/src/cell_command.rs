//! A command that takes a cell: `replay` or `apply`.

use sweepgate_core::text::shell_quote;

/// Such as `sweepgate replay experiments/normal.yaml`; a cell follows it.
#[derive(Clone, Debug)]
pub struct CellCommand(pub String);

impl CellCommand {
    /// The command for `cell`. `replay` still needs a seed.
    pub fn of(&self, cell: &str) -> String {
        let end_of_options = if cell.starts_with('-') { " --" } else { "" };
        format!("{}{end_of_options} {}", self.0, shell_quote(cell))
    }
}
