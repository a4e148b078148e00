//! Choices of cells and words that tables and charts share.

use indexmap::{IndexMap, IndexSet};
use sweepgate_analysis::report::{
    BaselineComparison, Breakdown, BreakdownKind, BreakdownLine, CellReport, GroupReport,
    ItemTableReport, Report, StatInfo,
};

use crate::format;

/// The `most` cells most worth showing among those `wanted`: in the spec's order if that is all
/// of them, since it is how the designer knows them.
pub(super) fn leading(
    report: &Report,
    most: usize,
    wanted: impl Fn(&CellReport) -> bool,
) -> Vec<&CellReport> {
    let mut cells: Vec<usize> = report
        .ranking
        .iter()
        .copied()
        .filter(|&cell| wanted(&report.cells[cell]))
        .take(most + 1)
        .collect();
    if cells.len() <= most {
        cells.sort_unstable();
    }
    cells.iter().take(most).map(|&cell| &report.cells[cell]).collect()
}

pub(super) fn stat<'a>(report: &'a Report, text: &str) -> Option<&'a StatInfo> {
    Some(&report.stats[report.position_of(text)?])
}

/// The comparisons of each of the `most` cells most worth showing.
pub(super) fn compared(report: &Report, most: usize) -> Vec<Vec<&BaselineComparison>> {
    let by_cell = report.comparisons.chunk_by(|a, b| a.cell == b.cell);
    let by_cell: IndexMap<&str, &[BaselineComparison]> =
        by_cell.map(|all| (&*all[0].cell, all)).collect();
    let cells = leading(report, most, |cell| by_cell.contains_key(&*cell.name));
    cells.iter().map(|cell| by_cell[&*cell.name].iter().collect()).collect()
}

pub(super) fn reading(comparison: &BaselineComparison) -> &'static str {
    match comparison {
        BaselineComparison { identical: true, .. } => "identical",
        BaselineComparison { noise_level: true, .. } => "within noise",
        BaselineComparison { difference, .. } if *difference > 0.0 => "higher",
        _ => "lower",
    }
}

/// With its unit, unless the name already has it, as `median(survival_s)` does.
pub(super) fn stat_heading(stat: &StatInfo) -> String {
    let is_named = stat.text.split(['(', ')', '_']).any(|word| word == stat.unit);
    format::with_unit(&stat.text, if is_named { "" } else { &stat.unit })
}

/// The gated stats, then the others.
pub(super) fn gated_first(report: &Report) -> Vec<&StatInfo> {
    let mut stats: Vec<_> = report.stats.iter().collect();
    let gated: IndexSet<&String> = report.gates.iter().flat_map(|gate| &gate.stat).collect();
    stats.sort_by_key(|stat| !gated.contains(&stat.text));
    stats
}

/// At most `most` groups: a gate's worst, or the highest and the lowest. Those with an order of their
/// own keep it, and are thinned evenly.
pub(super) fn groups_to_show<'a>(
    breakdown: &Breakdown,
    line: &'a BreakdownLine,
    most: usize,
) -> Vec<&'a GroupReport> {
    let mut groups: Vec<&GroupReport> = line.groups.iter().collect();
    let size = |group: &GroupReport| {
        if group.estimate.value.is_nan() { f64::MIN } else { group.estimate.value }
    };
    match breakdown.kind {
        BreakdownKind::Funnel | BreakdownKind::Curve | BreakdownKind::Trend
            if groups.len() <= most => {}
        _ if breakdown.is_gate => {
            groups.retain(|group| group.verdict.is_none());
            groups.splice(..0, line.worst.iter().map(|&at| &line.groups[at]));
        }
        BreakdownKind::Curve => {
            groups = groups.iter().copied().step_by(groups.len().div_ceil(most)).collect()
        }
        BreakdownKind::Trend => groups.sort_by(|a, b| size(b).abs().total_cmp(&size(a).abs())),
        kind => {
            groups.sort_by(|a, b| size(b).total_cmp(&size(a)));
            let has_two_ends =
                kind != BreakdownKind::Funnel && !breakdown.stat.text.starts_with("share(");
            if groups.len() > most && has_two_ends {
                groups.drain(most - most / 2..groups.len() - most / 2);
            }
        }
    }
    groups.truncate(most);
    groups
}

/// The first `most` cells of each list of items.
pub(super) fn item_tables(report: &Report, most: usize) -> Vec<&ItemTableReport> {
    let mut by_list: IndexMap<&str, Vec<_>> = IndexMap::new();
    report.item_tables.iter().for_each(|table| by_list.entry(&table.list).or_default().push(table));
    by_list.into_values().flat_map(|tables| tables.into_iter().take(most)).collect()
}

/// A line's groups by player and then by rival, the strongest player first.
pub(super) struct MatchupGrid<'a> {
    pub players: Vec<String>,
    pub squares: Vec<Vec<Option<&'a GroupReport>>>,
}

impl<'a> MatchupGrid<'a> {
    pub fn of(line: &'a BreakdownLine) -> Self {
        let pair = |group: &'a GroupReport| ([0, 1].map(|side| group.by[side].to_string()), group);
        let groups: IndexMap<[String; 2], &GroupReport> = line.groups.iter().map(pair).collect();
        let mut players = Vec::from_iter(groups.keys().flatten().cloned().collect::<IndexSet<_>>());
        let mut totals: IndexMap<&str, f64> = IndexMap::new();
        for ([player, _], group) in
            groups.iter().filter(|(_, group)| group.estimate.value.is_finite())
        {
            *totals.entry(player).or_default() += group.estimate.value;
        }
        let total = |player: &str| totals.get(player).copied().unwrap_or(f64::MIN);
        players.sort_by(|a, b| total(b).total_cmp(&total(a)));
        let row = |player: &String| {
            players
                .iter()
                .map(|rival| groups.get(&[player.clone(), rival.clone()]).copied())
                .collect()
        };
        Self { squares: players.iter().map(row).collect(), players }
    }
}
