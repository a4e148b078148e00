//! Seed ranges and blocks.

use std::fmt;
use std::sync::Arc;

use sweepgate_core::text::count;

/// `count` seeds from `from`, `step` apart. The last one fits a `u64`, and `step` is at least 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seeds {
    pub from: u64,
    pub count: u64,
    pub step: u64,
}

impl Seeds {
    pub fn consecutive(from: u64, count: u64) -> Self {
        Self { from, count, step: 1 }
    }

    pub fn iter(self) -> impl Iterator<Item = u64> + Clone {
        (0..self.count).map(move |index| self.from + index * self.step)
    }

    /// The last seed; `from` if there are none.
    pub fn last(self) -> u64 {
        self.from + self.count.saturating_sub(1) * self.step
    }

    pub fn contains(self, seed: u64) -> bool {
        let Some(offset) = seed.checked_sub(self.from) else { return false };
        offset.is_multiple_of(self.step) && offset / self.step < self.count
    }

    /// At most `count` seeds, after the first `skip`.
    pub fn slice(self, skip: u64, count: u64) -> Self {
        match count.min(self.count.saturating_sub(skip)) {
            0 => Self { count: 0, ..self },
            count => Self { from: self.from + skip * self.step, count, step: self.step },
        }
    }

    /// A seed that both ranges hold, if there is one.
    pub fn overlap(self, other: Self) -> Option<u64> {
        if self.last() < other.from || other.last() < self.from {
            return None;
        }
        let (few, many) = if self.count <= other.count { (self, other) } else { (other, self) };
        few.iter().find(|&seed| many.contains(seed))
    }
}

/// A named set of seeds that is judged on its own as well as pooled.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: String,
    pub seeds: BlockSeeds,
    /// `run: finalists`.
    pub finalists_only: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BlockSeeds {
    /// Declared under `seeds:`. A cell that lacks one of them is incomplete.
    Declared(Seeds),
    /// Found in a data file, ascending. A cell has whichever of them the file gives it.
    Found(Arc<[u64]>),
}

impl Block {
    pub fn declared(&self) -> Option<Seeds> {
        match self.seeds {
            BlockSeeds::Declared(seeds) => Some(seeds),
            BlockSeeds::Found(_) => None,
        }
    }

    pub fn size(&self) -> u64 {
        match &self.seeds {
            BlockSeeds::Declared(seeds) => seeds.count,
            BlockSeeds::Found(seeds) => seeds.len() as u64,
        }
    }

    pub fn contains(&self, seed: u64) -> bool {
        match &self.seeds {
            BlockSeeds::Declared(seeds) => seeds.contains(seed),
            BlockSeeds::Found(seeds) => seeds.binary_search(&seed).is_ok(),
        }
    }
}

/// Such as `40 seeds from 5000, finalists only`.
impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&count(self.size() as usize, "seed"))?;
        match self.declared() {
            Some(Seeds { from, step: 1, .. }) => write!(f, " from {from}")?,
            Some(Seeds { from, step, .. }) => write!(f, " from {from}, {step} apart")?,
            None => {}
        }
        f.write_str(if self.finalists_only { ", finalists only" } else { "" })
    }
}
