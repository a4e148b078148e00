//! Finds values in a game's own files, and replaces them without touching any other byte.
//!
//! Internal to sweepgate. Reads and writes no files: the caller hands over their bytes. Every error
//! is a message that starts with the file's name and, where there is one, the line.

mod address;
mod code;
mod file;
mod formats;
mod label;
mod listing;
mod locate;
mod number;
mod outline;
mod patches;
mod site;

pub use file::{MOST_BYTES, PatchFile};
pub use formats::is_known_format;
pub use listing::ListedNumber;
pub use locate::Locator;
pub use patches::Patches;
pub use site::KnobSite;
