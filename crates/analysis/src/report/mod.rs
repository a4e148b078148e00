//! Everything that a report says, computed once.
//!
//! Serialising [`Report`] gives `report.json`, whose field names are a public contract. Fields that
//! only feed charts and tables are skipped. Non-finite numbers serialise as `null`.

mod groups;

pub use groups::*;
use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;
use sweepgate_core::{KnobValues, Value};
pub use sweepgate_gates::{Outcome, Verdict};
pub use sweepgate_measure::StatValue;
pub use sweepgate_spec::FlagKind;

/// The `format` of `report.json`.
pub const FORMAT: u32 = 1;

/// A 95% interval. An unbounded end is infinite.
pub type Ci = [f64; 2];

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub format: u32,
    pub name: String,
    pub outcome: Outcome,
    /// One or two sentences on why that is the outcome.
    pub reason: String,
    /// A few sentences written from the numbers: what passed, what is luck or noise, which knob
    /// matters. Names and stats stand in backticks here, in `reason` and in every other sentence.
    pub findings: Vec<String>,
    /// What to do next, most pressing first.
    pub advice: Vec<String>,
    /// What the passes rest on.
    pub notes: Vec<String>,
    /// The runs that count, failed ones included.
    pub runs: usize,
    pub failed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until_decided: Option<UntilDecidedReport>,
    pub cells: Vec<CellReport>,
    pub comparisons: Vec<BaselineComparison>,
    /// By stat, then from the most important knob down.
    pub knobs: Vec<KnobReport>,
    /// The gated ones first. JSON has their groups in one list.
    #[serde(rename = "groups", serialize_with = "groups::in_one_list")]
    pub breakdowns: Vec<Breakdown>,
    #[serde(rename = "items", serialize_with = "groups::items_in_one_list")]
    pub item_tables: Vec<ItemTableReport>,
    /// Under `--against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<crate::diff::BuildComparison>,
    /// The flags on matchups, candidates and items, the clearest first. Their cells have them too.
    #[serde(skip)]
    pub shared_flags: Vec<Flag>,
    /// Every varied knob is a situation, so which of them matters most is no question.
    #[serde(skip)]
    pub has_only_situations: bool,
    #[serde(skip)]
    pub curves: Option<Curves>,
    /// `survival`, `a command` or the data file's name.
    #[serde(skip)]
    pub game: String,
    #[serde(skip)]
    pub blocks: Vec<BlockInfo>,
    /// The shown stats, then the gated ones. The quartiles beside a median are not listed.
    #[serde(skip)]
    pub stats: Vec<StatInfo>,
    #[serde(skip)]
    pub(crate) stat_positions: HashMap<String, usize>,
    #[serde(skip)]
    pub gates: Vec<GateInfo>,
    /// The knobs that differ between cells, with their units.
    #[serde(skip)]
    pub varied: IndexMap<String, String>,
    /// Positions in `cells`, those most worth showing first: cells that stand in the way of
    /// acceptance or that are named to decide, the baseline, then the rest from best to worst.
    #[serde(skip)]
    pub ranking: Vec<usize>,
    /// One for each number metric that is shown, gated or behind a gated rate.
    #[serde(skip)]
    pub distributions: Vec<Distribution>,
    #[serde(skip)]
    pub heat_maps: Vec<HeatMap>,
    /// False for a table of runs, which `replay` cannot play.
    #[serde(skip)]
    pub can_replay: bool,
    /// What to ship: the best winning candidate, or the few that `accept` names.
    #[serde(skip)]
    pub accepted_settings: Vec<AcceptedSetting>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct UntilDecidedReport {
    pub max_seeds: u64,
    /// The budget ended the sweep, which had more to play.
    pub out_of_time: bool,
}

#[derive(Clone, Debug)]
pub struct AcceptedSetting {
    pub name: String,
    /// Its weakest cell, as a position in [`Report::cells`].
    pub cell: usize,
    /// What it sets, in every situation alike.
    pub knobs: KnobValues,
    /// Whether `apply` on that cell writes this setting into the game's files.
    pub can_apply: bool,
}

#[derive(Clone, Debug)]
pub struct BlockInfo {
    pub name: String,
    /// Such as `40 seeds from 5000, finalists only`.
    pub description: String,
}

