//! A validated spec: the cells to play, the seeds to play them on and the gates to judge them by.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use sweepgate_core::{Cap, KnobValues, MetricKind, Value};

use crate::command::CommandSpec;
use crate::command::PerSeed;
use crate::versus::{self, Versus};
use crate::{
    Block, CellId, Check, Diagnostics, Expr, GroupedStat, ItemList, KnobSpace, NamedTarget, Stat,
    Stopping, Summary, metric_name,
};

#[derive(Clone, Debug)]
pub struct Plan {
    pub name: String,
    /// The folder that the spec's paths are relative to.
    pub dir: PathBuf,
    pub player: RunSource,
    pub knobs: KnobSpace,
    /// Derived metrics come last, each after those that it uses.
    pub metrics: Vec<MetricSpec>,
    pub blocks: Vec<Block>,
    /// How many of `blocks` the spec or its table gives. `stopping` may add one.
    pub spec_block_count: usize,
    pub cells: Vec<Cell>,
    pub gates: Vec<Gate>,
    /// The stats of `show:`, or of its default, that describe one cell as a whole.
    pub show: Vec<Stat>,
    /// The other gated and shown stats.
    pub grouped: Vec<GroupedStat>,
    /// The knobs that are situations, not choices: `across`, and those that gates pool or go along.
    pub situations: Vec<String>,
    pub targets: Vec<NamedTarget>,
    pub versus: Option<Versus>,
    pub items: Vec<ItemList>,
    pub accept: Accept,
    pub require_margin: bool,
    pub fail_on: Vec<FlagKind>,
    /// The share of a cell's runs that may fail.
    pub max_failed: f64,
    /// Change it with [`Self::set_stopping`].
    pub stopping: Stopping,
    /// As the spec's `until_decided` gives it.
    pub max_seeds: Option<u64>,
    /// Every seed gives the same run.
    pub deterministic: bool,
    pub tune: Option<Tune>,
    pub slurm: Slurm,
    pub warnings: Diagnostics,
}

/// What the runs come from.
#[derive(Clone, Debug)]
pub enum RunSource {
    Model(String),
    Command(Box<CommandSpec>),
    Data(DataSpec),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DataSpec {
    /// Already joined to the spec's folder.
    pub file: PathBuf,
    /// `None` is the column `arm`, if the file has one.
    pub arm_column: Option<String>,
    /// `None` is the column `seed`, if the file has one.
    pub seed_column: Option<String>,
    /// The columns that tell a cell from the others of its arm.
    pub knob_columns: Vec<String>,
    pub per_seed: Option<PerSeed>,
    pub sheet: Option<String>,
    pub encoding: Option<String>,
    /// The decimal mark, for a text file that leaves it in doubt.
    pub decimal: Option<char>,
    /// The names in the spec's expressions, each with the labels that it is compared with. Columns
    /// and labels in the file take these spellings.
    pub uses: BTreeMap<String, BTreeSet<String>>,
    /// The file's arms share no luck. Known once it has been read.
    pub unpaired: bool,
}

#[derive(Clone, Debug, Default)]
pub struct MetricSpec {
    pub name: String,
    /// Unknown until a command has run.
    pub kind: Option<MetricKind>,
    pub unit: String,
    pub help: String,
    /// Present for a derived metric.
    pub expr: Option<Expr>,
    pub cap: Option<Cap>,
    pub censored_when: Option<Expr>,
    /// What every run's value lies in. An end may be infinite.
    pub range: Option<[f64; 2]>,
    /// Labels that are no slip of the pen, even if no run has them.
    pub labels: Vec<String>,
    pub driven_by: Option<String>,
    /// Sentinels that mean "no value".
    pub missing: Vec<Value>,
    /// What a run that lacks the metric counts as.
    pub absent: Option<Value>,
    /// Left out of seed-for-seed comparisons.
    pub ignore: bool,
}

impl MetricSpec {
    /// The cap in a cell with these resolved knobs.
    pub fn cap_given(&self, knobs: &KnobValues) -> Option<f64> {
        match self.cap.as_ref()? {
            Cap::Fixed(cap) => Some(*cap),
            Cap::Knob(name) => knobs.get(name)?.as_number(),
        }
    }
}

/// An arm at one grid point.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub name: String,
    pub arm: Option<String>,
    /// The grid point, in the grid's order.
    pub point: Vec<(String, Value)>,
    /// What the spec sets, without defaults. See [`Plan::knobs_of`] and [`Plan::setting`].
    pub set: KnobValues,
    /// Present when the runs are an earlier build's, and are not played.
    pub earlier: Option<Earlier>,
    pub gates: Vec<CellGate>,
    pub baseline: Option<CellId>,
    /// The first of the cells of its arm that differ from it only in the plan's `situations`.
    pub candidate: CellId,
    /// False for a cell that `--arm` leaves out. It still counts in corrections.
    pub selected: bool,
}

