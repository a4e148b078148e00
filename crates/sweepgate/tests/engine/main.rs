//! The promises about storing, resuming and scaling out, held against the real binary.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod builds;
mod crashes;
mod folders;
mod ownership;
mod resume;
mod shards;
mod slurm;
mod support;
