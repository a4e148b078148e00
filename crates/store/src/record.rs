//! What a folder's last sweep was, so that its runs can be read without the spec or the game.
//!
//! Stored as JSON under these field names. A later release may add fields, but not change these.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sweepgate_core::{Cap, GameInfo, KnobValues, Value};

use crate::SeedRange;
use crate::json::stored_form;

pub type SeriesId = i64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepRecord {
    pub name: String,
    /// The model's description; `None` for a command.
    #[serde(with = "stored_form")]
    pub model: Option<GameInfo>,
    /// The part of the game's fingerprint that does not depend on knobs.
    pub build: String,
    /// Whether two cells that play one seed share its luck.
    pub seeded: bool,
    /// False if the fingerprints cover only part of the game's files.
    pub reusable: bool,
    /// False if the sweep was cut short. Its cells may then lack runs.
    pub finished: bool,
    pub shard: Option<ShardRecord>,
    pub blocks: Vec<BlockRecord>,
    pub metrics: Vec<MetricRecord>,
    /// The cells that were played here, in the spec's order.
    pub cells: Vec<CellRecord>,
    /// `None` for a model, and in a record of format 1.
    #[serde(default)]
    pub command: Option<CommandRecord>,
    /// The gated and shown stats, less those that pool cells. Empty in a record of format 1.
    #[serde(default)]
    pub stats: Vec<StatRecord>,
    /// `None` unless the cells played until decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until_decided: Option<UntilDecidedRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UntilDecidedRecord {
    pub max_seeds: u64,
    /// The sweep had a budget.
    pub is_timed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatRecord {
    pub stat: String,
    pub by: Vec<String>,
    pub is_gated: bool,
}

/// Which command was played, and from where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandRecord {
    /// A digest of the spec's `command` section, less the keys that cannot change a run.
    pub digest: String,
    /// The absolute paths of the spec's folder and of the results folder, at the time.
    pub spec_dir: String,
    pub results_dir: String,
    /// A digest of each file that a knob or the seed lies in.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub patched_files: BTreeMap<String, String>,
}

/// The share of a sweep that a folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShardRecord {
    /// From 1.
    pub index: u64,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockRecord {
    pub name: String,
    pub seeds: SeedRange,
}

/// What the spec said of a metric.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MetricRecord {
    pub name: String,
    pub unit: String,
    /// Present for a derived metric, which the stored runs do not hold.
    pub expr: Option<String>,
    #[serde(with = "stored_form")]
    pub cap: Option<Cap>,
    pub censored_when: Option<String>,
    /// Sentinels that mean "no value". The stored runs still hold them.
    #[serde(with = "stored_form")]
    pub missing: Vec<Value>,
    #[serde(default, with = "stored_form")]
    pub absent: Option<Value>,
    pub ignore: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellRecord {
    pub name: String,
    pub arm: Option<String>,
    /// Every knob's value, defaults and linked knobs included.
    #[serde(with = "stored_form")]
    pub knobs: KnobValues,
    pub series: SeriesId,
    /// For each block, how many of its first seeds count.
    pub counted: Vec<u64>,
}
