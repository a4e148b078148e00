//! When a cell stops playing, and the order in which it takes its seeds until then.

use sweepgate_core::text::{count, grouped};

use crate::{Block, BlockSeeds, Plan, RunSource, Seeds, limits};

/// What the seeds after a spec's own are called.
const EXTRA_BLOCK: &str = "more";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stopping {
    /// Cells play whole blocks.
    #[default]
    Never,
    /// `stop_early`.
    Early,
    UntilDecided(UntilDecided),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UntilDecided {
    /// The most that a cell plays, in all blocks together.
    pub max_seeds: u64,
    /// Play ends at a time, so a run that is not there is no fault.
    pub is_timed: bool,
}

impl UntilDecided {
    const USUAL_SEEDS: u64 = 2_000;
    /// Under a budget. Beyond this, writing the report would outlast it.
    const TIMED_SEEDS: u64 = 100_000;
}

impl Plan {
    /// The rule for a user who may not have said how many seeds are too many.
    pub fn until_decided_with(&self, max_seeds: Option<u64>, is_timed: bool) -> Stopping {
        let usual = if is_timed { UntilDecided::TIMED_SEEDS } else { UntilDecided::USUAL_SEEDS };
        let usual = usual.min(self.most_seeds_allowed()).max(self.spec_seeds());
        Stopping::UntilDecided(UntilDecided { max_seeds: max_seeds.unwrap_or(usual), is_timed })
    }

    /// Also gives the plan a last block of the seeds that `stopping` may need beyond the spec's.
    pub fn set_stopping(&mut self, stopping: Stopping) -> Result<(), String> {
        self.blocks.truncate(self.spec_block_count);
        self.stopping = stopping;
        let Stopping::UntilDecided(mut rule) = stopping else { return Ok(()) };
        if self.require_margin && !self.deterministic {
            return Err("a cell that plays until decided has no margin, and the spec has \
                        `require: margin`; remove one of the two"
                .to_owned());
        }
        if rule.max_seeds > self.most_seeds_allowed().max(self.spec_seeds()) {
            return Err(format!(
                "{} in each of {} is over the limit of 20 million runs; allow at most {}",
                count(rule.max_seeds as usize, "seed"),
                count(self.cells.len(), "cell"),
                grouped(self.most_seeds_allowed() as usize)
            ));
        }
        self.blocks.extend(self.extra_block(rule.max_seeds.saturating_sub(self.spec_seeds())));
        rule.max_seeds = rule.max_seeds.min(self.blocks.iter().map(Block::size).sum());
        self.stopping = Stopping::UntilDecided(rule);
        Ok(())
    }

    pub fn until_decided(&self) -> Option<UntilDecided> {
        if let Stopping::UntilDecided(rule) = self.stopping { Some(rule) } else { None }
    }

    /// Whether `stop_early` applies. Its boundaries depend on how many runs were planned, which a
    /// table alone does not say.
    pub fn stops_early(&self) -> bool {
        self.stopping == Stopping::Early
            && !self.keeps_all_rows()
            && self.blocks.iter().all(|block| block.declared().is_some())
    }

    /// The seeds in the blocks that the spec or its table gives.
    pub fn spec_seeds(&self) -> u64 {
        self.blocks[..self.spec_block_count].iter().map(Block::size).sum()
    }

    /// The most seeds that a cell may play.
    pub fn most_seeds(&self) -> u64 {
        self.until_decided().map_or_else(|| self.spec_seeds(), |rule| rule.max_seeds)
    }

    /// How many seeds the game plays in one start.
    pub fn batch(&self) -> u64 {
        if let RunSource::Command(command) = &self.player { command.batch } else { 1 }
    }

    /// How many of a cell's first `seeds` lie in each block.
    ///
    /// `stop_early` finishes a block before it starts the next. `until_decided` takes a seed from each in
    /// turn, and starts a finalists' block once those before it are used up.
    pub fn first_seeds(&self, seeds: u64) -> Vec<u64> {
        let in_turn = self.until_decided().is_some();
        let (mut left, mut counts) = (seeds, Vec::with_capacity(self.blocks.len()));
        for stage in self.blocks.chunk_by(|_, next| in_turn && !next.finalists_only) {
            let after = |turns: u64| stage.iter().map(|block| block.size().min(turns)).sum::<u64>();
            let (mut turns, mut too_many) = (0, left + 1);
            while turns + 1 < too_many {
                let middle = turns.midpoint(too_many);
                *(if after(middle) <= left { &mut turns } else { &mut too_many }) = middle;
            }
            left -= after(turns);
            for block in stage {
                let one_more = u64::from(left > 0 && block.size() > turns);
                counts.push(block.size().min(turns) + one_more);
                left -= one_more;
            }
        }
        counts
    }

    fn most_seeds_allowed(&self) -> u64 {
        limits::RUNS / self.cells.len().max(1) as u64
    }

    /// Up to `count` seeds after all of the spec's. They keep its widest step, since a run of such a
    /// game uses the seeds in between.
    fn extra_block(&self, count: u64) -> Option<Block> {
        let declared: Vec<Seeds> =
            self.blocks.iter().map(Block::declared).collect::<Option<_>>()?;
        let step = declared.iter().map(|seeds| seeds.step).max()?;
        let from = declared.iter().map(|seeds| seeds.last()).max()?.checked_add(step)?;
        let count = count.min((u64::MAX - from) / step);
        let mut name = EXTRA_BLOCK.to_owned();
        while self.blocks.iter().any(|block| block.name == name) {
            name.push('+');
        }
        let seeds = BlockSeeds::Declared(Seeds { from, count, step });
        (count > 0 && !self.deterministic).then_some(Block { name, seeds, finalists_only: true })
    }
}
