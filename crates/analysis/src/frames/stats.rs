//! The long frame of stats, and its pivot.

use std::collections::{BTreeSet, HashMap};

use polars::prelude::{DataFrame, GroupsIndicator, PolarsResult};
use sweepgate_core::{MetricKind, Value};

use super::columns::{self, ColumnBuilder, ValueKinds, free_name};
use crate::report::{Report, StatValue};

/// The `block` of a stat over all of a cell's blocks.
const POOLED: &str = "pooled";

/// A row for each cell, group, block and stat, with `pooled` as a cell's last block.
pub struct StatsFrame {
    pub(crate) frame: DataFrame,
    /// How many rows are about one cell as a whole. Those of groups follow.
    cell_rows: usize,
    /// The knobs that differ between cells, whose columns come last, in this order.
    pub(crate) knobs: Vec<String>,
}

/// The estimates of a [`StatsFrame`], with a column for each stat and block and a row for each cell.
pub struct StatsPivot<'a> {
    columns: HashMap<(&'a str, &'a str), HashMap<&'a str, StatValue>>,
}

impl StatsFrame {
    pub fn new(report: &Report) -> PolarsResult<Self> {
        let mut columns = empty_columns(report);
        let mut builders: Vec<_> = columns.iter_mut().map(|(_, column)| column).collect();
        let [cell_name, arm, group, block, stat, value, low, high, rest @ ..] = &mut builders[..]
        else {
            unreachable!("the fixed columns come first");
        };
        let [at_least, at_most, runs, failed, verdict, knobs @ ..] = rest else { unreachable!() };
        let mut add = |text: &str, estimate: &StatValue| {
            stat.push(Some(text.into()));
            value.push(Some(estimate.value.into()));
            low.push(estimate.ci.map(|[low, _]| low.into()));
            high.push(estimate.ci.map(|[_, high]| high.into()));
            at_least.push(Some(estimate.at_least.into()));
            at_most.push(Some(estimate.at_most.into()));
        };
        let mut cell_rows = 0;
        for cell in &report.cells {
            let blocks = cell.blocks.iter().map(|(name, summary)| (block_label(name), summary));
            let mut rows = 0;
            for (label, summary) in blocks.chain([(POOLED.to_owned(), &cell.pooled)]) {
                summary.stats.iter().for_each(|(text, estimate)| add(text, estimate));
                let stats = summary.stats.len();
                block.repeat(Some(label.as_str().into()), stats);
                runs.repeat(Some((summary.runs as f64).into()), stats);
                failed.repeat(Some((summary.failed as f64).into()), stats);
                rows += stats;
            }
            cell_name.repeat(Some(cell.name.as_str().into()), rows);
            arm.repeat(cell.arm.as_deref().map(Value::from), rows);
            group.repeat(None, rows);
            verdict.repeat(cell.verdict.map(|verdict| verdict.as_str().into()), rows);
            for (column, knob) in knobs.iter_mut().zip(report.varied.keys()) {
                column.repeat(cell.knobs.get(knob).cloned(), rows);
            }
            cell_rows += rows;
        }
        for line in report.breakdowns.iter().flat_map(|breakdown| &breakdown.lines) {
            for found in &line.groups {
                add(&found.stat, &found.estimate);
                let keys = found.by.iter().map(|(name, value)| format!("{name}={value}"));
                let keys = keys.chain(found.from.iter().map(|from| format!("from={from}")));
                group.push(Some(keys.collect::<Vec<_>>().join(",").as_str().into()));
                cell_name.push(Some(line.name.as_str().into()));
                arm.push(line.arm.as_deref().map(Value::from));
                block.push(Some(POOLED.into()));
                runs.push(Some((found.runs as f64).into()));
                failed.push(None);
                verdict.push(found.verdict.map(|verdict| verdict.as_str().into()));
                for (column, knob) in knobs.iter_mut().zip(report.varied.keys()) {
                    column.push(found.knobs.get(knob).cloned());
                }
            }
        }
        Ok(Self {
            cell_rows,
            frame: columns::drain(&mut columns)?,
            knobs: report.varied.keys().cloned().collect(),
        })
    }

