//! Stats that go beyond one cell's runs as a whole: split into groups, pooled, or taken along a knob.

use std::fmt;

use crate::expr::spell_name;
use crate::{Expr, Stat};

/// A position in [`Plan::cells`](crate::Plan::cells).
pub type CellId = usize;

/// Cells whose runs are taken together, with equal weight.
pub type CellPool = Vec<CellId>;

/// What an expression calls the item of a list under `by`.
pub const ITEM: &str = "item";

/// The keys `by`, `over`, `along` and `min_runs`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grouping {
    pub by: Vec<String>,
    pub over: Vec<String>,
    pub along: Option<String>,
    pub min_runs: usize,
}

/// A shown or gated stat with groups.
#[derive(Clone, Debug)]
pub struct GroupedStat {
    pub stat: Stat,
    pub grouping: Grouping,
    /// Each is judged on its own. A line is one pool, or with `along` a pool for each value, in order.
    pub lines: Vec<Vec<CellPool>>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A position in the plan's gates.
    Gate(usize),
    Shown,
    /// The spec has no `show`. It is left out if the runs give it too many groups to read, or one.
    Default,
}

/// An entry of `items`.
#[derive(Clone, Debug)]
pub struct ItemList {
    pub name: String,
    pub taken: Expr,
    pub offered: Option<Expr>,
    pub outcome: Expr,
    /// A knob that removes an item from the game.
    pub ban: Option<String>,
}

impl Grouping {
    /// What the groups of `stat` are keyed by.
    pub fn keys(&self, stat: &Stat) -> Vec<String> {
        self.by.iter().cloned().chain(stat.own_key()).collect()
    }

    /// Whether `stat` or its groups use `name`.
    pub fn uses(&self, stat: &Stat, name: &str) -> bool {
        self.by.iter().any(|by| by == name) || stat.names().any(|used| used == name)
    }
}

/// As it follows a stat or a check: ` by weapon, over level`.
impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [("by", &self.by[..]), ("along", self.along.as_slice()), ("over", &self.over)];
        let mut comma = "";
        for (key, names) in parts.into_iter().filter(|(_, names)| !names.is_empty()) {
            let names: Vec<String> = names.iter().map(|name| spell_name(name)).collect();
            write!(f, "{comma} {key} {}", names.join(" and "))?;
            comma = ",";
        }
        Ok(())
    }
}