impl Cell {
    /// The cells that this one's gates are measured against.
    pub fn targets(&self) -> impl Iterator<Item = CellId> {
        self.gates.iter().flat_map(|gate| gate.targets.iter().flatten().copied())
    }
}

/// Cells of an earlier results folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Earlier {
    /// Already joined to the spec's folder.
    pub results: PathBuf,
    /// A cell or an arm there. `None` is the one named like this arm, or else the only arm.
    pub cell: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub name: Option<String>,
    pub check: Check,
    /// A position in [`Plan::grouped`], unless it is about each cell as a whole.
    pub grouped: Option<usize>,
}

/// A gate as it applies to one cell.
#[derive(Clone, Debug)]
pub struct CellGate {
    /// A position in [`Plan::gates`].
    pub gate: usize,
    /// The cell behind each of [`Check::arms`].
    pub targets: Vec<Option<CellId>>,
    /// For a grouped gate, the position of the cell's line.
    pub line: usize,
}

/// The cells that decide the outcome.
#[derive(Clone, Debug, Default)]
pub struct Accept {
    /// Each must pass. An ungated one is here only so that `fail_on` can fail it.
    pub all: BTreeSet<CellId>,
    /// The gated cells of the candidates, of which one must pass in all of its cells.
    pub any: BTreeSet<CellId>,
    /// The same, candidate by candidate.
    pub candidates: Vec<Vec<CellId>>,
}

impl Accept {
    /// How many candidates a pass of `cell` is picked from: 1 unless it is among `any`.
    pub fn candidates_with(&self, cell: CellId) -> usize {
        if self.any.contains(&cell) { self.candidates.len() } else { 1 }
    }

    pub fn contains(&self, cell: CellId) -> bool {
        self.all.contains(&cell) || self.any.contains(&cell)
    }
}

