//! `slurm:`.

use super::reader::SpecReader;
use crate::yaml::Node;
use crate::{Slurm, keys};

pub(super) fn read(reader: &mut SpecReader, node: &Node) -> Option<Slurm> {
    let fields = reader.object(node, keys::SLURM)?;
    let [partition, time, memory, account] =
        ["partition", "time", "memory", "account"].map(|key| reader.string(fields.get(key)?));
    let [shards, cpus, retries] = [("shards", 1), ("cpus", 1), ("retries", 0)]
        .map(|(key, least)| reader.whole(fields.get(key)?, least));
    let args = fields.get("args").map(|node| reader.items(node)).unwrap_or_default();
    let args = args.iter().filter_map(|item| reader.string(item)).collect();
    Some(Slurm { shards, partition, time, cpus, memory, account, retries, args })
}
