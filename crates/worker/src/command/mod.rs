//! Plays runs with a user's own program.

mod attempt;
mod capture;
mod copy;
mod engine_errors;
mod error;
mod files;
mod fingerprint;
mod invocation;
mod launch;
mod output;
mod output_lock;
mod play;
mod prepare;
mod process;
mod program;
mod relocation;
mod results_file;
mod secrets;
mod serve;
mod tally;
mod transcript;

pub use attempt::NO_RESULT;
pub use capture::Seen;
pub use copy::ScratchCopy;
pub use files::is_output_option;
pub use fingerprint::{
    FileChange, FileHistory, GameFiles, Snapshot, WrittenFiles, join_fingerprint, split_fingerprint,
};
pub use output::{Row, Syntax, clean};
pub use process::{Pipe, keeping_nohup, survive_file_size_limit};
pub use program::Program;
pub use transcript::Transcript;
