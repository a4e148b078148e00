//! The columns of the frame of runs: their names, order and types.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use sweepgate_core::{KnobKind, MetricKind, RunTable};
use sweepgate_gates::Counted;
use sweepgate_measure::Evaluator;
use sweepgate_spec::{Cell, Plan};

use super::columns::{ColumnBuilder, ValueKinds, free_name};
use super::notes::{ColumnNote, FORMAT, Notes};

const FIXED: [&str; 5] = ["cell", "arm", "block", "seed", "status"];

pub(super) struct ExportedCell<'a> {
    pub cell: &'a Cell,
    pub table: &'a RunTable,
    pub counted: &'a Counted,
}

pub(super) struct RunsSchema {
    pub notes: Notes,
    /// The five fixed columns, then one for each knob and each metric of `notes`, and any that it
    /// names for rare metrics.
    pub columns: Vec<(String, ColumnBuilder)>,
    /// How many items the metrics' lists hold.
    pub items: usize,
}

impl RunsSchema {
    /// Looks only at runs that count, so that whatever else a store holds cannot change the file.
    pub fn new(plan: &Plan, cells: &[ExportedCell], rare: &BTreeSet<String>) -> Self {
        let ColumnsFound { knobs, metrics, has_huge_seeds } =
            ColumnsFound::among(plan, cells, rare);
        let items = metrics.values().map(|kinds| kinds.items).sum();
        let seeds = if has_huge_seeds {
            ColumnBuilder::Unsigned(vec![])
        } else {
            ColumnBuilder::Integers(vec![])
        };
        let mut columns =
            Vec::from(FIXED.map(|name| (name.to_owned(), ColumnBuilder::Texts(Vec::new()))));
        columns[3].1 = seeds;

        let mut taken: BTreeSet<String> = FIXED.map(str::to_owned).into();
        taken.extend(knobs.keys().filter(|name| metrics.contains_key(*name)).cloned());
        let mut add = |note: ColumnNote, prefix: &str, kinds: ValueKinds, cells: ColumnBuilder| {
            let column = free_name(&note.name, prefix, |name| taken.contains(name));
            taken.insert(column.clone());
            columns.push((column.clone(), cells));
            ColumnNote { column, mixed: kinds.is_mixed(), ..note }
        };
        let named = |name: &str| ColumnNote { name: name.to_owned(), ..ColumnNote::default() };
        let knobs = knobs.iter().map(|(name, &kinds)| {
            let whole = plan.knobs.get(name).is_some_and(|knob| knob.kind == KnobKind::Integer);
            // An earlier build's knob of that name may have been of another type.
            let whole = whole && cells.iter().all(|runs| runs.cell.earlier.is_none());
            let cells = if whole { ColumnBuilder::Integers(Vec::new()) } else { kinds.builder() };
            add(named(name), "knob.", kinds, cells)
        });
        let knobs = knobs.collect();
        let metrics = metrics.iter().map(|(name, &kinds)| {
            let note = plan.metric(name).map_or_else(|| named(name), ColumnNote::of_metric);
            add(note, "metric.", kinds, kinds.builder())
        });
        let metrics = metrics.collect();
        let rare_metrics = (!rare.is_empty()).then(|| {
            let name = free_name("rare_metrics", "_", |name| taken.contains(name));
            columns.push((name.clone(), ColumnBuilder::Texts(Vec::new())));
            name
        });
        let blocks = plan.blocks.iter().map(|block| block.name.clone()).collect();
        let stop_early = plan.stops_early() && cells.iter().any(|runs| runs.counted.stop.is_some());
        let notes = Notes {
            format: FORMAT,
            seeded: plan.is_seeded(),
            keeps_all_rows: plan.keeps_all_rows(),
            blocks,
            knobs,
            metrics,
            stop_early,
            until_decided: plan.until_decided().map(|rule| rule.max_seeds),
            rare_metrics,
        };
        Self { notes, columns, items }
    }
}

struct ColumnsFound {
    knobs: BTreeMap<String, ValueKinds>,
    /// The plan's, then by name those that only an earlier build has.
    metrics: IndexMap<String, ValueKinds>,
    has_huge_seeds: bool,
}

impl ColumnsFound {
    fn among(plan: &Plan, cells: &[ExportedCell], rare: &BTreeSet<String>) -> Self {
        let mut knobs = BTreeMap::<String, ValueKinds>::new();
        let mut metrics: IndexMap<String, ValueKinds> = plan
            .metrics
            .iter()
            .map(|metric| (metric.name.clone(), ValueKinds::default()))
            .collect();
        let planned = metrics.len();
        let mut has_huge_seeds = false;
        for ExportedCell { cell, table, counted } in cells {
            let rows = || counted.blocks.iter().flatten().copied();
            has_huge_seeds |= rows().any(|row| i64::try_from(table.seeds()[row]).is_err());
            let evaluator = Evaluator::new(plan, cell, table);
            for (name, value) in evaluator.knobs() {
                knobs.entry(name.clone()).or_default().add_value(value);
            }
            let derived = plan.metrics.iter().filter(|metric| metric.expr.is_some());
            let recorded = table.columns().iter().map(|column| &column.name);
            let recorded = recorded.filter(|name| !rare.contains(*name));
            for name in recorded.chain(derived.map(|metric| &metric.name)) {
                let series = evaluator.metric(name);
                let kinds = metrics.entry(name.clone()).or_default();
                // Where there is no label or list, one value tells the kind of all.
                let needed = if series.is_plain() { 1 } else { usize::MAX };
                (rows().filter_map(|row| series.get(row)).take(needed))
                    .for_each(|value| kinds.add_value(&value));
            }
        }
        let mut others = metrics.split_off(planned);
        others.retain(|_, kinds| !kinds.is_empty());
        others.sort_keys();
        for (name, kinds) in metrics.iter_mut().filter(|(_, kinds)| kinds.is_empty()) {
            kinds.add(plan.metric(name).and_then(|m| m.kind).unwrap_or(MetricKind::Number));
        }
        metrics.extend(others);
        Self { knobs, metrics, has_huge_seeds }
    }
}
