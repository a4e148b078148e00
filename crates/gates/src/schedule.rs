//! Which runs count.
//!
//! First the blocks for everyone, then each finalists' block. Under `stop_early` and `until_decided`,
//! cells go from look to look along [`Plan::first_seeds`], and each rule says which of them go on.
//! Every decision rests on runs that the schedule itself asked for, so whatever else a store holds
//! cannot change a report.

use std::sync::OnceLock;

use rayon::prelude::*;
use sweepgate_core::RunTable;
use sweepgate_spec::{Block, CellId, Plan, Seeds};

use crate::bound::Correction;
use crate::counted::{CellRuns, Counted, Runs, Stop, missing, rows_of, seed_ranges};
use crate::early::Watch;
use crate::judge::Judge;
use crate::undecided::Undecided;

/// Seeds that a cell needs. Some of them may be stored already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub cell: CellId,
    pub seeds: Seeds,
}

/// Asks for runs round by round. Its state only remembers decisions: a new schedule given the same
/// runs reaches the same point.
pub struct Schedule<'a> {
    plan: &'a Plan,
    /// Per cell and block, how many of the block's seeds count.
    wanted: Vec<Vec<u64>>,
    watches: Vec<Option<Watch>>,
    undecided: Option<Undecided<'a>>,
    /// Blocks before this one have been handed out.
    next_block: usize,
    /// Cells that were asked for more in the last step, and may lack it.
    waiting: Vec<CellId>,
}

impl<'a> Schedule<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let wanted = vec![vec![0; plan.blocks.len()]; plan.cells.len()];
        let (watches, undecided) = (Watch::for_cells(plan), Undecided::new(plan));
        Self { plan, wanted, watches, undecided, next_block: 0, waiting: Vec::new() }
    }

    /// What must be played before the next decision; empty once nothing more is needed. A failed
    /// run counts as played.
    pub fn next_round(&mut self, runs: &Runs) -> Vec<Request> {
        loop {
            let played =
                self.waiting.iter().filter(|&&id| self.plan.is_played(&self.plan.cells[id]));
            let lacking = played.flat_map(|&cell| {
                seed_ranges(self.plan, &self.wanted[cell]).map(move |seeds| Request { cell, seeds })
            });
            let requests: Vec<_> =
                lacking.filter(|r| missing(&runs[r.cell], r.seeds) > 0).collect();
            if !requests.is_empty() || !self.step(runs) {
                return requests;
            }
        }
    }

    /// The runs that count for each cell, as far as `runs` lets the schedule get.
    pub fn counted(plan: &'a Plan, runs: &Runs) -> Vec<Counted> {
        let mut schedule = Self::new(plan);
        schedule.next_round(runs);
        schedule.counted_so_far(runs)
    }

    /// The runs that count for each cell, of those asked for so far.
    pub fn counted_so_far(&self, runs: &Runs) -> Vec<Counted> {
        (0..self.plan.cells.len())
            .into_par_iter()
            .map(|cell| self.counted_for(cell, runs))
            .collect()
    }

    /// The fewest and the most runs that the sweep can come to, counting each cell on its own.
    pub fn size(plan: &Plan) -> (u64, u64) {
        let mut first = Schedule::new(plan);
        first.step(&[]);
        let played = |id: &CellId| plan.cells[*id].selected && plan.is_played(&plan.cells[*id]);
        let cells = (0..plan.cells.len()).filter(played);
        let least = cells.clone().map(|id| first.wanted[id].iter().sum::<u64>()).sum();
        (least, cells.count() as u64 * plan.most_seeds())
    }

    /// Makes the next decision. Returns false when there is none left.
    fn step(&mut self, runs: &Runs) -> bool {
        let plan = self.plan;
        if let Some(mut undecided) = self.undecided.take() {
            self.take_a_look(&mut undecided, runs);
            self.undecided = Some(undecided);
            return !self.waiting.is_empty();
        }
        self.waiting.clear();
        for (id, watch) in self.watches.iter_mut().enumerate() {
            if watch.as_mut().is_some_and(|watch| watch.look(plan, id, runs, &mut self.wanted[id]))
            {
                self.waiting.push(id);
            }
        }
        if !self.waiting.is_empty() && self.next_block > 0 {
            return true;
        }
        let Some(block) = plan.blocks.get(self.next_block) else { return false };
        let entrants = match block.finalists_only {
            true => self.finalists(runs),
            false => plan.cells.iter().map(|cell| cell.selected).collect(),
        };
        let following = plan.blocks[self.next_block + 1..].iter().take_while(|b| !b.finalists_only);
        let end = self.next_block + 1 + if block.finalists_only { 0 } else { following.count() };
        for id in (0..plan.cells.len()).filter(|&id| entrants[id] && self.watches[id].is_none()) {
            (self.next_block..end)
                .for_each(|block| self.wanted[id][block] = plan.blocks[block].size());
            self.waiting.push(id);
        }
        self.next_block = end;
        true
    }

    /// Judges the cells that have played on, and asks for the seeds that a gate still needs.
    fn take_a_look(&mut self, undecided: &mut Undecided, runs: &Runs) {
        let plan = self.plan;
        let counted = vec![OnceLock::new(); plan.cells.len()];
        let runs_of = |id: CellId| CellRuns {
            cell: &plan.cells[id],
            table: &runs[id],
            counted: counted[id].get_or_init(|| self.counted_for(id, runs)),
        };
        let goals = undecided.goals(&self.waiting, &runs_of);
        self.waiting = goals.iter().map(|&(id, _)| id).collect();
        goals.into_iter().for_each(|(id, seeds)| self.wanted[id] = plan.first_seeds(seeds));
    }

    /// Cells whose estimates met their gates so far, and every cell that those are compared with.
    fn finalists(&self, runs: &Runs) -> Vec<bool> {
        let plan = self.plan;
        let earlier = |id: CellId| {
            let mut counted = self.counted_for(id, runs);
            counted.blocks[self.next_block..].iter_mut().for_each(Vec::clear);
            counted
        };
        let counted: Vec<Counted> = (0..plan.cells.len()).into_par_iter().map(earlier).collect();
        let runs_of = |id: CellId| CellRuns::of(plan, runs, &counted, id);
        let judge =
            Judge::new(plan, &runs_of).with_groups(&|_| Correction { candidates: 1, gated: 1 });
        let goes_on = |&id: &CellId| match self.watches[id] {
            // Watched cells have gone as far as they will.
            Some(_) => self.wanted[id][self.next_block] > 0,
            None => {
                let was_dropped = self.wanted[id][..self.next_block].contains(&0)
                    && !plan.cells[id].gates.is_empty();
                plan.cells[id].selected && !was_dropped && judge.estimates_meet(runs_of(id))
            }
        };
        plan.with_dependencies((0..plan.cells.len()).into_par_iter().filter(goes_on).collect())
    }

    fn counted_for(&self, cell: CellId, runs: &Runs) -> Counted {
        let (plan, table) = (self.plan, &*runs[cell]);
        let (mut seeds, mut stop) =
            (self.wanted[cell].clone(), self.watches[cell].as_ref().map(Watch::stop));
        match plan.until_decided() {
            Some(rule) if plan.is_played(&plan.cells[cell]) => {
                if rule.is_timed {
                    seeds = played_in_time(plan, table, seeds);
                }
                let played: u64 = seeds.iter().sum();
                stop = Some(Stop {
                    after: (played < rule.max_seeds).then_some(played as usize),
                    out_of_time: rule.is_timed && !self.waiting.is_empty(),
                    ..Stop::default()
                });
            }
            Some(_) if plan.cells[cell].selected => seeds = as_far_as_given(plan, table),
            _ => {}
        }
        let missing = missing_among(plan, table, &seeds);
        Counted { missing, stop, ..Counted::first(table, &plan.blocks, seeds) }
    }
}