    /// The rows that are about one cell as a whole.
    pub(crate) fn of_cells(&self) -> DataFrame {
        self.frame.head(Some(self.cell_rows))
    }

    pub fn pivot(&self) -> PolarsResult<StatsPivot<'_>> {
        let column = |name| self.frame.column(name);
        let texts = |name| column(name).and_then(columns::texts).map(Vec::from_iter);
        let numbers = |name| column(name).and_then(columns::numbers).map(Vec::from_iter);
        let bools = |name| column(name).and_then(columns::bools).map(Vec::from_iter);
        let (cell, stat, block) = (texts("cell")?, texts("stat")?, texts("block")?);
        let (value, low, high) = (numbers("value")?, numbers("ci_low")?, numbers("ci_high")?);
        let (at_least, at_most) = (bools("at_least")?, bools("at_most")?);
        let entry = |row: usize| {
            let estimate = StatValue {
                value: value[row].unwrap_or(f64::NAN),
                ci: low[row].zip(high[row]).map(Into::into),
                at_least: at_least[row] == Some(true),
                at_most: at_most[row] == Some(true),
            };
            (cell[row].unwrap_or_default(), estimate)
        };
        let frame = self.of_cells();
        let keys = frame.select_to_vec(["stat", "block"])?;
        let groups = frame.group_by_with_series(keys, false, false)?.into_groups();
        let column = |group: GroupsIndicator| {
            let first = group.first() as usize;
            let entries = match group {
                GroupsIndicator::Idx((_, rows)) => {
                    rows.iter().map(|&row| entry(row as usize)).collect()
                }
                GroupsIndicator::Slice([_, rows]) => {
                    (first..first + rows as usize).map(entry).collect()
                }
            };
            ((stat[first].unwrap_or_default(), block[first].unwrap_or_default()), entries)
        };
        Ok(StatsPivot { columns: groups.iter().map(column).collect() })
    }
}

impl StatsPivot<'_> {
    pub fn pooled(&self, cell: &str, stat: &str) -> Option<StatValue> {
        self.columns.get(&(stat, POOLED))?.get(cell).copied()
    }

    /// `None` if the cell did not play the block.
    pub fn in_block(&self, cell: &str, block: &str, stat: &str) -> Option<StatValue> {
        self.columns.get(&(stat, &*block_label(block)))?.get(cell).copied()
    }
}

/// Keeps a block that is called `pooled` apart from the pooled rows, and so on for `block pooled`.
fn block_label(name: &str) -> String {
    let prefix = if name.trim_start_matches("block ") == POOLED { "block " } else { "" };
    format!("{prefix}{name}")
}

fn empty_columns(report: &Report) -> Vec<(String, ColumnBuilder)> {
    use ColumnBuilder::{Bools, Integers, Numbers, Texts};
    let named = |names: &[&str], column: ColumnBuilder| -> Vec<_> {
        names.iter().map(|&name| (name.to_owned(), column.clone())).collect()
    };
    let mut columns = [
        named(&["cell", "arm", "group", "block", "stat"], Texts(Vec::new())),
        named(&["value", "ci_low", "ci_high"], Numbers(Vec::new())),
        named(&["at_least", "at_most"], Bools(Vec::new())),
        named(&["runs", "failed"], Integers(Vec::new())),
        named(&["verdict"], Texts(Vec::new())),
    ]
    .concat();
    let mut taken: BTreeSet<String> = columns.iter().map(|(name, _)| name.clone()).collect();
    for name in report.varied.keys() {
        let mut kinds = ValueKinds::default();
        let values = report.cells.iter().filter_map(|cell| cell.knobs.get(name));
        values.for_each(|value| kinds.add(MetricKind::of(value)));
        let name = free_name(name, "knob.", |name| taken.contains(name));
        taken.insert(name.clone());
        columns.push((name, kinds.builder()));
    }
    columns
}
