//! The difference between two quantiles: which method speaks, and when neither may.

use super::bootstrap::Bootstrap;
use super::ranks::RankDifference;
use super::{Degenerate, Pairing, Quantiled};
use crate::interval::{Interval, tail_of};

#[derive(Clone, Debug)]
pub(super) struct QuantileDifference {
    pub difference: f64,
    ranks: RankDifference,
    bootstrap: Option<Bootstrap>,
    is_constant: bool,
}

impl QuantileDifference {
    pub fn new(
        a: Quantiled,
        b: Quantiled,
        pairing: Pairing,
        family: usize,
        degenerate: Option<Degenerate>,
    ) -> Self {
        let ranks = RankDifference::new(a, b, pairing);
        let difference = match degenerate {
            Some(Degenerate::Identical) => 0.0,
            _ => ranks.difference(),
        };
        let is_constant = degenerate.is_some();
        let bootstrap = if is_constant || ranks.is_lumpy() {
            None
        } else {
            Bootstrap::if_suitable(a, b, pairing, family)
        };
        Self { difference, ranks, bootstrap, is_constant }
    }

    pub fn p(&self) -> f64 {
        let tail = match &self.bootstrap {
            _ if self.difference == 0.0 => return 1.0,
            _ if self.is_constant => 0.0,
            Some(bootstrap) => bootstrap.tail_at_zero(|| self.ranks.tail_at_zero()),
            None => self.ranks.tail_at_zero(),
        };
        (2.0 * tail.max(self.ranks.smallest_tail(self.difference > 0.0))).min(1.0)
    }

    pub fn interval(&self, level: f64) -> Interval {
        let tail = tail_of(level);
        let interval = match &self.bootstrap {
            _ if self.is_constant => Interval::around(self.difference, 0.0),
            Some(bootstrap) => bootstrap.interval(tail, || self.ranks.interval(tail)),
            None => self.ranks.interval(tail),
        };
        self.ranks.where_bounded(interval.including(self.difference), tail)
    }
}
