//! Each cell's estimate against its gates.

use sweepgate_analysis::frames::StatsPivot;
use sweepgate_analysis::report::{CellReport, FlagKind, GateReport, Report, StatInfo, StatValue};
use sweepgate_core::text::count;

use super::shared::{Figure, MOST_ROWS, axis, gate_rules, selection};
use crate::chart::{
    Colour, LineStyle, Mark, Marker, PlotAxis, PlotPoint, PlotRow, PlotSeries, RowPlot,
    SeriesStyle, XyPlot,
};
use crate::format;
use crate::sweep::select::gated_first;
use crate::sweep::select::leading;

const MOST_CHARTS: usize = 6;
/// With more blocks than this, only the pooled estimate is drawn.
const MOST_BLOCKS: usize = 3;
const MOST_POINTS: usize = 400;

pub(super) fn figures(report: &Report, pivot: &StatsPivot) -> Vec<Figure> {
    let stats = gated_first(report);
    let overview = stats
        .first()
        .filter(|_| report.cells.len() > MOST_ROWS)
        .map(|stat| all_cells(report, pivot, stat));
    stats
        .iter()
        .take(MOST_CHARTS)
        .map(|stat| by_block(report, pivot, stat))
        .chain(overview)
        .collect()
}

fn by_block(report: &Report, pivot: &StatsPivot, stat: &StatInfo) -> Figure {
    // A cell that plays until decided is judged on all of its blocks together.
    let only_pooled = report.blocks.len() > MOST_BLOCKS || report.until_decided.is_some();
    let blocks = if only_pooled { &[] } else { &report.blocks[..] };
    let mut keys: Vec<_> = (0..)
        .zip(blocks)
        .map(|(index, block)| SeriesStyle::nth(index, format!("block {}", block.name)))
        .collect();
    if blocks.len() != 1 {
        keys.push(SeriesStyle::new("pooled", Colour::Text, Marker::Diamond));
    }
    let row = |cell: &&CellReport| {
        let mark = |key, found: StatValue| Mark { key, value: found.value, ci: found.ci };
        let band = band_on(report, cell, stat);
        let of_blocks = (0..).zip(blocks).filter_map(|(key, block)| {
            let decided = band.and_then(|gate| gate.estimates.get(&block.name).copied());
            Some(mark(key, decided.or(pivot.in_block(&cell.name, &block.name, &stat.text))?))
        });
        let pooled = band.and_then(|gate| gate.pooled).or(pivot.pooled(&cell.name, &stat.text));
        let pooled = pooled.map(|found| mark(blocks.len(), found));
        let pooled = pooled.filter(|_| cell.blocks.len() > 1 || blocks.is_empty());
        PlotRow { marks: of_blocks.chain(pooled).collect(), ..judged(report, pivot, cell, stat) }
    };
    let rows: Vec<_> = leading(report, MOST_ROWS, |_| true).iter().map(row).collect();
    let checks = report.gates.iter().filter(|gate| gate.is_on(stat));
    let checks: indexmap::IndexSet<_> = checks
        .map(|gate| gate.check.strip_prefix(&stat.text).unwrap_or(&gate.check).trim())
        .collect();
    let gates = if checks.is_empty() {
        String::new()
    } else {
        format!(" Shaded is where a cell's gate passes: {}.", Vec::from_iter(checks).join("; "))
    };
    let mut verdicts = report.cells.iter().flat_map(|cell| &cell.gates);
    let pairing = match verdicts
        .any(|gate| gate.is_against_arm && report.gates[gate.gate].is_on(stat))
    {
        true => " A gate against an arm is judged on the difference, so a bar may reach past it.",
        false => "",
    };
    let has_band = report.cells.iter().any(|cell| band_on(report, cell, stat).is_some());
    let bands = if has_band { ", or the 90% ones that decide a band" } else { "" };
    let bold = if rows.iter().any(|row| row.bold) { " Bold cells decide." } else { "" };
    let plot = RowPlot {
        title: format!("{} in each cell", stat.text),
        subtitle: format!(
            "A mark is what one set of seeds gave; its bar is how far luck may have moved it (95% \
             intervals{bands}).{}{gates}{pairing}{bold}",
            selection(rows.len(), report.cells.len())
        ),
        axis: axis(stat),
        keys,
        rows,
        rules: Vec::new(),
    };
    Figure::new(&["estimates", &stat.text], plot.draw())
}

