//! A fixed share of a sweep, and the file that says how far it is.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sweepgate_spec::{Plan, Seeds};
use sweepgate_store::ShardRecord;

use crate::reuse::declared;
use crate::setting_runs::{CellEntries, EntryId};
use crate::{Error, write_atomically};

pub(crate) const STATUS_FILE: &str = "shard.json";

/// Share number `index`, from 1, of `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    pub(crate) count: u64,
    pub(crate) index: u64,
}

/// The content of a shard's `shard.json`. It is replaced atomically, and says `done` only once
/// every run is in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShardStatus {
    pub shard: u64,
    pub shards: u64,
    pub state: ShardState,
    /// The size of the share.
    pub runs: u64,
    /// How many of them the last command really played, and how many of those failed.
    pub played: u64,
    pub failed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShardState {
    Playing,
    Done,
    /// The first few runs all failed.
    GaveUp,
}

impl Shard {
    pub const MOST: u64 = 1_000_000;

    /// A name for the shard's folder.
    pub fn folder_name(self) -> String {
        format!("{}-of-{}", self.index, self.count)
    }

    /// The seeds of each setting that this shard plays.
    pub(crate) fn share(
        self,
        plan: &Plan,
        entries: &CellEntries,
        batch: u64,
    ) -> Vec<(EntryId, Seeds)> {
        let settings: BTreeSet<EntryId> = entries.values().copied().collect();
        self.deal(
            settings.into_iter().flat_map(|id| declared(plan).map(move |seeds| (id, seeds))),
            batch,
        )
    }

    /// The digest of this shard's attempt, from that of the whole sweep.
    pub(crate) fn work(self, whole: &str) -> String {
        format!("{whole} {self}")
    }

    /// Cuts each range into a piece for every shard, so that slow cells are spread evenly. Pieces
    /// are whole batches, and the batches left over go to the shards in turn.
    fn deal<T>(self, ranges: impl Iterator<Item = (T, Seeds)>, batch: u64) -> Vec<(T, Seeds)> {
        let mut turn = 0;
        let piece = |(owner, seeds): (T, Seeds)| {
            let batch = if seeds.step == 1 { batch } else { 1 };
            let batches = seeds.count.div_ceil(batch);
            let (each, spare) = (batches / self.count, batches % self.count);
            let place = (self.index - 1 + self.count - turn) % self.count;
            turn = (turn + spare) % self.count;
            let (before, own) = (place * each + place.min(spare), each + u64::from(place < spare));
            (own > 0).then(|| (owner, seeds.slice(before * batch, own * batch)))
        };
        ranges.filter_map(piece).collect()
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').map(|(i, n)| (i.trim().parse(), n.trim().parse()));
        match numbers {
            Some((Ok(index), Ok(count @ 1..=Self::MOST))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            Some((Ok(_), Ok(count @ 1..=Self::MOST))) => Err(format!(
                "shards are numbered from 1, so this must be 1/{count} to {count}/{count}"
            )),
            Some((Ok(_), Ok(_))) => Err(format!("there can be 1 to {} shards", Self::MOST)),
            _ => Err("write it as I/N, such as 2/8 for the second of eight".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for ShardRecord {
    fn from(Shard { index, count }: Shard) -> Self {
        Self { index, count }
    }
}

impl ShardStatus {
    pub(crate) fn read(dir: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(dir.join(STATUS_FILE)).ok()?).ok()
    }

    pub(crate) fn write(&self, dir: &Path) -> Result<(), Error> {
        let json =
            serde_json::to_string(self).map_err(|why| Error::CouldNotWrite(why.to_string()))?;
        write_atomically(&dir.join(STATUS_FILE), format!("{json}\n").as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_play_every_run_once_in_whole_batches_and_differ_by_at_most_one_batch() {
        let blocks = [Seeds::consecutive(100, 41), Seeds::consecutive(0, 2)];
        let ranges = || (0..7).flat_map(|cell| blocks.map(|seeds| (cell, seeds)));
        let runs_of = |(cell, seeds): (u8, Seeds)| seeds.iter().map(move |seed| (cell, seed));
        for (count, batch) in [(1, 1), (3, 1), (8, 1), (500, 1), (3, 5), (4, 100)] {
            let shares: Vec<_> =
                (1..=count).map(|index| Shard { index, count }.deal(ranges(), batch)).collect();
            let mut dealt: Vec<_> = shares.concat().into_iter().flat_map(runs_of).collect();
            let mut all: Vec<_> = ranges().flat_map(runs_of).collect();
            dealt.sort_unstable();
            all.sort_unstable();
            assert_eq!(dealt, all);
            assert!(shares.concat().iter().all(|(_, seeds)| (seeds.from % 100) % batch == 0));
            let batches =
                |share: &Vec<(u8, Seeds)>| share.iter().map(|(_, s)| s.count.div_ceil(batch)).sum();
            let sizes: BTreeSet<u64> = shares.iter().map(batches).collect();
            assert!(sizes.last().unwrap() - sizes.first().unwrap() <= 1, "{sizes:?}");
        }
    }
}
