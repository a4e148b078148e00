//! How stats respond to the knobs of a grid.

use sweepgate_gates::{Counted, Runs};
use sweepgate_spec::Plan;

use crate::report::{HeatMap, KnobReport, Verdict};

/// `counted` and `verdicts` have one entry for each of the plan's cells.
pub fn responses(
    _plan: &Plan,
    _runs: &Runs,
    _counted: &[Counted],
    _verdicts: &[Option<Verdict>],
) -> (Vec<KnobReport>, Vec<HeatMap>) {
    (Vec::new(), Vec::new())
}
