//! The runs of a cell that count, block by block.

use std::sync::Arc;

use sweepgate_core::RunTable;
use sweepgate_spec::{Block, Cell, CellId, Plan, Seeds};

/// Whatever runs there are of each of a plan's cells, in the order of its cells.
pub type Runs = [Arc<RunTable>];

/// A cell, and its runs.
#[derive(Clone, Copy)]
pub struct CellRuns<'a> {
    pub cell: &'a Cell,
    pub table: &'a RunTable,
    pub counted: &'a Counted,
}

impl<'a> CellRuns<'a> {
    pub fn of(plan: &'a Plan, runs: &'a Runs, counted: &'a [Counted], id: CellId) -> Self {
        Self { cell: &plan.cells[id], table: &runs[id], counted: &counted[id] }
    }

    /// How many runs `rows` belong to. The rows of one run are adjacent.
    pub fn count(&self, rows: &[usize]) -> usize {
        let seeds = self.table.seeds();
        rows.chunk_by(|&a, &b| seeds[a] == seeds[b]).count()
    }
}

/// The runs of one cell that count.
#[derive(Clone, Debug, Default)]
pub struct Counted {
    /// For each of the plan's blocks, rows of the cell's table. Empty for a block not played.
    pub blocks: Vec<Vec<usize>>,
    /// For each block, how many of its first seeds count.
    pub seeds: Vec<u64>,
    /// Runs that were asked for and are not there.
    pub missing: u64,
    /// Present for a cell that was played a look at a time.
    pub stop: Option<Stop>,
}

impl Counted {
    /// Every block's rows, block after block.
    pub fn pooled(&self) -> Vec<usize> {
        self.blocks.concat()
    }

    /// Whether `max_failed` allows `failed` of these `runs`. A cell that was dropped early keeps the
    /// allowance of all of its seeds: on the first few alone, one failure would be too many.
    pub(crate) fn allows(&self, plan: &Plan, failed: usize, runs: usize) -> bool {
        let was_dropped = plan.stops_early() && self.stopped_after().is_some();
        plan.allows_failures(failed, if was_dropped { plan.most_seeds() } else { runs as u64 })
    }

    pub fn seed_count(&self) -> u64 {
        self.seeds.iter().sum()
    }

    /// The rows of some blocks.
    pub(crate) fn rows_of(&self, blocks: &[usize]) -> Vec<usize> {
        blocks.iter().flat_map(|&block| &self.blocks[block]).copied().collect()
    }

    /// [`Stop::after`], for a cell that was played a look at a time.
    pub fn stopped_after(&self) -> Option<usize> {
        self.stop.as_ref()?.after
    }

    /// The positions of the blocks that have runs.
    pub(crate) fn played(&self) -> Vec<usize> {
        (0..self.blocks.len()).filter(|&block| !self.blocks[block].is_empty()).collect()
    }

    /// All the rows of `table` that lie in each of `blocks`.
    pub fn whole_blocks(table: &RunTable, blocks: &[Block]) -> Self {
        Self::first(table, blocks, blocks.iter().map(Block::size).collect())
    }

    /// The rows of `table` among the first `seeds` of each of `blocks`.
    pub(crate) fn first(table: &RunTable, blocks: &[Block], seeds: Vec<u64>) -> Self {
        let blocks =
            blocks.iter().zip(&seeds).map(|(block, &n)| rows_in(table, block, n)).collect();
        Self { blocks, seeds, ..Self::default() }
    }
}

/// What the looks at a cell came to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stop {
    /// The runs played when the cell stopped; `None` if it went on to its last seed.
    pub after: Option<usize>,
    /// The budget ended the sweep, which had more to play.
    pub out_of_time: bool,
    /// Under `stop_early`, one for each of the cell's gates.
    pub gates: Vec<Settled>,
    /// Whether the cell could have stopped with a pass, which holds any pass to those boundaries.
    pub may_pass: bool,
}

/// Ordered from worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Settled {
    Dropped,
    #[default]
    Open,
    Passed,
    /// Passed, corrected for the number of candidates under `accept: any`.
    PassedAmongCandidates,
    /// Passed, corrected for the number of gated cells.
    PassedAmongAll,
}

/// The seeds in the spec's blocks, or as many of them as a cell may play.
pub(crate) fn planned_seeds(plan: &Plan) -> u64 {
    plan.spec_seeds().min(plan.most_seeds())
}

/// The first `counts` seeds of each block that declares its seeds.
pub(crate) fn seed_ranges(plan: &Plan, counts: &[u64]) -> impl Iterator<Item = Seeds> {
    let blocks = plan.blocks.iter().zip(counts).filter(|(_, count)| **count > 0);
    blocks.filter_map(|(block, &count)| Some(block.declared()?.slice(0, count)))
}

/// The rows of `table` among the first `count` seeds of `block`.
fn rows_in(table: &RunTable, block: &Block, count: u64) -> Vec<usize> {
    match block.declared() {
        _ if count == 0 => Vec::new(),
        Some(seeds) => rows_of(table, seeds.slice(0, count)).collect(),
        None => (0..table.len()).filter(|&row| block.contains(table.seeds()[row])).collect(),
    }
}

pub(crate) fn rows_of(table: &RunTable, seeds: Seeds) -> impl Iterator<Item = usize> {
    rows_between(table, seeds)
        .filter(move |&row| seeds.step == 1 || seeds.contains(table.seeds()[row]))
}

fn rows_between(table: &RunTable, seeds: Seeds) -> std::ops::Range<usize> {
    let all = table.seeds();
    all.partition_point(|&seed| seed < seeds.from)
        ..all.partition_point(|&seed| seed <= seeds.last())
}

pub(crate) fn missing(table: &RunTable, seeds: Seeds) -> u64 {
    let runs = table.seeds()[rows_between(table, seeds)].chunk_by(|a, b| a == b);
    let found = runs.filter(|rows| seeds.step == 1 || seeds.contains(rows[0])).count();
    seeds.count - found as u64
}
