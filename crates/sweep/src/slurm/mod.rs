//! Plays a sweep as a Slurm job array, one task a shard.
//!
//! Every submission has a folder of its own, `slurm/ATTEMPT/TRY`, and every task a folder inside it.
//! A task is done when its marker says so, and lost when Slurm no longer lists it and there is no
//! marker. Either way its runs move into the sweep's store, and a next try starts from them.

mod handover;
mod options;
mod scheduler;
mod script;
mod tasks;

use std::sync::Arc;

use sweepgate_core::RunTable;
use sweepgate_gates::Schedule;
use sweepgate_spec::{CellId, Plan};

use crate::results::with_given;
use crate::{Error, Session};
pub use script::Launcher;
use tasks::Tasks;

impl Session<'_> {
    /// Like [`sweep`](Self::sweep), with the runs played by Slurm. The runs of a shard that is lost
    /// too often are left missing.
    pub fn sweep_on_slurm(
        &mut self,
        plan: &Plan,
        given: impl IntoIterator<Item = (CellId, Arc<RunTable>)>,
        launcher: &Launcher,
    ) -> Result<Vec<Arc<RunTable>>, Error> {
        let mut runs = with_given(plan, given);
        // The game may not run on the machine that submits.
        self.verifier.iter_mut().for_each(|verifier| verifier.can_replay = false);
        self.guarded(|session| {
            let entries = session.start_sweep(plan, None)?;
            session.update(&mut runs, &entries);
            if !Schedule::new(plan).next_round(&runs).is_empty() {
                Tasks::new(session, plan, &entries, launcher)?.play()?;
            }
            session.end_sweep(plan, &entries, runs)
        })
    }
}
