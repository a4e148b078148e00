//! What the store keeps of a plan.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use sweepgate_core::GameInfo;
use sweepgate_gates::Counted;
use sweepgate_spec::command::CommandSpec;
use sweepgate_spec::{
    Block, CellId, MetricSpec, Origin, Plan, RunSource, Seeds, Stat, UntilDecided,
};
use sweepgate_store::{
    BlockRecord, CellRecord, CommandRecord, MetricRecord, SeedRange, SeriesId, StatRecord,
    SweepRecord, UntilDecidedRecord,
};
use xxhash_rust::xxh3::xxh3_128;

use crate::reuse::declared;

/// What a record says of the game.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GameRecord {
    pub model: Option<GameInfo>,
    pub build: String,
    pub reusable: bool,
}

/// The record of a sweep whose cells are stored in `series`. `counted`, by cell, is known once the
/// sweep has finished; until then every block counts in full.
pub(crate) fn record_of(
    plan: &Plan,
    dir: &Path,
    GameRecord { model, build, reusable }: GameRecord,
    series: &BTreeMap<CellId, SeriesId>,
    counted: Option<&[Counted]>,
) -> SweepRecord {
    let cell = |(&id, &series): (&CellId, &SeriesId)| CellRecord {
        name: plan.cells[id].name.clone(),
        arm: plan.cells[id].arm.clone(),
        knobs: plan.knobs_of(&plan.cells[id]),
        series,
        counted: match counted {
            Some(counted) => counted[id].seeds.clone(),
            None => declared(plan).map(|seeds| seeds.count).collect(),
        },
    };
    SweepRecord {
        name: plan.name.clone(),
        model,
        build,
        seeded: plan.is_seeded(),
        reusable,
        finished: counted.is_some(),
        shard: None,
        blocks: plan.blocks.iter().filter_map(block_record).collect(),
        metrics: plan.metrics.iter().map(metric_record).collect(),
        cells: series.iter().map(cell).collect(),
        command: command_record(plan, dir),
        stats: stat_records(plan),
        until_decided: plan
            .until_decided()
            .map(|UntilDecided { max_seeds, is_timed }| UntilDecidedRecord { max_seeds, is_timed }),
    }
}

/// The plan's command, as played into the results folder `dir`.
pub(crate) fn command_record(plan: &Plan, dir: &Path) -> Option<CommandRecord> {
    let RunSource::Command(command) = &plan.player else { return None };
    let real = |dir: &Path| {
        Path::new(".").join(dir).canonicalize().unwrap_or_default().to_string_lossy().into_owned()
    };
    Some(CommandRecord {
        digest: command_digest(command),
        spec_dir: real(&plan.dir),
        results_dir: real(dir),
        patched_files: patched_file_digests(command),
    })
}

/// A digest of the `command` section, less the keys that cannot change a run.
pub fn command_digest(command: &CommandSpec) -> String {
    let mut section: serde_json::Map<_, _> =
        serde_json::from_str(&command.identity).unwrap_or_default();
    section.shift_remove("inputs");
    digest(serde_json::Value::from(section).to_string().as_bytes())
}

/// A digest of each file that a knob or the seed lies in, by name.
pub fn patched_file_digests(command: &CommandSpec) -> BTreeMap<String, String> {
    let files = command.patches.files().iter();
    files.map(|file| (file.name().to_owned(), digest(file.bytes()))).collect()
}

fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// `counted`, if no played cell lacks a run.
pub(crate) fn if_complete<'a>(plan: &Plan, counted: &'a [Counted]) -> Option<&'a [Counted]> {
    let mut cells = plan.cells.iter().zip(counted);
    cells.all(|(cell, counted)| counted.missing == 0 || !plan.is_played(cell)).then_some(counted)
}

fn block_record(block: &Block) -> Option<BlockRecord> {
    let Seeds { from, count, step } = block.declared()?;
    Some(BlockRecord { name: block.name.clone(), seeds: SeedRange { from, count, step } })
}

fn stat_records(plan: &Plan) -> Vec<StatRecord> {
    let gated = plan.gates.iter().filter_map(|gate| gate.check.stat());
    let gated: HashSet<String> = gated.map(Stat::to_string).collect();
    let record = |stat: &Stat, by: &[String]| {
        let stat = stat.to_string();
        StatRecord { is_gated: gated.contains(&stat), stat, by: by.to_vec() }
    };
    let mut records: Vec<_> = plan.stats().into_iter().map(|stat| record(stat, &[])).collect();
    let asked = plan.grouped.iter().filter(|one| one.origin != Origin::Default);
    for one in asked.filter(|one| plan.pooled_knobs(&one.stat, &one.grouping).is_empty()) {
        let split = record(&one.stat, &one.grouping.by);
        records.extend(Some(split).filter(|split| !records.contains(split)));
    }
    records
}

fn metric_record(metric: &MetricSpec) -> MetricRecord {
    MetricRecord {
        name: metric.name.clone(),
        unit: metric.unit.clone(),
        expr: metric.expr.as_ref().map(ToString::to_string),
        cap: metric.cap.clone(),
        censored_when: metric.censored_when.as_ref().map(ToString::to_string),
        missing: metric.missing.clone(),
        absent: metric.absent.clone(),
        ignore: metric.ignore,
    }
}
