//! What the store keeps of a plan.

use sweepgate_spec::{Block, CellId, MetricSpec, Plan, Seeds};
use sweepgate_store::{BlockRecord, CellRecord, MetricRecord, SeedRange, SweepRecord};
use sweepgate_worker::Worker;

use crate::ledger::{EntryId, Ledger};
use crate::reuse::declared;
use crate::session::CellEntries;

/// The record of a sweep that is about to start. Until it ends, every block counts in full.
pub(crate) fn record_of(
    plan: &Plan,
    worker: &Worker,
    entries: &CellEntries,
    ledger: &Ledger,
) -> SweepRecord {
    let cell = |(&id, &entry): (&CellId, &EntryId)| CellRecord {
        name: plan.cells[id].name.clone(),
        arm: plan.cells[id].arm.clone(),
        knobs: plan.knobs_of(&plan.cells[id]),
        series: ledger.entries[entry].series,
        counted: declared(plan).map(|seeds| seeds.count).collect(),
    };
    SweepRecord {
        name: plan.name.clone(),
        model: worker.model().cloned(),
        seeded: plan.is_seeded(),
        reusable: worker.is_reusable(),
        finished: false,
        shard: None,
        blocks: plan.blocks.iter().filter_map(block_record).collect(),
        metrics: plan.metrics.iter().map(metric_record).collect(),
        cells: entries.iter().map(cell).collect(),
    }
}

fn block_record(block: &Block) -> Option<BlockRecord> {
    let Seeds { from, count, step } = block.declared()?;
    Some(BlockRecord { name: block.name.clone(), seeds: SeedRange { from, count, step } })
}

fn metric_record(metric: &MetricSpec) -> MetricRecord {
    MetricRecord {
        name: metric.name.clone(),
        unit: metric.unit.clone(),
        expr: metric.expr.as_ref().map(ToString::to_string),
        cap: metric.cap.clone(),
        censored_when: metric.censored_when.as_ref().map(ToString::to_string),
        missing: metric.missing.clone(),
        ignore: metric.ignore,
    }
}
