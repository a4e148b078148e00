//! From what each block and the pooled runs say of a gate, to its verdict.

use serde::{Deserialize, Serialize};
use sweepgate_spec::Plan;

/// Ordered from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Fail,
    Inconclusive,
    Pass,
    PassWithMargin,
}

impl Verdict {
    /// The least that a cell needs to decide `plan` in its favour.
    pub fn required_by(plan: &Plan) -> Self {
        // An exact value has no noise to keep a margin from.
        if plan.require_margin && !plan.deterministic { Self::PassWithMargin } else { Self::Pass }
    }

    pub fn passes(self) -> bool {
        self >= Self::Pass
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
            Self::Pass => "pass",
            Self::PassWithMargin => "pass_with_margin",
        }
    }
}

/// Where some runs stand against a gate. Where capped or failed runs leave a value open, each
/// claim holds whichever way they would have gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Standing {
    /// The estimate is on the passing side.
    pub meets: bool,
    /// The estimate is on the failing side.
    pub misses: bool,
    /// The whole interval is on the passing side.
    pub clears: bool,
    /// The whole interval is on the failing side.
    pub excluded: bool,
}

impl Standing {
    pub fn certain(holds: bool) -> Self {
        Self { meets: holds, misses: !holds, clears: holds, excluded: !holds }
    }

    /// The standing against two bounds at once.
    pub fn and(self, other: Self) -> Self {
        Self {
            meets: self.meets && other.meets,
            misses: self.misses || other.misses,
            clears: self.clears && other.clears,
            excluded: self.excluded || other.excluded,
        }
    }
}

/// `needs_proof` makes a fail wait for an interval that is wholly outside, as a band's does: a
/// narrow band is missed by chance in many blocks.
///
/// A cell that plays until decided is judged on all of its runs together, and always needs that proof.
pub(crate) fn verdict(
    plan: &Plan,
    blocks: &[Standing],
    pooled: Standing,
    needs_proof: bool,
) -> Verdict {
    let (blocks, needs_proof) =
        if plan.until_decided().is_some() { (&[pooled][..], true) } else { (blocks, needs_proof) };
    let every = |holds: fn(&Standing) -> bool| !blocks.is_empty() && blocks.iter().all(holds);
    let missed = !needs_proof && !pooled.clears && blocks.iter().any(|block| block.misses);
    if blocks.len() >= 2 && every(|block| block.clears && block.meets) && pooled.clears {
        Verdict::PassWithMargin
    } else if every(|block| block.meets) && pooled.clears {
        Verdict::Pass
    } else if pooled.excluded || missed {
        Verdict::Fail
    } else {
        Verdict::Inconclusive
    }
}
