//! What a served process is asked for.

use std::sync::atomic::AtomicBool;

use sweepgate_core::KnobValues;
use sweepgate_spec::command::CommandSpec;

use crate::command::secrets::Secrets;

/// One run to play.
pub(in crate::command) struct ServedRun<'a> {
    pub command: &'a CommandSpec,
    pub secrets: &'a Secrets,
    pub setting: &'a KnobValues,
    pub seed: u64,
    /// The knobs as a JSON object.
    pub knobs_json: String,
    pub slot: usize,
    pub cancel: &'a AtomicBool,
}

pub(super) struct ServedRequest<'a> {
    pub run: &'a ServedRun<'a>,
    pub line: String,
    /// The input ends after this line, and all that the process prints belongs to the run.
    pub is_last: bool,
}