fn missing_among(plan: &Plan, table: &RunTable, counts: &[u64]) -> u64 {
    seed_ranges(plan, counts).map(|seeds| missing(table, seeds)).sum()
}

/// The seeds of `wanted` up to the first that has no run. Those after it are left out, since the runs
/// that happened to end in time may be the short ones.
fn played_in_time(plan: &Plan, table: &RunTable, wanted: Vec<u64>) -> Vec<u64> {
    // Time is no excuse for a game that only fails, nor for a cell with no gate to leave open.
    let is_broken = !table.is_empty() && table.failures().len() == table.len();
    if is_broken || missing_among(plan, table, &wanted) == 0 {
        return wanted;
    }
    let (mut played, mut too_many) = (0, wanted.iter().sum());
    while played + 1 < too_many {
        let middle = u64::midpoint(played, too_many);
        let is_whole = missing_among(plan, table, &plan.first_seeds(middle)) == 0;
        *(if is_whole { &mut played } else { &mut too_many }) = middle;
    }
    if played == 0 && plan.gates.is_empty() { wanted } else { plan.first_seeds(played) }
}

/// For a cell that is not played: each block up to the last seed that it has, and at least one seed.
fn as_far_as_given(plan: &Plan, table: &RunTable) -> Vec<u64> {
    let of_block = |block: &Block| match block.declared() {
        Some(seeds) => rows_of(table, seeds)
            .last()
            .map_or(0, |row| (table.seeds()[row] - seeds.from) / seeds.step + 1),
        None => block.size(),
    };
    let seeds: Vec<u64> = plan.blocks.iter().map(of_block).collect();
    if seeds.iter().any(|&count| count > 0) { seeds } else { plan.first_seeds(1) }
}