#[derive(Clone, Debug)]
pub struct GateInfo {
    pub name: Option<String>,
    pub check: String,
    /// `None` for `identical to`, and for a gate on groups.
    pub stat: Option<String>,
    pub is_grouped: bool,
}

impl Report {
    /// A stat's position in `stats`.
    pub fn position_of(&self, stat: &str) -> Option<usize> {
        self.stat_positions.get(stat).copied()
    }
}

impl GateInfo {
    pub fn is_on(&self, stat: &StatInfo) -> bool {
        self.stat.as_ref() == Some(&stat.text)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct CellReport {
    pub name: String,
    pub arm: Option<String>,
    pub knobs: KnobValues,
    pub verdict: Option<Verdict>,
    /// Whether `accept` lets this cell decide the outcome, and how.
    pub decides: Option<Decides>,
    /// The runs after which `stop_early` or `until_decided` stopped the cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_after: Option<usize>,
    /// Runs that the cell needs and does not have.
    #[serde(skip_serializing_if = "is_zero")]
    pub missing: u64,
    /// Only the blocks that the cell played.
    pub blocks: IndexMap<String, BlockSummary>,
    pub pooled: BlockSummary,
    pub gates: Vec<GateReport>,
    /// Gravest first.
    pub flags: Vec<Flag>,
    /// The first few failed runs. `pooled.failed` counts them all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<FailedRun>,
    /// For a cell of only a few runs, each stat's value in every one of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<RunValues>,
    /// Runs worth replaying. `None` for a cell that was not played here.
    #[serde(skip)]
    pub seeds: Option<NotableSeeds>,
    #[serde(skip)]
    pub is_baseline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decides {
    /// It must pass.
    All,
    /// It is one of the candidates, of which one must pass.
    Any,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct BlockSummary {
    pub runs: usize,
    /// Present where a run may have several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    pub failed: usize,
    pub stats: IndexMap<String, StatValue>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GateReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub check: String,
    /// Such as `by weapon, over level`, for a gate on groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    pub verdict: Verdict,
    /// A fail whose interval still reaches the passing side.
    pub within_noise: bool,
    /// A sentence with the evidence for the verdict.
    pub detail: String,
    /// The confidence of the intervals that decided: 0.95, or 0.9 for a band.
    pub level: f64,
    /// The stat on all blocks together, at that level. `None` for `identical to` and for groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pooled: Option<StatValue>,
    /// The same for each block played.
    #[serde(skip)]
    pub estimates: IndexMap<String, StatValue>,
    /// For an inconclusive gate, a size for each of the fresh blocks that should settle it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advised_seeds: Option<u64>,
    /// For an inconclusive gate, about how many more seeds would settle it, played until decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_seeds: Option<u64>,
    /// A position in [`Report::gates`].
    #[serde(skip)]
    pub gate: usize,
    /// The stat must lie above the first and below the second; an open side is infinite. For a gate
    /// against another arm, this is what that arm's pooled estimate makes them.
    #[serde(skip)]
    pub limits: [f64; 2],
    /// For each block played, whether its estimate meets the gate.
    #[serde(skip)]
    pub blocks: IndexMap<String, bool>,
    /// Whether this gate is a reason that the outcome is not `accepted`.
    #[serde(skip)]
    pub stands_in_the_way: bool,
    /// Its limits come from another arm, and it is judged on the difference from that arm.
    #[serde(skip)]
    pub is_against_arm: bool,
    /// It passes on an assumption, or only on the runs seen, as `detail` says.
    #[serde(skip)]
    pub is_conditional: bool,
    /// How far the estimate is on the passing side of its nearest limit; negative if it misses.
    #[serde(skip)]
    pub room: f64,
    /// The name of what it judges: the cell, or the cells that it pools. Empty for all cells.
    #[serde(skip)]
    pub subject: String,
}

impl GateReport {
    /// The check, and how it is grouped.
    pub fn title(&self) -> String {
        format!("{} {}", self.check, self.scope.as_deref().unwrap_or_default())
            .trim_end()
            .to_owned()
    }

    pub fn is_band(&self) -> bool {
        self.level != sweepgate_measure::LEVEL
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Flag {
    pub kind: FlagKind,
    /// The metric concerned; the key of a [`Distribution`] for `bimodal` and `split_outcome`.
    pub metric: Option<String>,
    /// The stat concerned, a key of [`BlockSummary::stats`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stat: Option<String>,
    /// One sentence with the evidence and what to do.
    pub detail: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct FailedRun {
    pub seed: u64,
    /// `failed` or `timeout`.
    pub status: &'static str,
    pub cause: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct RunValues {
    pub seeds: Vec<u64>,
    /// By stat: its argument in each of `seeds`, or a ratio's quotient. NaN where there is none.
    pub stats: IndexMap<String, Vec<f64>>,
}

/// The runs with the lowest, middle and highest value of `metric`.
#[derive(Clone, Debug)]
pub struct NotableSeeds {
    pub metric: String,
    /// `None` unless the cell's gates push the metric one way only.
    pub is_lower_better: Option<bool>,
    pub lowest: (u64, f64),
    pub median: (u64, f64),
    pub highest: (u64, f64),
}

/// A cell against its baseline, on the seeds that they share.
#[derive(Clone, Debug, Serialize)]
pub struct BaselineComparison {
    pub cell: String,
    pub baseline: String,
    pub stat: String,
    pub difference: f64,
    pub ci: Ci,
    /// NaN where it has no meaning, as against a baseline of 0.
    pub ratio: f64,
    pub ratio_ci: Option<Ci>,
    /// Corrected for the number of cells, by Holm's method.
    pub p_adjusted: f64,
    pub noise_level: bool,
    /// False where the two share no seeds.
    pub paired: bool,
    /// Every seed gave the same value in both.
    pub identical: bool,
    /// `constant shift`, or that capped runs make the difference only a bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// How many seeds were compared, where one of the two has more.
    #[serde(skip)]
    pub shared_seeds: Option<usize>,
}

/// How one stat responds to one knob of a grid, averaged over the grid's other knobs.
#[derive(Clone, Debug, Serialize)]
pub struct KnobReport {
    pub name: String,
    pub stat: String,
    /// The arm whose grid this is; `None` without arms.
    pub arm: Option<String>,
    /// The knob's share, from 0 to 1, of what the grid's knobs together do to the stat.
    pub importance: f64,
    pub p_adjusted: f64,
    /// The knob's effect cannot be told from noise.
    pub noise_level: bool,
    pub flags: Vec<Flag>,
    /// Ascending for a number knob.
    pub levels: Vec<Level>,
    #[serde(skip)]
    pub unit: String,
    /// For each flag, in order, the stretches between levels that it is about.
    #[serde(skip)]
    pub marks: Vec<(FlagKind, usize, usize)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Level {
    pub value: Value,
    pub estimate: StatValue,
}

/// A stat over the two most important knobs of a grid, averaged over its other knobs.
#[derive(Clone, Debug)]
pub struct HeatMap {
    pub stat: String,
    pub arm: Option<String>,
    pub x: Axis,
    pub y: Axis,
    /// `values[y][x]`; NaN where the grid has no cell.
    pub values: Vec<Vec<f64>>,
    /// Laid out like `values`. Present where the square is one gated cell.
    pub verdicts: Vec<Vec<Option<Verdict>>>,
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub knob: String,
    pub unit: String,
    pub values: Vec<Value>,
}

/// How one metric is spread in the cells most worth showing, those flagged for it first.
#[derive(Clone, Debug)]
pub struct Distribution {
    pub metric: String,
    pub unit: String,
    /// The edges of the bins, shared by all the cells.
    pub edges: Vec<f64>,
    /// At most 24, in the order of [`Report::cells`].
    pub cells: Vec<CellDistribution>,
}

#[derive(Clone, Debug)]
pub struct CellDistribution {
    /// A position in [`Report::cells`].
    pub cell: usize,
    /// Runs in each bin, the capped ones included.
    pub counts: Vec<usize>,
    /// How many of those were capped.
    pub capped: Vec<usize>,
    pub median: f64,
    pub cap: Option<f64>,
    /// `Bimodal` or `SplitOutcome`, and the value at which the two groups divide.
    pub divide: Option<(FlagKind, f64)>,
    /// For a metric that can be capped, the Kaplan-Meier curve: the share still going after each
    /// time, thinned to a few hundred steps. Otherwise empty.
    pub survival: Vec<(f64, f64)>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
