//! The command that plays a run again.

use sweepgate_core::text::shell_quote;

/// Such as `sweepgate replay experiments/normal.yaml`; a cell and a seed complete it.
#[derive(Clone, Debug)]
pub struct ReplayCommand(pub String);

impl ReplayCommand {
    /// The command that replays `cell`, up to the seed.
    pub fn of(&self, cell: &str) -> String {
        let end_of_options = if cell.starts_with('-') { " --" } else { "" };
        format!("{}{end_of_options} {}", self.0, shell_quote(cell))
    }
}
