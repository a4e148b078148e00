//! Which runs count.
//!
//! First the blocks for everyone, then each finalists' block; under `stop_early`, a look at a time.
//! Every decision rests on runs that the schedule itself asked for, so whatever else a store holds
//! cannot change a report.

use rayon::prelude::*;
use sweepgate_spec::{Block, CellId, Plan, Seeds};

use crate::bound::Correction;
use crate::counted::{CellRuns, Counted, Runs, missing, rows_in};
use crate::early::Watch;
use crate::judge::Judge;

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
    /// Blocks before this one have been handed out.
    next_block: usize,
    /// Cells that were asked for more in the last step, and may lack it.
    waiting: Vec<CellId>,
}

impl<'a> Schedule<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let wanted = vec![vec![0; plan.blocks.len()]; plan.cells.len()];
        Self { plan, wanted, watches: Watch::for_cells(plan), next_block: 0, waiting: Vec::new() }
    }

    /// What must be played before the next decision; empty once nothing more is needed. A failed
    /// run counts as played.
    pub fn next_round(&mut self, runs: &Runs) -> Vec<Request> {
        loop {
            let played =
                self.waiting.iter().filter(|&&id| self.plan.is_played(&self.plan.cells[id]));
            let lacking = played
                .flat_map(|&cell| self.ranges(cell).map(move |seeds| Request { cell, seeds }));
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
        (least, cells.count() as u64 * plan.blocks.iter().map(Block::size).sum::<u64>())
    }

    /// Makes the next decision. Returns false when there is none left.
    fn step(&mut self, runs: &Runs) -> bool {
        let plan = self.plan;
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

    fn ranges(&self, cell: CellId) -> impl Iterator<Item = Seeds> {
        let blocks = self.plan.blocks.iter().zip(&self.wanted[cell]);
        blocks
            .filter(|(_, wanted)| **wanted > 0)
            .filter_map(|(b, &wanted)| Some(b.declared()?.slice(0, wanted)))
    }

    fn counted_for(&self, cell: CellId, runs: &Runs) -> Counted {
        let table = &runs[cell];
        let blocks = self.plan.blocks.iter().zip(&self.wanted[cell]);
        let watch = self.watches[cell].as_ref();
        Counted {
            blocks: blocks.map(|(block, &wanted)| rows_in(table, block, wanted)).collect(),
            missing: self.ranges(cell).map(|seeds| missing(table, seeds)).sum(),
            stop: watch.map(Watch::stop),
        }
    }
}