#[derive(Clone, Debug)]
pub struct Tune {
    /// The cells whose gates a setting must pass. The search starts from the first one's knobs.
    pub cells: Vec<CellId>,
    pub budget: Option<u64>,
    pub knobs: Vec<TuneRange>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TuneRange {
    pub name: String,
    pub from: f64,
    pub to: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slurm {
    pub shards: Option<u64>,
    pub partition: Option<String>,
    pub time: Option<String>,
    pub cpus: Option<u64>,
    pub memory: Option<String>,
    pub account: Option<String>,
    pub retries: Option<u64>,
    /// Further arguments for `sbatch`.
    pub args: Vec<String>,
}

macro_rules! flag_kinds {
    ($($kind:ident $name:literal)*) => {
        /// A warning about how to read a result.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub enum FlagKind {
            $(#[serde(rename = $name)] $kind),*
        }

        impl FlagKind {
            /// Gravest first.
            pub const ALL: &[Self] = &[$(Self::$kind),*];
            pub(crate) const NAMES: &[&str] = &[$($name),*];

            pub fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }
    };
}

flag_kinds! {
    FailedRuns "failed_runs"
    MissingValues "missing_values"
    Constant "constant"
    MayBeLuck "may_be_luck"
    BlocksDisagree "blocks_disagree"
    Bimodal "bimodal"
    SplitOutcome "split_outcome"
    OrderFlips "order_flips"
    HardCounter "hard_counter"
    SeatBias "seat_bias"
    Dominant "dominant"
    Trap "trap"
    NeverTaken "never_taken"
    SteepStep "steep_step"
    NonMonotone "non_monotone"
    Censored "censored"
    AtBound "at_bound"
    SingleBlock "single_block"
    NoiseLevel "noise_level"
}

impl Plan {
    /// Every knob's value in `cell`, linked knobs included.
    pub fn knobs_of(&self, cell: &Cell) -> KnobValues {
        if cell.earlier.is_some() {
            return cell.set.clone();
        }
        // Every cell was resolved once when it was made.
        self.knobs.resolve(&cell.set).unwrap_or_else(|_| cell.set.clone())
    }

    /// What the game is given for `cell`, and what its runs are stored under: all of a model's
    /// knobs, but only those of a command's that the spec sets.
    pub fn setting(&self, cell: &Cell) -> KnobValues {
        let mut values = self.knobs_of(cell);
        let with_defaults = matches!(self.player, RunSource::Model(_));
        values.retain(|name, _| {
            !self.knobs.is_linked(name) && (with_defaults || self.knobs.is_set(&cell.set, name))
        });
        values
    }

    /// A copy of `cell`, gates and all, with some knobs changed.
    pub fn vary(&self, cell: &Cell, changes: &KnobValues) -> Result<Cell, String> {
        let mut varied = cell.clone();
        varied.set.extend(changes.clone());
        for (name, value) in changes {
            let knob = self.knobs.find(name).map_err(|h| format!("unknown knob `{name}`; {h}"))?;
            knob.check(value)?;
            if let Some(link) = self.knobs.overrider(&varied.set, name) {
                return Err(format!("`{name}` is driven by the linked knob `{link}`"));
            }
        }
        self.knobs.resolve(&varied.set)?;
        Ok(varied)
    }

    /// The entry of that name, or else one whose `.*` matches it.
    pub fn metric(&self, name: &str) -> Option<&MetricSpec> {
        let matches = |metric: &&MetricSpec| metric_name::key_in(&metric.name, name).is_some();
        self.metrics
            .iter()
            .find(|metric| metric.name == name)
            .or_else(|| self.metrics.iter().find(matches))
    }

    /// Whether a seed may have several rows, under `per_seed: all`.
    pub fn keeps_all_rows(&self) -> bool {
        Some(PerSeed::All)
            == match &self.player {
                RunSource::Model(_) => None,
                RunSource::Command(command) => command.output.per_seed,
                RunSource::Data(data) => data.per_seed,
            }
    }

    /// Whether `metric` is left out of seed-for-seed comparisons.
    pub fn ignores(&self, metric: &str) -> bool {
        self.metric(metric).is_some_and(|metric| metric.ignore)
    }

    /// Whether `stat` is known to be a share of runs: a rate, or the mean of a condition.
    pub fn is_share(&self, stat: &Stat) -> bool {
        let is_condition = match &stat.of {
            Expr::Name(name) => self.metric(name).is_some_and(|m| m.kind == Some(MetricKind::Bool)),
            other => other.is_logical(),
        };
        stat.is_rate()
            || (stat.summary == Summary::Mean && is_condition)
            || (self.versus.is_some() && versus::is_mean_score(stat))
    }

    /// The cell called `name`, or the only cell of the arm called so.
    pub fn find_cell(&self, name: &str) -> Result<CellId, String> {
        crate::read::one_cell(&self.cells, name)
            .map_err(|(message, help)| format!("{message}; {help}"))
    }

    /// Whether the runs of `cell` can change the outcome: by its gates, or by a flag in `fail_on`.
    fn decides(&self, cell: CellId) -> bool {
        self.accept.contains(cell)
            && !(self.cells[cell].gates.is_empty() && self.fail_on.is_empty())
    }

    /// The cells that `--arm` leaves out although they decide the outcome.
    pub fn deciders_left_out(&self) -> Vec<CellId> {
        (0..self.cells.len()).filter(|&id| !self.cells[id].selected && self.decides(id)).collect()
    }

    /// Whether `max_failed` allows `failed` of so many runs.
    pub fn allows_failures(&self, failed: usize, runs: u64) -> bool {
        // The small term forgives the rounding in a share such as 7% of 100.
        failed as f64 <= self.max_failed * runs as f64 + 1e-9
    }

    /// Whether two cells that play one seed share its luck.
    pub fn is_seeded(&self) -> bool {
        match &self.player {
            RunSource::Model(_) => true,
            RunSource::Command(command) => command.seeded,
            RunSource::Data(data) => !data.unpaired,
        }
    }

    /// Whether `cell` gets its runs by playing, and not from a file or an earlier folder.
    pub fn is_played(&self, cell: &Cell) -> bool {
        cell.earlier.is_none() && !matches!(self.player, RunSource::Data(_))
    }

    /// The stats of each cell as a whole: those shown, then those gated, less their groups.
    pub fn stats(&self) -> Vec<&Stat> {
        let gated = self.gates.iter().filter_map(|gate| gate.check.stat());
        let asked = self.grouped.iter().map(|grouped| &grouped.stat);
        let mut seen = BTreeSet::new();
        let all = self.show.iter().chain(gated).chain(asked);
        all.filter(|stat| seen.insert(stat.to_string()) && self.describes_a_cell(stat)).collect()
    }

    /// Every expression that the spec asks of runs.
    pub fn exprs(&self) -> Vec<Expr> {
        let stats = self.stats().into_iter().chain(self.grouped.iter().map(|one| &one.stat));
        let mut exprs: Vec<Expr> = stats.flat_map(Stat::exprs).cloned().collect();
        let by = self.grouped.iter().flat_map(|one| &one.grouping.by);
        exprs.extend(by.chain(self.versus.iter().flat_map(|v| &v.sides)).cloned().map(Expr::Name));
        exprs.extend(self.versus.iter().map(|versus| versus.score.clone()));
        for ItemList { taken, offered, outcome, .. } in &self.items {
            exprs.extend([taken, outcome].into_iter().chain(offered).cloned());
        }
        exprs
    }

    /// Whether `name` has a value even if no run records it and no cell sets it.
    pub fn provides(&self, name: &str) -> bool {
        let is_declared =
            |m: &MetricSpec| m.name == name && (m.expr.is_some() || m.absent.is_some());
        self.metrics.iter().any(is_declared)
            || self.knobs.get(name).is_some()
            || self.cells.iter().any(|cell| self.knobs.is_set(&cell.set, name))
            || (self.versus.is_some() && versus::NAMES.contains(&name))
            || (name == crate::ITEM && self.grouped.iter().any(|one| !one.grouping.by.is_empty()))
            || name == "seed"
    }

    /// The knobs that have more than one value among the played cells.
    pub fn varied_knobs(&self) -> BTreeSet<String> {
        let mut settings =
            self.cells.iter().filter(|c| c.earlier.is_none()).map(|c| self.knobs_of(c));
        let first: BTreeMap<_, _> = settings.next().unwrap_or_default();
        let mut varied = BTreeSet::new();
        for knobs in settings {
            for name in knobs.keys().chain(first.keys()) {
                if knobs.get(name) != first.get(name) && !varied.contains(name) {
                    varied.insert(name.clone());
                }
            }
        }
        varied
    }
}