fn band_on<'a>(report: &Report, cell: &'a CellReport, stat: &StatInfo) -> Option<&'a GateReport> {
    cell.gates.iter().find(|gate| gate.is_band() && report.gates[gate.gate].is_on(stat))
}

/// A row with the range that all of the cell's gates on `stat` allow, and their worst verdict.
fn judged(report: &Report, pivot: &StatsPivot, cell: &CellReport, stat: &StatInfo) -> PlotRow {
    let gates = cell.gates.iter().filter(|gate| report.gates[gate.gate].is_on(stat));
    let verdict = gates.clone().map(|gate| gate.verdict).min();
    let value =
        pivot.pooled(&cell.name, &stat.text).map(|pooled| format::bounded(&pooled, stat.is_rate));
    let may_be_luck = cell
        .flags
        .iter()
        .any(|flag| flag.kind == FlagKind::MayBeLuck && flag.stat.as_ref() == Some(&stat.text));
    // Another gate may hold the cell back, and the rest of the report counts the cell's verdict.
    let overall = cell.verdict.filter(|&overall| verdict.is_some_and(|own| overall < own));
    let (doubt, colour) = match overall {
        Some(overall) => {
            (format!(" here; overall {}", format::verdict(overall)), Colour::of(overall))
        }
        None if may_be_luck => (", but may be luck among so many".to_owned(), Colour::Unsure),
        None => (String::new(), verdict.map_or(Colour::Muted, Colour::of)),
    };
    PlotRow {
        label: cell.name.clone(),
        bold: cell.decides.is_some() && report.cells.iter().any(|cell| cell.decides.is_none()),
        marks: Vec::new(),
        note: verdict
            .map(|verdict| format!("{}{doubt}", format::verdict(verdict)))
            .or(value)
            .unwrap_or_default(),
        note_colour: colour,
        passing: gates.map(|gate| gate.limits).reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])]),
    }
}

/// Every cell in order of its estimate, for a sweep too large to give each a row.
fn all_cells(report: &Report, pivot: &StatsPivot, stat: &StatInfo) -> Figure {
    let estimates =
        report.cells.iter().filter_map(|cell| Some((pivot.pooled(&cell.name, &stat.text)?, cell)));
    let mut estimates: Vec<_> =
        estimates.filter(|(estimate, _)| estimate.value.is_finite()).collect();
    estimates.sort_by(|a, b| a.0.value.total_cmp(&b.0.value));
    let stride = estimates.len().div_ceil(MOST_POINTS).max(1);
    let ranks =
        (0..estimates.len()).filter(|rank| rank % stride == 0 || rank + 1 == estimates.len());
    let point = |rank: usize| {
        PlotPoint::new(rank as f64 + 1.0, estimates[rank].0.value, estimates[rank].0.ci)
    };
    let line = PlotSeries::nth(0, "", ranks.map(point));
    let mut series = vec![line.joined(LineStyle::Solid).without_markers().banded()];
    // Named in the legend, which has room for a grid cell's long name.
    let last = estimates.len().saturating_sub(1);
    let baseline = estimates.iter().position(|(_, cell)| cell.is_baseline);
    let named = [("lowest", Some(0)), ("highest", Some(last)), ("baseline", baseline)];
    for (index, (role, rank)) in named.into_iter().enumerate() {
        let Some(rank) = rank.filter(|&rank| rank < estimates.len()) else { continue };
        let (estimate, cell) = &estimates[rank];
        let label = format!("{role}, {}: {}", format::bounded(estimate, stat.is_rate), cell.name);
        series.push(PlotSeries::nth(index + 1, &label, [point(rank)]));
    }
    let plot = XyPlot {
        title: format!("{} over all {}", stat.text, count(report.cells.len(), "cell")),
        subtitle: "Pooled estimates, with a band of their 95% intervals. The ends are partly luck."
            .to_owned(),
        x: PlotAxis::new("cells, from the lowest estimate to the highest", ""),
        y: axis(stat),
        series,
        y_rules: gate_rules(report, stat, |_| true),
        ..XyPlot::default()
    };
    Figure::new(&["all-cells", &stat.text], plot.draw())
}
