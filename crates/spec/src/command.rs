//! How to run a user's own program.

/// The `command:` section.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandSpec {
    /// False when the program takes no seed: its comparisons are then unpaired.
    pub seeded: bool,
}
