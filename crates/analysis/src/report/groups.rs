//! The parts of a report that go beyond one cell as a whole: groups, items and curves.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use sweepgate_core::{KnobValues, Value};
use sweepgate_gates::Verdict;
use sweepgate_measure::StatValue;
use sweepgate_spec::FlagKind;

/// One grouped stat or gate.
#[derive(Clone, Debug)]
pub struct Breakdown {
    pub stat: StatInfo,
    /// The stat or the check, and how it is grouped.
    pub title: String,
    /// The gate's own name.
    pub name: Option<String>,
    pub is_gate: bool,
    pub is_band: bool,
    pub kind: BreakdownKind,
    /// What the groups are keyed by, the knob under `along` last.
    pub keys: Vec<String>,
    /// Those most worth showing first.
    pub lines: Vec<BreakdownLine>,
}

impl Breakdown {
    /// What its chart is called: the designer's name for it, if there is one.
    pub fn heading(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.title)
    }
}

#[derive(Clone, Debug)]
pub struct StatInfo {
    /// The key in a summary's `stats`.
    pub text: String,
    /// Empty if there is none.
    pub unit: String,
    /// Print it as a percentage, and its differences as points.
    pub is_rate: bool,
    /// A mean's or a ratio's interval is approximate, and should be labelled so.
    pub approximate: bool,
    /// For a median, the keys of its `p25` and `p75`.
    pub quartiles: Option<[String; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreakdownKind {
    /// Groups in no order of their own.
    Table,
    /// By `player` and `rival`.
    Matchups,
    Funnel,
    /// The last key is a number, such as the position in a list.
    Curve,
    /// Steps along a knob.
    Trend,
}

/// The groups of one cell, one pool, or one line of pools.
#[derive(Clone, Debug)]
pub struct BreakdownLine {
    /// Empty if it takes in all cells.
    pub name: String,
    pub arm: Option<String>,
    pub verdict: Option<Verdict>,
    /// For a gate, a sentence on its worst groups.
    pub detail: String,
    /// In the order of their keys.
    pub groups: Vec<GroupReport>,
    /// The positions of the judged groups, by verdict and then by the size of their miss.
    pub worst: Vec<usize>,
    /// How far the nearest of them is on the passing side; negative if it misses.
    pub room: f64,
    /// Puts lines in the spec's order.
    pub first_cell: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct GroupReport {
    pub stat: String,
    /// The cells that gave it runs, and the knob values that they share.
    pub cells: Vec<String>,
    pub knobs: KnobValues,
    pub by: IndexMap<String, Value>,
    /// Under `along`, the knob's previous value. The estimate is the change from there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Value>,
    #[serde(flatten)]
    pub estimate: StatValue,
    /// Rows, and the seeds that they come from.
    pub runs: usize,
    pub seeds: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// `None` also for a group that is left out of its gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Such as `bow`, `floor 3` or `mage vs rogue`. Empty for a pool that is not split.
    #[serde(skip)]
    pub label: String,
    /// The stat must lie above the first and below the second; an open side is infinite.
    #[serde(skip)]
    pub limits: [f64; 2],
    /// Under `along`, the stat before and after.
    #[serde(skip)]
    pub levels: Option<[StatValue; 2]>,
}

/// The items of one list in one cell.
#[derive(Clone, Debug)]
pub struct ItemTableReport {
    pub list: String,
    pub cell: String,
    pub outcome: String,
    pub is_rate: bool,
    /// Without offers, lift compares with all other runs.
    pub has_offers: bool,
    /// Flagged ones first, and then by the size of their lift.
    pub items: Vec<ItemReport>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ItemReport {
    pub list: String,
    pub item: Value,
    pub cell: String,
    /// How many offers there were, and how many were taken. Without offers, how many runs took it.
    pub offered: Option<u64>,
    pub taken: u64,
    pub pick_rate: f64,
    /// NaN with too few takers or passers.
    pub lift: f64,
    pub ci: Option<[f64; 2]>,
    pub flags: Vec<FlagKind>,
    /// `None` unless it was played with and without a ban.
    pub confirmed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ban: Option<BanReport>,
}

/// The outcome with the item in the game, less that with it banned.
#[derive(Clone, Debug, Serialize)]
pub struct BanReport {
    pub difference: f64,
    /// Widened for the number of suspects.
    pub ci: [f64; 2],
    pub seeds: usize,
}

/// Cells in order of a knob that is a situation, such as the level.
#[derive(Clone, Debug)]
pub struct Curves {
    pub knob: String,
    /// What all the series share; may be empty.
    pub name: String,
    /// Each with its name, and each cell's value of the knob and position in the report.
    pub series: Vec<(String, Vec<(f64, usize)>)>,
}

pub(super) fn in_one_list<S: Serializer>(all: &[Breakdown], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(all.iter().flat_map(|one| &one.lines).flat_map(|line| &line.groups))
}

pub(super) fn items_in_one_list<S: Serializer>(
    all: &[ItemTableReport],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_seq(all.iter().flat_map(|table| &table.items))
}
