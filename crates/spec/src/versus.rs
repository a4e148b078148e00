//! `versus`: each run as both of its sides see it.

use crate::{Expr, Grouping, Stat, Summary};

pub const PLAYER: &str = "player";
pub const RIVAL: &str = "rival";
pub const FIRST: &str = "first";
pub const SCORE: &str = "score";
pub const NAMES: [&str; 4] = [PLAYER, RIVAL, FIRST, SCORE];

#[derive(Clone, Debug)]
pub struct Versus {
    /// Two knobs or metrics.
    pub sides: [String; 2],
    /// The first side's result, from 0 to 1.
    pub score: Expr,
}

pub(crate) fn is_mean_score(stat: &Stat) -> bool {
    stat.summary == Summary::Mean && matches!(&stat.of, Expr::Name(name) if name == SCORE)
}

/// What every spec with `versus` is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersusTable {
    Players,
    Matchups,
    FirstSeat,
}

impl VersusTable {
    pub const ALL: [Self; 3] = [Self::Players, Self::Matchups, Self::FirstSeat];

    pub fn question(self) -> (Stat, Grouping) {
        let by: &[&str] = [&[PLAYER][..], &[PLAYER, RIVAL], &[]][self as usize];
        let filter = (self == Self::FirstSeat).then(|| Expr::Name(FIRST.to_owned()));
        let by = by.iter().map(|&name| name.to_owned()).collect();
        (
            Stat { filter, ..Stat::of_metric(Summary::Mean, SCORE) },
            Grouping { by, ..Grouping::default() },
        )
    }

    pub fn of(stat: &Stat, grouping: &Grouping) -> Option<Self> {
        Self::ALL.into_iter().find(|table| {
            let (own, Grouping { by, .. }) = table.question();
            own == *stat && by == grouping.by && grouping.along.is_none()
        })
    }
}
