//! One module a command: its flags, and the few steps that it takes.

pub(crate) mod apply;
pub(crate) mod check;
pub(crate) mod cliff;
pub(crate) mod completions;
pub(crate) mod diff;
pub(crate) mod fit;
pub(crate) mod history;
pub(crate) mod init;
pub(crate) mod knobs;
mod line;
pub(crate) mod merge;
pub(crate) mod models;
pub(crate) mod plan;
pub(crate) mod prune;
pub(crate) mod replay;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod schema;
pub(crate) mod shard;
pub(crate) mod slurm;
pub(crate) mod solve;
pub(crate) mod tune;
